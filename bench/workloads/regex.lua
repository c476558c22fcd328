---@param n integer
---@return string
return function(n)
  local names = { "ana", "bo", "cyrus" }
  local failures, ids, masked = 0, 0, 0
  for i = 0, n - 1 do
    local line = ("at %d user=%s%d path=/v1/items/%d status=%d done"):format(
      i, names[i % 3 + 1], i % 97, i % 1009, 200 + i % 4 * 100)
    local _, id, path, status = line:match("user=([a-z]+)(%d+) path=(%S+) status=(%d+)")
    if tonumber(status) >= 400 then failures = failures + 1 end
    ids = ids + tonumber(id)
    masked = masked + #(path:gsub("%d+", "#"))
  end
  return table.concat({ failures, ids, masked }, " ")
end
