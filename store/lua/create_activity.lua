-- Creates an activity, with its effects. It gives an earlier one instead if the same request was
-- made under the same idempotency key, or if an invitation that crosses this one is open.
-- Returns: 'ok' and the activity's ID, or 'conflict' if that key was used for another request.
local activity, list, open, meta = take_key(), take_key(), take_key(), take_key()
local idempotency, crossing, due, events = take_key(), take_key(), take_key(), take_key()
local id, record, digest = take(), take(), take()

if redis.call('EXISTS', activity) == 1 then
  return {'ok', id} -- a repeat, after a lost reply
end
local crossed = redis.call('GET', crossing)
if digest ~= '' then
  local earlier = redis.call('GET', idempotency)
  if earlier and string.sub(earlier, 1, DIGEST_BYTES) ~= digest then
    return {'conflict'}
  elseif earlier then
    return {'ok', string.sub(earlier, DIGEST_BYTES + 1)}
  end
  redis.call('SET', idempotency, digest .. (crossed or id), 'PX', DAY)
end
if crossed then
  return {'ok', crossed}
end
redis.call('HSET', activity, 'record', record, 'revision', 0)
local place = redis.call('HINCRBY', meta, 'activities', 1)
redis.call('ZADD', list, place, id)
redis.call('ZADD', open, place, id)
redis.call('SADD', due, id)
apply_effects(events)
publish(events, 'activity', '', id)
return {'ok', id}
