---@param n integer
---@return string
return function(n)
  local regions = { "north", "south", "east", "west", "centre" }
  local customers, orders, seed = {}, {}, 1
  for id = 0, n / 10 - 1 do
    customers[id + 1] = { id = id, name = "customer-" .. id, region = regions[id % 5 + 1] }
  end
  for id = 1, n do
    seed = seed * 48271 % 2147483647
    orders[id] = { id = id, customer = seed % #customers, cents = seed % 9973, paid = seed % 7 ~= 0 }
  end
  local by_id, groups, lines = {}, {}, {}
  for _, customer in ipairs(customers) do by_id[customer.id] = customer end
  for _, order in ipairs(orders) do
    if order.paid and order.cents > 500 then
      groups[order.customer] = groups[order.customer] or {}
      table.insert(groups[order.customer], order)
    end
  end
  for id, theirs in pairs(groups) do
    local cents = 0
    for _, order in ipairs(theirs) do cents = cents + order.cents end
    lines[#lines + 1] = { name = by_id[id].name, region = by_id[id].region, cents = cents }
  end
  table.sort(lines, function(a, b) return a.cents > b.cents or a.cents == b.cents and a.name < b.name end)
  local northern = 0
  for _, line in ipairs(lines) do
    if line.region == "north" then northern = northern + 1 end
  end
  return table.concat({ #lines, northern, lines[1].name, lines[1].cents }, " ")
end
