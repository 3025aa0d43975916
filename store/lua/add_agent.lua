-- Adds an agent, unless its ID or its name is taken.
-- Returns: 'ok' and the agent, or 'id_taken', or 'name_taken'.
local agent, queue, names, directory, fingerprints, events =
  take_key(), take_key(), take_key(), take_key(), take_key(), take_key()
local id, folded_name, profile = take(), take(), take()
local sealed_key, fingerprint, key_checked_at = take(), take(), take()

if redis.call('EXISTS', agent) == 1 then
  return {'id_taken'}
end
if redis.call('HSETNX', names, folded_name, id) == 0 then
  return {'name_taken'}
end
redis.call('ZADD', directory, 0, folded_name)
redis.call('HSET', fingerprints, fingerprint, id)
redis.call('HSET', agent, 'id', id, 'profile', profile, 'revision', 1,
  'sealed_key', sealed_key, 'fingerprint', fingerprint, 'key_checked_at', key_checked_at)
publish(events, 'agent', id, '', fingerprint)
return {'ok', snapshot(agent, queue)}
