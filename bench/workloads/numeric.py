from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workloads.host import size


def main(n: int) -> str:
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
        while value != 1:
            value = value // 2 if value % 2 == 0 else 3 * value + 1
            steps += 1
    return f"{primes} {int(area / n * 1e6)} {steps}"


main(size)
