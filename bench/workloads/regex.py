import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workloads.host import size


def main(n: int) -> str:
    request = re.compile(r"user=([a-z]+)(\d+) path=(\S+) status=(\d+)")
    digits = re.compile(r"\d+")
    names = ["ana", "bo", "cyrus"]
    failures = ids = masked = 0
    for i in range(n):
        line = f"at {i} user={names[i % 3]}{i % 97} path=/v1/items/{i % 1009} status={200 + i % 4 * 100} done"
        match = request.search(line)
        assert match
        _, user, path, status = match.groups()
        if int(status) >= 400:
            failures += 1
        ids += int(user)
        masked += len(digits.sub("#", path))
    return f"{failures} {ids} {masked}"


main(size)
