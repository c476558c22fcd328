---@param n integer
---@return string
return function(n)
  local words, parts = { "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta" }, {}
  for i = 0, n - 1 do
    parts[i + 1] = i .. ", " .. words[i % 7 + 1] .. " " .. words[i % 5 + 1] .. " ," .. i * 37 % 1000 .. "\n"
  end
  local text, total, names = table.concat(parts), 0, {}
  for name, amount in text:gmatch("[^,]*,([^,]*),([^\n]*)\n") do
    total = total + tonumber(amount)
    if name:find("eta", 1, true) then names[#names + 1] = name:match("^%s*(.-)%s*$"):gsub(" ", "_"):upper() end
  end
  return table.concat({ #text, total, #table.concat(names, ";"), names[#names] }, " ")
end
