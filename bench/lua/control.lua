-- Closures, coroutines, errors and to-be-closed variables: the paths that use longjmp.
local scale = ...

local function accumulator(total)
  return function(n)
    total = total + n
    return total
  end
end

local function squares(limit)
  return coroutine.wrap(function()
    for i = 1, limit do coroutine.yield(i * i) end
  end)
end

local closed = 0
local guard = setmetatable({}, { __close = function() closed = closed + 1 end })

local function risky(n)
  local _ <close> = guard
  if n % 3 == 0 then error({ code = n }) end
  if n % 50 == 1 then return n // 0 end
  return n
end

local total, failures = 0, 0
for round = 1, scale do
  for i = 1, 12000 do total = total + accumulator(i)(round) end
  for square in squares(20000) do total = total ~ square end
  for i = 1, 12000 do
    local ok, result = pcall(risky, i)
    if ok then
      total = total + result
    else
      failures = failures + (type(result) == "table" and result.code or 1)
    end
  end
end
return total, failures, closed
