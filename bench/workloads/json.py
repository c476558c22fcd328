import json
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workloads.host import size


def main(n: int) -> str:
    items = [
        {"id": i, "title": f'item "{i}"', "price": i % 400 + 0.25, "tags": [f"t{i % 9}", "all"], "stocked": i % 3 == 0}
        for i in range(n)
    ]
    text = json.dumps(items, separators=(",", ":"))
    stocked = [item for item in json.loads(text) if item["stocked"]]
    quarters = sum(int(item["price"] * 4) + len(item["tags"]) for item in stocked)
    return f"{len(text)} {len(stocked)} {quarters} {stocked[-1]['title']}"


main(size)
