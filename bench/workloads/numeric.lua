---@param n integer
---@return string
return function(n)
  local composite, primes, area, steps = {}, 0, 0.0, 0
  for i = 1, n do composite[i] = false end
  for i = 2, n do
    if not composite[i] then
      primes = primes + 1
      for multiple = i * 2, n, i do composite[multiple] = true end
    end
  end
  for i = 0, n - 1 do
    local x = (i + 0.5) / n
    area = area + 4 / (1 + x * x)
  end
  for start = 1, n / 50 do
    local value = start ---@type number
    while value ~= 1 do
      value = value % 2 == 0 and value / 2 or 3 * value + 1
      steps = steps + 1
    end
  end
  return table.concat({ primes, math.floor(area / n * 1e6), steps }, " ")
end
