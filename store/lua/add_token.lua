-- Stores a token for an agent that has fewer than so many.
-- Returns: 'ok', 'full' or 'not_found'.
local agent, own_tokens, tokens = take_key(), take_key(), take_key()
local public_id, hash, record, most = take(), take(), take(), tonumber(take())

if not in_fleet(agent) then
  return {'not_found'}
elseif redis.call('HLEN', own_tokens) >= most then
  return {'full'}
end
redis.call('HSET', own_tokens, public_id, hash)
redis.call('HSET', tokens, hash, record)
return {'ok'}
