/** @param {number} n */
function main(n) {
  const regions = ["north", "south", "east", "west", "centre"];
  const customers = Array.from({ length: n / 10 }, (_, id) => ({
    id,
    name: `customer-${id}`,
    region: regions[id % 5],
  }));
  let seed = 1;
  const orders = Array.from({ length: n }, (_, id) => {
    seed = (seed * 48271) % 2147483647;
    return { id, customer: seed % customers.length, cents: seed % 9973, paid: seed % 7 !== 0 };
  });
  const byId = new Map(customers.map((customer) => [customer.id, customer]));
  /** @type {Map<number, typeof orders>} */
  const groups = new Map();
  for (const order of orders.filter((order) => order.paid && order.cents > 500)) {
    const group = groups.get(order.customer);
    if (group) group.push(order);
    else groups.set(order.customer, [order]);
  }
  const lines = Array.from(groups, ([id, theirs]) => {
    const { name, region } = /** @type {(typeof customers)[0]} */ (byId.get(id));
    return { name, region, cents: theirs.reduce((sum, order) => sum + order.cents, 0) };
  }).sort((a, b) => b.cents - a.cents || (a.name < b.name ? -1 : 1));
  const northern = lines.filter((line) => line.region === "north").length;
  return `${lines.length} ${northern} ${lines[0].name} ${lines[0].cents}`;
}

main(size);
