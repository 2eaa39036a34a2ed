-- Allocation under both collectors, with weak tables and finalizers.
local scale = ...

local function build(depth)
  if depth == 0 then return {} end
  return { build(depth - 1), build(depth - 1) }
end

local function count(tree)
  if not tree[1] then return 1 end
  return 1 + count(tree[1]) + count(tree[2])
end

local nodes, finalized = 0, 0
local cache = setmetatable({}, { __mode = "k" })
local finalizer = { __gc = function() finalized = finalized + 1 end }

local function make_garbage()
  for _ = 1, 20 do nodes = nodes + count(build(8)) end
  for i = 1, 1000 do cache[setmetatable({}, finalizer)] = i end
end

local survivor = build(11)
for _, mode in ipairs { "generational", "incremental" } do
  collectgarbage(mode)
  for _ = 1, scale do make_garbage() end
end
-- A finalized key leaves a weak table only in the following cycle.
collectgarbage()
collectgarbage()
return nodes + count(survivor), finalized, next(cache) == nil
