-- Asks an activity's owner to cancel it.
-- Returns: 'ok', 'ended' or 'not_found'.
local activity, events = take_key(), take_key()
local id = take()

local stored = redis.call('HMGET', activity, 'revision', 'ended')
if not stored[1] then
  return {'not_found'}
elseif stored[2] then
  return {'ended'}
end
redis.call('HSET', activity, 'cancelled', 1)
publish(events, 'activity', '', id)
return {'ok'}
