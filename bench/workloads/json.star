"""Writes and reads JSON."""

def main(n):
    # type: (int) -> str
    text = json.encode([
        {"id": i, "title": 'item "%d"' % i, "price": i % 400 + 0.25, "tags": ["t%d" % (i % 9), "all"], "stocked": i % 3 == 0}
        for i in range(n)
    ])
    stocked = [item for item in json.decode(text) if item["stocked"]]
    quarters = 0
    for item in stocked:
        quarters += int(item["price"] * 4) + len(item["tags"])
    return "%d %d %d %s" % (len(text), len(stocked), quarters, stocked[-1]["title"])
