---@alias Step fun(value: integer): integer
---@alias Values fun(): integer

---@type fun(factor: integer, offset: integer): Step
local function scaler(factor, offset)
  return function(value) return (value * factor + offset) % 10007 end
end

---@type fun(first: Step, second: Step): Step
local function compose(first, second)
  return function(value) return second(first(value)) end
end

---@return Values
local function naturals()
  local value = 0
  return function()
    value = value + 1
    return value
  end
end

---@type fun(values: Values, step: Step): Values
local function map(values, step)
  return function() return step(values()) end
end

---@type fun(values: Values, keeps: fun(value: integer): boolean): Values
local function filter(values, keeps)
  return function()
    local value = values()
    while not keeps(value) do value = values() end
    return value
  end
end

---@param n integer
---@return string
return function(n)
  local pipeline, seen, total = scaler(2, 1), 0, 0
  for i = 2, 4 do pipeline = compose(pipeline, scaler(i + 1, i)) end
  local kept = filter(map(naturals(), pipeline), function(value)
    seen = seen + 1
    return value % 3 ~= 0
  end)
  for _ = 1, n do total = total + kept() end
  return total .. " " .. seen
end
