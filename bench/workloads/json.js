/** @param {number} n */
function main(n) {
  const items = Array.from({ length: n }, (_, id) => ({
    id,
    title: `item "${id}"`,
    price: (id % 400) + 0.25,
    tags: [`t${id % 9}`, "all"],
    stocked: id % 3 === 0,
  }));
  const text = JSON.stringify(items);
  /** @type {typeof items} */
  const parsed = JSON.parse(text);
  const stocked = parsed.filter((item) => item.stocked);
  const quarters = stocked.reduce((sum, item) => sum + item.price * 4 + item.tags.length, 0);
  return `${text.length} ${stocked.length} ${quarters} ${stocked.at(-1)?.title}`;
}

main(size);
