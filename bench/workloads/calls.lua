---@param n integer
---@return string
return function(n)
  local value = 1
  for _ = 1, n do value = host_next(value) end
  return tostring(value)
end
