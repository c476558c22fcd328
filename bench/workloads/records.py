from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from workloads.host import size


def main(n: int) -> str:
    regions = ["north", "south", "east", "west", "centre"]
    customers: list[dict[str, Any]] = [
        {"id": i, "name": f"customer-{i}", "region": regions[i % 5]} for i in range(n // 10)
    ]
    seed = 1
    orders = []
    for i in range(n):
        seed = seed * 48271 % 2147483647
        orders.append({"id": i, "customer": seed % len(customers), "cents": seed % 9973, "paid": seed % 7 != 0})
    by_id = {customer["id"]: customer for customer in customers}
    groups: dict[int, list[dict[str, int]]] = {}
    for order in orders:
        if order["paid"] and order["cents"] > 500:
            groups.setdefault(order["customer"], []).append(order)
    lines = [
        {"name": by_id[key]["name"], "region": by_id[key]["region"], "cents": sum(order["cents"] for order in theirs)}
        for key, theirs in groups.items()
    ]
    lines.sort(key=lambda line: (-line["cents"], line["name"]))
    northern = sum(1 for line in lines if line["region"] == "north")
    return f"{len(lines)} {northern} {lines[0]['name']} {lines[0]['cents']}"


main(size)
