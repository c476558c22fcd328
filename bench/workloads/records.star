"""Filters, groups, joins and sorts records."""

def main(n):
    # type: (int) -> str
    regions = ["north", "south", "east", "west", "centre"]
    customers = [{"id": i, "name": "customer-%d" % i, "region": regions[i % 5]} for i in range(n // 10)]
    seed = 1
    orders = []
    for i in range(n):
        seed = seed * 48271 % 2147483647
        orders.append({"id": i, "customer": seed % len(customers), "cents": seed % 9973, "paid": seed % 7 != 0})
    by_id = {customer["id"]: customer for customer in customers}
    groups = {}
    for order in orders:
        if order["paid"] and order["cents"] > 500:
            groups.setdefault(order["customer"], []).append(order)
    lines = []
    for key, theirs in groups.items():
        cents = 0
        for order in theirs:
            cents += order["cents"]
        lines.append({"name": by_id[key]["name"], "region": by_id[key]["region"], "cents": cents})
    lines = sorted(lines, key = lambda line: (-line["cents"], line["name"]))
    northern = len([line for line in lines if line["region"] == "north"])
    return "%d %d %s %d" % (len(lines), northern, lines[0]["name"], lines[0]["cents"])
