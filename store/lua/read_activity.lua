-- Reads an activity with the oldest messages in its inbox.
-- Returns: its record, revision, whether it was cancelled, and the messages; or 'not_found'.
local activity, inbox = take_key(), take_key()

local stored = redis.call('HMGET', activity, 'record', 'revision', 'cancelled')
if not stored[1] then
  return {'not_found'}
end
return {'ok', stored[1], stored[2], stored[3], redis.call('LRANGE', inbox, 0, 99)}
