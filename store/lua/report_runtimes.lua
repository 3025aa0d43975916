-- Replaces a node's record, and the statuses that end the arguments: each an agent's ID, then a record or '' to delete it.
-- Returns: 'ok', or 'stale' if the node's record has changed since it was read.
local nodes, statuses = take_key(), take_key()
local node, read, record, whole, lifetime = take(), take(), take(), take() == '1', take()

if (redis.call('HGET', nodes, node) or '') ~= read then
  return {'stale'}
end
redis.call('HSET', nodes, node, record)
if whole then
  redis.call('DEL', statuses)
end
for id in take do
  local status = take()
  if status == '' then
    redis.call('HDEL', statuses, id)
  else
    redis.call('HSET', statuses, id, status)
  end
end
redis.call('PEXPIRE', statuses, lifetime)
return {'ok'}
