-- Asks an agent's session to cancel a command, unless it has been sent. The request is the command's place, and a space.
-- Returns: 'ok' and that place, or 0 if the command is not in the queue; or 'not_found'.
local agent, queue, due, events = take_key(), take_key(), take_key(), take_key()
local id, command_id = take(), take()

if not in_fleet(agent) then
  return {'not_found'}
end
local seq = redis.call('ZSCORE', queue, command_id)
local cancels = redis.call('HGET', agent, 'cancels') or ''
if seq and not string.find(' ' .. cancels, ' ' .. seq .. ' ', 1, true) then
  redis.call('HSET', agent, 'cancels', cancels .. seq .. ' ')
  wake(agent, due, events, id)
end
return {'ok', seq or 0}
