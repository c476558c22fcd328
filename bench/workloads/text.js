/** @param {number} n */
function main(n) {
  const words = ["alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta"];
  const parts = [];
  for (let i = 0; i < n; i++) parts.push(`${i}, ${words[i % 7]} ${words[i % 5]} ,${(i * 37) % 1000}\n`);
  const text = parts.join("");
  let total = 0;
  const names = [];
  for (const line of text.trim().split("\n")) {
    const [, name, amount] = line.split(",");
    total += Number(amount);
    if (name.includes("eta")) names.push(name.trim().replaceAll(" ", "_").toUpperCase());
  }
  return `${text.length} ${total} ${names.join(";").length} ${names.at(-1)}`;
}

main(size);
