-- Deletes one of an agent's tokens, and tells the requests that are open under it.
-- Returns: 'ok' and its record, or 'not_found'.
local own_tokens, tokens, events = take_key(), take_key(), take_key()
local public_id = take()

local hash = redis.call('HGET', own_tokens, public_id)
if not hash then
  return {'not_found'}
end
local record = redis.call('HGET', tokens, hash)
redis.call('HDEL', own_tokens, public_id)
redis.call('HDEL', tokens, hash)
publish(events, 'token', '', hash)
return {'ok', record}
