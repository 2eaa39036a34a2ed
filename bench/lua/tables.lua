-- Arrays, hash tables and the table library.
local scale = ...

local function count_primes(limit)
  local composite, count = {}, 0
  for i = 1, limit do composite[i] = false end
  for i = 2, limit do
    if not composite[i] then
      count = count + 1
      for multiple = i * i, limit, i do composite[multiple] = true end
    end
  end
  return count
end

local function churn_hash(size)
  local map, total = {}, 0
  for i = 1, size do map[i * 2654435761 % 1000003] = i end
  for i = 1, size, 3 do map[i * 2654435761 % 1000003] = nil end
  for key, value in pairs(map) do total = total + (key ~ value) end
  return total
end

local function rotate_queue(turns)
  local queue = {}
  for i = 1, 32 do table.insert(queue, i) end
  for i = 1, turns do table.insert(queue, table.remove(queue, 1) + i) end
  table.move(queue, 1, 16, 9)
  return math.max(table.unpack(queue))
end

local primes, hashed, rotated = 0, 0, 0
for round = 1, scale do
  primes = primes + count_primes(60000 + round)
  hashed = hashed + churn_hash(15000 + round)
  rotated = rotated + rotate_queue(3000 + round)
end
return primes, hashed, rotated
