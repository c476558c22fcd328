/** @param {number} n */
function main(n) {
  const composite = new Uint8Array(n + 1);
  let primes = 0;
  for (let i = 2; i <= n; i++) {
    if (composite[i]) continue;
    primes++;
    for (let multiple = i * 2; multiple <= n; multiple += i) composite[multiple] = 1;
  }
  let area = 0;
  for (let i = 0; i < n; i++) {
    const x = (i + 0.5) / n;
    area += 4 / (1 + x * x);
  }
  let steps = 0;
  for (let start = 1; start <= n / 50; start++) {
    for (let value = start; value !== 1; steps++) value = value % 2 === 0 ? value / 2 : 3 * value + 1;
  }
  return `${primes} ${Math.floor((area / n) * 1e6)} ${steps}`;
}

main(size);
