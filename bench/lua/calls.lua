-- Recursion, tail calls, varargs, methods and metamethods.
local scale = ...

local function fibonacci(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end

local function gcd(a, b)
  if b == 0 then return a end
  return gcd(b, a % b)
end

local function sum(...)
  local total = 0
  for i = 1, select("#", ...) do total = total + select(i, ...) end
  return total
end

local Counter = {}
Counter.__index = Counter
function Counter:add(n) self.value = (self.value * 31 + n) & 0xffffff end
function Counter:__call(n) return self.value ~ n end

local total, counter = 0, setmetatable({ value = 0 }, Counter)
for round = 1, scale do
  total = total + fibonacci(23)
  for i = 1, 6000 do
    counter:add(gcd(i * 7919, round + 5040))
    total = total + sum(i, round, counter(i))
  end
end
return total, counter.value
