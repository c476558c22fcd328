from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workloads.host import size


# Monty has no classes, and its exceptions carry only text.
def validate(value: int) -> int:
    if value % 5 == 0:
        raise ValueError(str(value))
    return value % 100


def price(value: int) -> int:
    return validate(value) + validate(value + 2)


def main(n: int) -> str:
    total = refused = tried = 0
    for i in range(n):
        try:
            total += price(i)
        except ValueError as e:
            refused += int(e.args[0]) % 7
        finally:
            tried += 1
    return f"{total} {refused} {tried}"


main(size)
