/** @typedef {{ left: Tree, right: Tree } | null} Tree */

/** @type {(depth: number) => Tree} */
const grow = (depth) => (depth === 0 ? { left: null, right: null } : { left: grow(depth - 1), right: grow(depth - 1) });

/** @type {(tree: Tree) => number} */
const count = (tree) => (tree === null ? 0 : 1 + count(tree.left) + count(tree.right));

/** @type {(amount: number, coins: number[], from: number) => number} */
const ways = (amount, coins, from) => {
  if (amount === 0) return 1;
  if (amount < 0 || from === coins.length) return 0;
  return ways(amount - coins[from], coins, from) + ways(amount, coins, from + 1);
};

/** @param {number} n */
function main(n) {
  let nodes = 0;
  let change = 0;
  for (let i = 0; i < n; i++) {
    nodes += count(grow(9));
    change += ways(60 + (i % 20), [25, 10, 5, 2, 1], 0);
  }
  return `${nodes} ${change}`;
}

main(size);
