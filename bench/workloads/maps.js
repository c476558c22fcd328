/** @param {number} n */
function main(n) {
  const keys = Array.from({ length: n / 20 }, (_, i) => `key${i}`);
  /** @type {Map<string, number>} */
  const counts = new Map();
  /** @type {Map<number, number>} */
  const lastSeen = new Map();
  let seed = 1;
  let gaps = 0;
  for (let i = 0; i < n; i++) {
    seed = (seed * 48271) % 2147483647;
    const key = keys[seed % keys.length];
    counts.set(key, (counts.get(key) ?? 0) + 1);
    const slot = seed % 50021;
    const before = lastSeen.get(slot);
    if (before === undefined) {
      lastSeen.set(slot, i);
    } else {
      gaps += i - before;
      lastSeen.delete(slot);
    }
  }
  let most = 0;
  for (const count of counts.values()) most = Math.max(most, count);
  return `${counts.size} ${most} ${lastSeen.size} ${gaps}`;
}

main(size);
