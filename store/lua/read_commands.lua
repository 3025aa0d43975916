-- Reads an agent with the commands whose IDs are the arguments.
-- Returns: the agent, then the ID, record and rank of each command that is known.
local agent, queue, commands = take_key(), take_key(), take_key()

local result = {'ok', snapshot(agent, queue)}
for id in take do
  local record = redis.call('HGET', commands, id)
  if record then
    result[#result + 1] = {id, record, redis.call('ZRANK', queue, id) or 0}
  end
end
return result
