"""Sieves primes, integrates, and follows Collatz chains."""

def main(n):
    # type: (int) -> str
    composite = [False] * (n + 1)
    primes = 0
    for i in range(2, n + 1):
        if not composite[i]:
            primes += 1
            for multiple in range(i * 2, n + 1, i):
                composite[multiple] = True
    area = 0.0
    for i in range(n):
        x = (i + 0.5) / n
        area += 4.0 / (1.0 + x * x)
    steps = 0
    for start in range(1, n // 50 + 1):
        value = start
        for _ in range(1000):  # Starlark has no while, and these chains are shorter
            if value == 1:
                break
            value = value // 2 if value % 2 == 0 else 3 * value + 1
            steps += 1
    return "%d %d %d" % (primes, int(area / n * 1e6), steps)
