"""Composes closures. Starlark has no lazy sequences, so a loop stands for one."""

def scaler(factor, offset):
    # type: (int, int) -> function
    return lambda value: (value * factor + offset) % 10007

def compose(first, second):
    # type: (function, function) -> function
    return lambda value: second(first(value))

def main(n):
    # type: (int) -> str
    pipeline = scaler(2, 1)
    for i in range(2, 5):
        pipeline = compose(pipeline, scaler(i + 1, i))
    seen = [0]

    def keeps(value):
        # type: (int) -> bool
        seen[0] += 1
        return value % 3 != 0

    total, taken = 0, 0
    for natural in range(1, 10 * n):
        value = pipeline(natural)
        if keeps(value):
            total += value
            taken += 1
            if taken == n:
                break
    return "%d %d" % (total, seen[0])
