-- Pauses, resumes or releases an agent. A release also withdraws it from its activity.
-- Returns: 'ok' and the agent, or 'not_found'.
local agent, queue, due, events = take_key(), take_key(), take_key(), take_key()
local id, order = take(), take()

if not in_fleet(agent) then
  return {'not_found'}
end
local seq = wake(agent, due, events, id)
if order == 'release' then
  redis.call('HSET', agent, 'release_seq', seq, 'attended_until', 0, 'bout_until', 0)
  if redis.call('HEXISTS', agent, 'activity') == 1 then
    redis.call('HSET', agent, 'withdrawn', 1, 'in_world', 0)
  end
else
  redis.call('HSET', agent, 'paused', order == 'pause' and 1 or 0)
end
return {'ok', snapshot(agent, queue)}
