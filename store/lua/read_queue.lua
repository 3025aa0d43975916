-- Reads an agent with up to so many of its unended commands (-1 for all) that came after a place.
-- Returns: the agent, then each command's ID, record, rank and place.
local agent, queue, commands = take_key(), take_key(), take_key()
local after, limit = take(), take()

local result = {'ok', snapshot(agent, queue)}
local open = redis.call('ZRANGEBYSCORE', queue, '(' .. after, '+inf', 'WITHSCORES', 'LIMIT', 0, limit)
local rank = open[1] and redis.call('ZRANK', queue, open[1])
for i = 1, #open, 2 do
  result[#result + 1] = {open[i], redis.call('HGET', commands, open[i]), rank + (i - 1) / 2, open[i + 1]}
end
return result
