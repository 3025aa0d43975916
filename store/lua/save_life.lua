-- Stores one step of an agent's life, with its hold on the character and its effects.
-- Returns: 'ok'; or 'stale' if the agent has been changed, released or removed since it was read.
local owned = take_fence()
local agent, sessions_due, events = take_key(), take_key(), take_key()
local id, revision, release_seq = take(), take(), take()
local record, note, bout_until = take(), take(), take()

local stored = redis.call('HMGET', agent, 'revision', 'release_seq', 'bout_until', 'life_note')
if not owned or stored[1] ~= revision or (stored[2] or '0') ~= release_seq then
  return {'stale'}
end
redis.call('HSET', agent, 'life', record, 'life_note', note, 'bout_until', bout_until)
apply_effects(events)
if (stored[3] or '0') ~= bout_until then
  wake(agent, sessions_due, events, id)
elseif stored[4] ~= note then
  publish(events, 'session', id)
end
return {'ok'}
