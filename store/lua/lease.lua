-- Renews a node's lease, and gives it every partition whose owner's lease has ended.
-- A lease of 0 ms ends the node's own.
-- Returns: for each partition in order, its "node/epoch" if this node owns it, else "".
local nodes, owners, meta = take_key(), take_key(), take_key()
local node, lease_ms, partitions = take(), tonumber(take()), tonumber(take())

if lease_ms == 0 then
  redis.call('HDEL', nodes, node)
  return {'ok'}
end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call('HSET', nodes, node, now + lease_ms)

local alive, leases = {}, redis.call('HGETALL', nodes)
for i = 1, #leases, 2 do
  if tonumber(leases[i + 1]) > now then
    alive[leases[i]] = true
  else
    redis.call('HDEL', nodes, leases[i])
  end
end

local fields = {}
for partition = 0, partitions - 1 do
  fields[#fields + 1] = partition
end
local result, fresh = {'ok'}, nil
for i, lease in ipairs(redis.call('HMGET', owners, unpack(fields))) do
  local owner = lease and string.match(lease, '^[^/]*')
  if not (owner and alive[owner]) then
    fresh = fresh or node .. '/' .. redis.call('HINCRBY', meta, 'epoch', 1)
    lease, owner = fresh, node
    redis.call('HSET', owners, fields[i], lease)
  end
  result[#result + 1] = owner == node and lease or ''
end
return result
