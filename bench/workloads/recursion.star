"""Grows trees, and counts the ways to make change."""

def grow(depth):
    # type: (int) -> tuple
    return (None, None) if depth == 0 else (grow(depth - 1), grow(depth - 1))

def count(tree):
    # type: (tuple | None) -> int
    return 0 if tree == None else 1 + count(tree[0]) + count(tree[1])

def ways(amount, coins, start):
    # type: (int, list[int], int) -> int
    if amount == 0:
        return 1
    if amount < 0 or start == len(coins):
        return 0
    return ways(amount - coins[start], coins, start) + ways(amount, coins, start + 1)

def main(n):
    # type: (int) -> str
    nodes, change = 0, 0
    for i in range(n):
        nodes += count(grow(9))
        change += ways(60 + i % 20, [25, 10, 5, 2, 1], 0)
    return "%d %d" % (nodes, change)
