-- Stores one step of an activity, together with its hold on its agents, the line that it relays to them, and its effects.
-- It reserves all of its agents or none, so two activities cannot deadlock.
-- Returns: 'ok'; or 'busy' if another activity has one of the agents; or 'stale'.
local owned = take_fence()
local activity, inbox, open, activities_due, events = take_key(), take_key(), take_key(), take_key(), take_key()
local id, kind, revision, record, messages_taken = take(), take(), tonumber(take()), take(), take()
local ended, reserve, in_world, reserved_until = take() == '1', take() == '1', take(), take()

local stored_revision = tonumber(redis.call('HGET', activity, 'revision'))
if owned and stored_revision == revision + 1 and redis.call('HGET', activity, 'record') == record then
  return {'ok'} -- a repeat, after a lost reply
end
if not owned or stored_revision ~= revision then
  return {'stale'}
end

local members = {}
for _ = 1, tonumber(take()) do
  local agent = take_key()
  local member = {agent = agent, speech = take_key(), due = take_key(), id = take(), line = take()}
  member.holder, member.in_world, member.withdrawn = unpack(redis.call('HMGET', agent, 'activity', 'in_world', 'withdrawn'))
  if reserve and member.holder and member.holder ~= id then
    return {'busy'}
  end
  members[#members + 1] = member
end

for _, m in ipairs(members) do
  if reserve and not m.withdrawn and in_fleet(m.agent) then
    redis.call('HSET', m.agent, 'activity', id, 'activity_kind', kind, 'in_world', in_world, 'reserved_until', reserved_until)
    if m.holder ~= id or m.in_world ~= in_world then
      wake(m.agent, m.due, events, m.id)
    end
  elseif not reserve and m.holder == id then
    redis.call('HDEL', m.agent, 'activity', 'activity_kind', 'in_world', 'reserved_until', 'withdrawn')
    wake(m.agent, m.due, events, m.id)
  end
  if m.line ~= '' then
    add_speech(m.speech, events, m.id, m.line, id)
  end
end

redis.call('HSET', activity, 'record', record, 'revision', revision + 1)
redis.call('LTRIM', inbox, messages_taken, -1)
apply_effects(events)
if ended then
  redis.call('HSET', activity, 'ended', 1)
  redis.call('ZREM', open, id)
  if redis.call('EXISTS', inbox) == 0 then -- a late answer is still owed its refusal
    redis.call('SREM', activities_due, id)
  end
end
publish(events, 'activity', '', id, ended and 'ended' or '')
return {'ok'}
