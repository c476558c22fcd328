from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workloads.host import size


def main(n: int) -> str:
    words = ["alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta"]
    text = "".join(f"{i}, {words[i % 7]} {words[i % 5]} ,{i * 37 % 1000}\n" for i in range(n))
    total = 0
    names = []
    for line in text.strip().split("\n"):
        _, name, amount = line.split(",")
        total += int(amount)
        if "eta" in name:
            names.append(name.strip().replace(" ", "_").upper())
    return f"{len(text)} {total} {len(';'.join(names))} {names[-1]}"


main(size)
