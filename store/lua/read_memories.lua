-- Reads an agent's record of drafts, and the slips whose keys follow.
-- Returns: 'ok', the revision, the record and each slip; or 'not_found'.
local stored = redis.call('HMGET', take_key(), 'id', 'memories_revision', 'memories')
if not stored[1] then
  return {'not_found'}
end
local reply = {'ok', stored[2] or '0', stored[3] or ''}
for slip in take_key do
  reply[#reply + 1] = redis.call('GET', slip) or ''
end
return reply
