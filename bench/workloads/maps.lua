---@param n integer
---@return string
return function(n)
  local keys, counts, last_seen = {}, {}, {}
  for i = 1, n / 20 do keys[i] = "key" .. (i - 1) end
  local seed, gaps = 1, 0
  for i = 0, n - 1 do
    seed = seed * 48271 % 2147483647
    local key, slot = keys[seed % #keys + 1], seed % 50021
    counts[key] = (counts[key] or 0) + 1
    if last_seen[slot] then
      gaps = gaps + i - last_seen[slot]
      last_seen[slot] = nil
    else
      last_seen[slot] = i
    end
  end
  local distinct, most, open = 0, 0, 0
  for _, count in pairs(counts) do distinct, most = distinct + 1, math.max(most, count) end
  for _ in pairs(last_seen) do open = open + 1 end
  return table.concat({ distinct, most, open, gaps }, " ")
end
