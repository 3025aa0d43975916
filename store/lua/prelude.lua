-- What the scripts share. It is put in front of each of them.

local DAY = 86400000
local DIGEST_BYTES = 8
local INBOX_LIMIT = 1000

local args_taken, keys_taken = 0, 0

-- The next argument, or nil after the last.
local function take()
  args_taken = args_taken + 1
  return ARGV[args_taken]
end

local function take_key()
  keys_taken = keys_taken + 1
  return KEYS[keys_taken]
end

-- Takes a key and two arguments, and tells whether the caller still owns its partition.
local function take_fence()
  local owners, partition, lease = take_key(), take(), take()
  return redis.call('HGET', owners, partition) == lease
end

local function publish(events, type, agent, subject, state, data)
  redis.call('XADD', events, 'MAXLEN', '~', '100000', '*', 't', type, 'a', agent, 's', subject or '', 'v', state or '', 'd', data or '')
end

local function in_fleet(agent)
  return redis.call('HEXISTS', agent, 'id') == 1
end

-- Tells an agent's session that its orders have changed, and returns the change's place among the commands.
local function wake(agent, due, events, id)
  redis.call('SADD', due, id)
  publish(events, 'orders', id)
  return redis.call('HINCRBY', agent, 'seq', 1)
end

local function tell(inbox, due, events, activity, message)
  redis.call('RPUSH', inbox, message)
  redis.call('SADD', due, activity)
  publish(events, 'activity', '', activity)
end

-- Adds a command to an agent's history, and forgets up to two that ended a day ago, so as to keep ahead.
local function remember_ended(agent, commands, ended, now, command_id)
  redis.call('RPUSH', ended, now .. ' ' .. command_id)
  redis.call('HINCRBY', agent, 'ended_count', 1)
  for _ = 1, 2 do
    local ended_at, oldest = string.match(redis.call('LINDEX', ended, 0), '(%d+) (.*)')
    if ended_at + DAY > tonumber(now) then
      return
    end
    redis.call('LPOP', ended)
    redis.call('HDEL', commands, oldest)
  end
end

-- Nothing tidies the history of a parked agent, so it expires whole.
local function let_history_lapse(commands, ended)
  redis.call('PEXPIRE', commands, DAY)
  redis.call('PEXPIRE', ended, DAY)
end

local function add_speech(speech, events, id, line, activity)
  redis.call('RPUSH', speech, line)
  redis.call('LTRIM', speech, -200, -1)
  redis.call('PEXPIRE', speech, 7 * DAY)
  publish(events, 'speech', id, activity, '', line)
end

-- All of an agent but its observation, in the order that readAgent in agents.go takes it.
local function snapshot(agent, queue)
  local fields = redis.call('HMGET', agent, 'id', 'profile', 'revision', 'sealed_key', 'fingerprint', 'key_checked_at',
    'seq', 'paused', 'release_seq', 'activity', 'activity_kind', 'reserved_until', 'in_world', 'withdrawn',
    'errand_at', 'attended_until', 'bout_until', 'life_note', 'cancels', 'session', 'session_revision')
  fields[#fields + 1] = redis.call('ZCARD', queue)
  return fields
end
