/** @param {number} n */
function main(n) {
  let value = 1;
  for (let i = 0; i < n; i++) value = hostNext(value);
  return `${value}`;
}

main(size);
