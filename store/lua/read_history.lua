-- Reads up to so many ended commands, newest first, from before a place (0 for the newest).
-- Places count every command that has ever ended, so they hold still as the history is forgotten.
-- Returns: the place to go on from (0 at the end), then each command's ID and record.
local agent, commands, ended = take_key(), take_key(), take_key()
local before, limit = tonumber(take()), tonumber(take())

local kept = redis.call('LLEN', ended)
local forgotten = (redis.call('HGET', agent, 'ended_count') or 0) - kept
local last = before == 0 and kept or math.min(before - forgotten, kept)
if last <= 0 then
  return {'ok', 0}
end
local first = math.max(last - limit, 0)
local result = {'ok', first > 0 and first + forgotten or 0}
local entries = redis.call('LRANGE', ended, first, last - 1)
for i = #entries, 1, -1 do
  local id = string.match(entries[i], ' (.*)')
  result[#result + 1] = {id, redis.call('HGET', commands, id)}
end
return result
