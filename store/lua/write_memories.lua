-- Replaces an agent's record of drafts, with the slips that go with the change, and wakes its session.
-- The event that this publishes says nothing of what changed.
-- Returns: 'ok', or 'stale' if the record has changed since it was read, or 'not_found'.
local agent, due, events = take_key(), take_key(), take_key()
local id, revision, record, errand_at, identity = take(), take(), take(), take(), take()

local stored = redis.call('HMGET', agent, 'id', 'memories_revision')
if not stored[1] then
  return {'not_found'}
elseif (stored[2] or '0') ~= revision then
  return {'stale'}
end
redis.call('HSET', agent, 'memories', record, 'memories_revision', revision + 1, 'errand_at', errand_at)
if identity ~= '' then
  redis.call('HSET', agent, 'identity', identity)
end
for slip in take_key do
  local value, life = take(), take()
  redis.call('SET', slip, value, 'PX', life)
end
wake(agent, due, events, id)
return {'ok'}
