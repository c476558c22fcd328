/** @param {number} n */
function main(n) {
  const text = "0123456789".repeat(n / 10);
  let total = 0;
  for (let i = 0; i < 3; i++) total += hostEcho(text).length;
  return `${total}`;
}

main(size);
