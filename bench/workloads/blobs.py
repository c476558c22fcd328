from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workloads.host import host_echo, size


def main(n: int) -> str:
    text = "0123456789" * (n // 10)
    return str(sum(len(host_echo(text)) for _ in range(3)))


main(size)
