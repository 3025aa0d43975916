-- Replaces an agent's profile, and its key if one is given.
-- Returns: 'ok' and the agent, or 'stale' if it has changed since it was read.
local agent, queue, fingerprints, due, events = take_key(), take_key(), take_key(), take_key(), take_key()
local id, revision, profile = take(), take(), take()
local sealed_key, fingerprint, key_checked_at = take(), take(), take()

if redis.call('HGET', agent, 'revision') ~= revision then
  return {'stale'}
end
redis.call('HSET', agent, 'profile', profile, 'revision', revision + 1)
if sealed_key ~= '' then
  redis.call('HDEL', fingerprints, redis.call('HGET', agent, 'fingerprint'))
  redis.call('HSET', fingerprints, fingerprint, id)
  redis.call('HSET', agent, 'sealed_key', sealed_key, 'fingerprint', fingerprint, 'key_checked_at', key_checked_at)
  wake(agent, due, events, id)
end
publish(events, 'agent', id, '', fingerprint)
return {'ok', snapshot(agent, queue)}
