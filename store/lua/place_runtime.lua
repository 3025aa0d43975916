-- Replaces the record of where an agent's runtime belongs. An empty one stands for none.
-- Returns: 'ok', or 'stale' if it has changed since it was read.
local placements, events = take_key(), take_key()
local id, read, record = take(), take(), take()

if (redis.call('HGET', placements, id) or '') ~= read then
  return {'stale'}
end
redis.call('HSET', placements, id, record)
publish(events, 'runtime', '')
return {'ok'}
