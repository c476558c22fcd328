from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workloads.host import host_next, size


def main(n: int) -> str:
    value = 1
    for _ in range(n):
        value = host_next(value)
    return str(value)


main(size)
