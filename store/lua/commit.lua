-- Stores one step of a session: its state, with the intent of its next call, and all that the step changed.
-- Returns: 'ok', or 'parked' if it asked to park and nothing has come since the place that it names; or 'stale'.
local owned = take_fence()
local agent, queue, commands, ended, speech, due, events =
  take_key(), take_key(), take_key(), take_key(), take_key(), take_key(), take_key()
local id, revision, now = take(), tonumber(take()), take()
local state, in_flight, observation, park_at_seq = take(), take(), take(), take()

local stored = redis.call('HMGET', agent, 'session_revision', 'seq', 'session')
local stored_revision = tonumber(stored[1] or 0)
if owned and stored_revision == revision + 1 and stored[3] == state then
  return {'ok'} -- a repeat, after a lost reply
end
if not owned or stored_revision ~= revision then
  return {'stale'}
end

redis.call('HSET', agent, 'session', state, 'session_revision', revision + 1, 'in_flight', in_flight)
if observation ~= '' then
  redis.call('HSET', agent, 'observation', observation)
end
for _ = 1, tonumber(take()) do
  add_speech(speech, events, id, take())
end

for command_id in take do
  local record, phase, has_ended = take(), take(), take() == '1'
  redis.call('HSET', commands, command_id, record)
  if has_ended then
    redis.call('ZREM', queue, command_id)
    remember_ended(agent, commands, ended, now, command_id)
  end
  if phase ~= 'pending' then
    publish(events, 'command', id, command_id, phase)
  end
end
publish(events, 'session', id)

if park_at_seq ~= (stored[2] or '0') then
  return {'ok'}
end
redis.call('SREM', due, id)
if redis.call('EXISTS', queue) == 0 then -- a command that still waits must not expire with the history
  let_history_lapse(commands, ended)
end
return {'parked'}
