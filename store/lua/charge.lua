-- Adds calls and tokens to an agent's model use on one day, and to the fleet's, unless a call would pass a cap.
-- Returns: 'ok', 'agent_cap' or 'fleet_cap'.
local usage = take_key()
local id, calls, tokens = take(), take(), take()

for _, payer in ipairs({{id, 'agent_cap'}, {'', 'fleet_cap'}}) do
  local most_calls, most_tokens = tonumber(take()), tonumber(take())
  local used = redis.call('HMGET', usage, 'calls:' .. payer[1], 'tokens:' .. payer[1])
  if calls ~= '0' and ((used[1] or 0) + calls > most_calls or (used[2] or 0) + tokens > most_tokens) then
    return {payer[2]}
  end
end
for _, payer in ipairs({id, ''}) do
  redis.call('HINCRBY', usage, 'calls:' .. payer, calls)
  redis.call('HINCRBY', usage, 'tokens:' .. payer, tokens)
end
redis.call('PEXPIRE', usage, take() * DAY)
return {'ok'}
