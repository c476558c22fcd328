from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable

    from workloads.host import size

    Step = Callable[[int], int]


def scaler(factor: int, offset: int) -> "Step":
    return lambda value: (value * factor + offset) % 10007


def compose(first: "Step", second: "Step") -> "Step":
    return lambda value: second(first(value))


# Monty has no generators, so a loop stands for the sequence.
def main(n: int) -> str:
    pipeline = scaler(2, 1)
    for i in range(2, 5):
        pipeline = compose(pipeline, scaler(i + 1, i))
    seen = total = taken = 0

    def keeps(value: int) -> bool:
        nonlocal seen
        seen += 1
        return value % 3 != 0

    while taken < n:
        value = pipeline(seen + 1)
        if keeps(value):
            total += value
            taken += 1
    return f"{total} {seen}"


main(size)
