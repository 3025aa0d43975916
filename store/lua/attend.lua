-- Notes that a program is deciding for an agent until a time, which is rounded up so that a flood writes seldom.
-- With 'renew', it only extends an attendance that has not lapsed.
-- Returns: 'ok' or 'not_found'.
local agent, due, events = take_key(), take_key(), take_key()
local id, now, wanted, rounded, renew = take(), tonumber(take()), tonumber(take()), take(), take() == '1'

local stored = redis.call('HMGET', agent, 'id', 'attended_until')
if not stored[1] then
  return {'not_found'}
end
local attended_until = tonumber(stored[2] or 0)
if attended_until < wanted and (attended_until > now or not renew) then
  redis.call('HSET', agent, 'attended_until', rounded)
  wake(agent, due, events, id)
end
return {'ok'}
