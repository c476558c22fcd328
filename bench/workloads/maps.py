from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workloads.host import size


def main(n: int) -> str:
    keys = [f"key{i}" for i in range(n // 20)]
    counts: dict[str, int] = {}
    last_seen: dict[int, int] = {}
    seed = 1
    gaps = 0
    for i in range(n):
        seed = seed * 48271 % 2147483647
        key = keys[seed % len(keys)]
        counts[key] = counts.get(key, 0) + 1
        slot = seed % 50021
        if slot in last_seen:
            gaps += i - last_seen.pop(slot)
        else:
            last_seen[slot] = i
    return f"{len(counts)} {max(counts.values())} {len(last_seen)} {gaps}"


main(size)
