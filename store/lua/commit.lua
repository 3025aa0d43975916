-- Stores one step of a session: its state, with the intent of its next call, and all that the step changed.
-- Returns: 'ok', or 'parked' if it asked to park and nothing has come since the place that it names;
--   or 'stale'; or 'not_found' if the agent has been removed.
local owned = take_fence()
local agent, queue, commands, ended, due, events = take_key(), take_key(), take_key(), take_key(), take_key(), take_key()
local id, revision, now = take(), tonumber(take()), take()
local state, status, in_flight, observation, envelope = take(), take(), take(), take(), take()
local advice_load, park_at_seq, cancels_taken = take(), take(), tonumber(take())

local stored = redis.call('HMGET', agent, 'session_revision', 'seq', 'session', 'id', 'status', 'cancels')
if not stored[4] then
  return {'not_found'}
end
local stored_revision = tonumber(stored[1] or 0)
if owned and stored_revision == revision + 1 and stored[3] == state then
  return {'ok'} -- a repeat, after a lost reply
end
if not owned or stored_revision ~= revision then
  return {'stale'}
end

redis.call('HSET', agent, 'session', state, 'session_revision', revision + 1, 'in_flight', in_flight, 'status', status, 'advice_load', advice_load)
if observation ~= '' then
  redis.call('HSET', agent, 'observation', observation, 'envelope', envelope, 'seen_at', now)
end
if cancels_taken > 0 then
  redis.call('HSET', agent, 'cancels', (string.gsub(stored[6], '%d+ ', '', cancels_taken)))
end
for _ = 1, tonumber(take()) do
  local listener = take()
  add_speech(take_key(), events, listener, take())
end

for _ = 1, tonumber(take()) do
  local command_id = take()
  local record, phase, has_ended, gist = take(), take(), take() == '1', take()
  redis.call('HSET', commands, command_id, record)
  if has_ended then
    redis.call('ZREM', queue, command_id)
    remember_ended(agent, commands, ended, now, command_id)
  end
  if phase ~= 'pending' then
    publish(events, 'command', id, command_id, phase, gist)
  end
end
apply_effects(events)
publish(events, 'session', id, '', status ~= (stored[5] or 'parked') and status or '')

if park_at_seq ~= (stored[2] or '0') then
  return {'ok'}
end
redis.call('SREM', due, id)
if redis.call('EXISTS', queue) == 0 then -- a command that still waits must not expire with the history
  let_history_lapse(commands, ended)
end
return {'parked'}
