"""Counts in one map, and fills and empties another."""

def main(n):
    # type: (int) -> str
    keys = ["key%d" % i for i in range(n // 20)]
    counts, last_seen = {}, {}
    seed, gaps = 1, 0
    for i in range(n):
        seed = seed * 48271 % 2147483647
        key = keys[seed % len(keys)]
        counts[key] = counts.get(key, 0) + 1
        slot = seed % 50021
        if slot in last_seen:
            gaps += i - last_seen.pop(slot)
        else:
            last_seen[slot] = i
    return "%d %d %d %d" % (len(counts), max(counts.values()), len(last_seen), gaps)
