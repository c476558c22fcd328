---@type fun(value: integer): integer
local function validate(value)
  if value % 5 == 0 then error({ value = value }) end
  return value % 100
end

---@type fun(value: integer): any
local function price(value)
  return validate(value) + validate(value + 2)
end

---@param n integer
---@return string
return function(n)
  local total, refused, tried = 0, 0, 0
  for i = 0, n - 1 do
    local ok, outcome = pcall(price, i)
    if ok then total = total + outcome else refused = refused + outcome.value % 7 end
    tried = tried + 1
  end
  return table.concat({ total, refused, tried }, " ")
end
