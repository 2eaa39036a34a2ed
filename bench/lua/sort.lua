-- table.sort on integers, strings and records, and a merge sort in Lua itself.
local scale = ...

local function merge_sort(values, spare, low, high)
  if low >= high then return end
  local middle = (low + high) // 2
  merge_sort(values, spare, low, middle)
  merge_sort(values, spare, middle + 1, high)
  local left, right = low, middle + 1
  for i = low, high do
    if right > high or (left <= middle and values[left] <= values[right]) then
      spare[i], left = values[left], left + 1
    else
      spare[i], right = values[right], right + 1
    end
  end
  table.move(spare, low, high, low, values)
end

math.randomseed(42)
local digest = 0
for _ = 1, scale do
  local integers, copies, names, records = {}, {}, {}, {}
  for i = 1, 2500 do
    local value = math.random(1000000)
    integers[i], copies[i], names[i], records[i] = value, value, "n" .. value, { key = value }
  end
  table.sort(integers)
  table.sort(names)
  table.sort(records, function(a, b) return a.key > b.key end)
  merge_sort(copies, {}, 1, #copies)
  for i, value in ipairs(integers) do
    assert(value == copies[i] and value == records[#records + 1 - i].key)
    digest = (digest * 33 + value + names[i]:byte(-1)) % 1000000007
  end
end
return digest
