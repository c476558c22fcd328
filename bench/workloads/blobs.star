"""Makes a few large host calls."""

def main(n):
    # type: (int) -> str
    text = "0123456789" * (n // 10)
    total = 0
    for _ in range(3):
        total += len(host_echo(text))
    return str(total)
