"""Builds and splits text."""

def main(n):
    # type: (int) -> str
    words = ["alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta"]
    text = "".join(["%d, %s %s ,%d\n" % (i, words[i % 7], words[i % 5], i * 37 % 1000) for i in range(n)])
    total = 0
    names = []
    for line in text.strip().split("\n"):
        _, name, amount = line.split(",")
        total += int(amount)
        if "eta" in name:
            names.append(name.strip().replace(" ", "_").upper())
    return "%d %d %d %s" % (len(text), total, len(";".join(names)), names[-1])
