-- Floating-point arithmetic, conversions and the math library.
local scale = ...

local function mandelbrot(side)
  local steps = 0
  for row = 1, side do
    for column = 1, side do
      local cx, cy, x, y = 3 * column / side - 2, 2 * row / side - 1, 0.0, 0.0
      for _ = 1, 50 do
        x, y = x * x - y * y + cx, 2 * x * y + cy
        if x * x + y * y > 4 then break end
        steps = steps + 1
      end
    end
  end
  return steps
end

local function orbit(steps)
  local body = { x = 1.0, y = 0.0, vx = 0.0, vy = 1.1 }
  for _ = 1, steps do
    local pull = -0.001 / math.sqrt(body.x ^ 2 + body.y ^ 2) ^ 3
    body.vx, body.vy = body.vx + pull * body.x, body.vy + pull * body.y
    body.x, body.y = body.x + body.vx * 0.001, body.y + body.vy * 0.001
  end
  return body.x
end

local steps, position, series = 0, 0.0, 0.0
for round = 1, scale do
  steps = steps + mandelbrot(60 + round % 4)
  position = position + orbit(10000 + round)
  for i = 1, 5000 do
    series = series + math.sin(i) * math.log(i) + math.floor(i / 7) % 2.5 - (i + 0.5) // 1000
  end
end
return steps, ("%.17g"):format(position), ("%a"):format(series)
