-- Formatting, patterns, packing, UTF-8, and compiling source text.
local scale = ...

local digest = 0
local function absorb(text)
  for i = 1, #text, 7 do digest = (digest * 131 + text:byte(i)) % 1000000007 end
end

for round = 1, scale do
  local lines = {}
  for i = 1, 1200 do
    lines[i] = ("item_%x = (%d + %.2f) * #%q"):format(i % 97, i * round, i / 8, ("ab"):rep(i % 5))
  end
  local text = table.concat(lines, "\n")

  for name, number in text:gmatch("([%a_]%w*) = %((%d+)") do absorb(name:upper() .. number) end
  absorb(text:gsub("%b()", string.reverse))
  absorb(text:gsub("(%d+)%.(%d+)", "%2,%1"))
  absorb(tostring(text:find("item_60 = (9", 1, true)))

  local variables = {}
  local compiled = assert(load(text, "generated", "t", variables))
  assert(load(string.dump(compiled), "dumped", "b", variables))()
  absorb(tostring(variables.item_1))

  for i = 1, 500 do
    local packed = string.pack("<i3>I8dz", -i, i << 30, i / 3, utf8.char(i + 64, i * 100))
    local small, large, real, characters = string.unpack("<i3>I8dz", packed)
    absorb(small + large .. real .. utf8.codepoint(characters, utf8.offset(characters, 2)))
  end
end
return digest
