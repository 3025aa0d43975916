-- Puts a message in an activity's inbox.
-- Returns: 'ok', or 'backlog_full' if too many are unread.
local inbox, due, events = take_key(), take_key(), take_key()
local activity, message = take(), take()

if redis.call('LLEN', inbox) >= INBOX_LIMIT then
  return {'backlog_full'}
end
tell(inbox, due, events, activity, message)
return {'ok'}
