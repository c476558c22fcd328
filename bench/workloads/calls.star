"""Makes many small host calls."""

def main(n):
    # type: (int) -> str
    value = 1
    for _ in range(n):
        value = host_next(value)
    return str(value)
