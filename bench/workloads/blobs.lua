---@param n integer
---@return string
return function(n)
  local text, total = ("0123456789"):rep(math.floor(n / 10)), 0
  for _ = 1, 3 do total = total + #host_echo(text) end
  return tostring(total)
end
