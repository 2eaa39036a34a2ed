-- Runs every script of the mix and prints its result. Usage: lua main.lua SCALE
-- A script is a chunk that takes the scale and returns values that depend on all of its work.

local scale = assert(math.tointeger(tonumber(arg[1] or "1")), "the scale must be an integer")
local folder = arg[0]:match("^(.*/)") or ""

for _, name in ipairs { "calls", "tables", "strings", "sort", "control", "floats", "gc" } do
  print(name, assert(loadfile(folder .. name .. ".lua"))(scale))
end
