-- Reads agents, each given as its hash and its queue.
-- Returns: each agent; and with the argument 1, its observation and that one's envelope after it.
local with_observation = take() == '1'

local result = {'ok'}
for agent in take_key do
  result[#result + 1] = snapshot(agent, take_key())
  if with_observation then
    result[#result + 1] = redis.call('HMGET', agent, 'observation', 'envelope')
  end
end
return result
