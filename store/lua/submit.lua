-- Appends commands to an agent's queue: all of them or none. One that is already
-- known with the same content is left as it is. One that is an answer goes to its activity's inbox instead.
-- The caller proves that it is up to date with the agent's revision, or with the activity that has reserved it.
-- Returns: 'ok', the agent, and for each command its stored record ('' if new) and its rank in the queue;
--   or 'conflict' and the command's index; or 'backlog_full' and the agent; or 'stale';
--   or 'doubted' if there may be grounds for advice. An empty advice_room finds none.
local agent, queue, commands, ended, due, events = take_key(), take_key(), take_key(), take_key(), take_key(), take_key()
local id, revision, activity, backlog_limit = take(), take(), take(), tonumber(take())
local advice_room, seen_after = take(), take()

local stored = redis.call('HMGET', agent, 'revision', 'activity', 'withdrawn', 'in_flight', 'seq', 'advice_load', 'seen_at')
if activity == '' and stored[1] ~= revision or activity ~= '' and (stored[2] ~= activity or stored[3]) then
  return {'stale'}
end

local ids, known, seen, fresh, answers = {}, {}, {}, {}, {}
local gists = {}
for command_id in take do
  local record, gist, answered = take(), take(), take()
  local answer = answered ~= '' and {id = command_id, activity = answered, message = take(), inbox = take_key(), due = take_key()}
  local earlier = seen[command_id] or redis.call('HGET', commands, command_id)
  if earlier and string.sub(earlier, 1, DIGEST_BYTES) ~= string.sub(record, 1, DIGEST_BYTES) then
    return {'conflict', #ids}
  elseif not earlier then
    if answer and redis.call('LLEN', answer.inbox) >= INBOX_LIMIT then
      return {'backlog_full', snapshot(agent, queue)}
    end
    seen[command_id], gists[command_id] = record, gist
    table.insert(answer and answers or fresh, answer or command_id)
  end
  ids[#ids + 1] = command_id
  known[#ids] = earlier or ''
end

if #fresh > 0 then
  local open = redis.call('ZCARD', queue)
  if open - (stored[4] or 0) + #fresh > backlog_limit then
    return {'backlog_full', snapshot(agent, queue)}
  end
  if advice_room ~= '' and ((stored[6] or 0) + open + #fresh > tonumber(advice_room) or tonumber(stored[7] or 0) > tonumber(seen_after)) then
    return {'doubted'}
  end
  local seq = stored[5] or 0
  for i, command_id in ipairs(fresh) do
    redis.call('HSET', commands, command_id, seen[command_id])
    redis.call('ZADD', queue, seq + i, command_id)
    publish(events, 'command', id, command_id, 'pending', gists[command_id])
  end
  redis.call('HSET', agent, 'seq', seq + #fresh)
  redis.call('SADD', due, id)
  if open == 0 then -- the agent may be parked, with its history set to expire
    redis.call('PERSIST', commands)
    redis.call('PERSIST', ended)
  end
end
for _, answer in ipairs(answers) do
  redis.call('HSET', commands, answer.id, seen[answer.id])
  tell(answer.inbox, answer.due, events, answer.activity, answer.message)
end

local result = {'ok', snapshot(agent, queue)}
for i, command_id in ipairs(ids) do
  result[#result + 1] = {command_id, known[i], redis.call('ZRANK', queue, command_id) or 0}
end
return result
