from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workloads.host import size

    Tree = tuple["Tree", "Tree"] | None


def grow(depth: int) -> "Tree":
    return (None, None) if depth == 0 else (grow(depth - 1), grow(depth - 1))


def count(tree: "Tree") -> int:
    return 0 if tree is None else 1 + count(tree[0]) + count(tree[1])


def ways(amount: int, coins: list[int], start: int) -> int:
    if amount == 0:
        return 1
    if amount < 0 or start == len(coins):
        return 0
    return ways(amount - coins[start], coins, start) + ways(amount, coins, start + 1)


def main(n: int) -> str:
    nodes = change = 0
    for i in range(n):
        nodes += count(grow(9))
        change += ways(60 + i % 20, [25, 10, 5, 2, 1], 0)
    return f"{nodes} {change}"


main(size)
