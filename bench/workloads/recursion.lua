---@alias Tree { left: Tree?, right: Tree? }

---@type fun(depth: integer): Tree
local function grow(depth)
  return depth == 0 and {} or { left = grow(depth - 1), right = grow(depth - 1) }
end

---@type fun(tree: Tree?): integer
local function count(tree)
  return tree and 1 + count(tree.left) + count(tree.right) or 0
end

---@type fun(amount: integer, coins: integer[], from: integer): integer
local function ways(amount, coins, from)
  if amount == 0 then return 1 end
  if amount < 0 or from > #coins then return 0 end
  return ways(amount - coins[from], coins, from) + ways(amount, coins, from + 1)
end

---@param n integer
---@return string
return function(n)
  local nodes, change = 0, 0
  for i = 0, n - 1 do
    nodes = nodes + count(grow(9))
    change = change + ways(60 + i % 20, { 25, 10, 5, 2, 1 }, 1)
  end
  return nodes .. " " .. change
end
