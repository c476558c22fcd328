/** @typedef {(value: number) => number} Step */

/** @type {(factor: number, offset: number) => Step} */
const scaler = (factor, offset) => (value) => (value * factor + offset) % 10007;

/** @type {(first: Step, second: Step) => Step} */
const compose = (first, second) => (value) => second(first(value));

function* naturals() {
  for (let value = 1; ; value++) yield value;
}

/** @type {(values: Iterable<number>, step: Step) => Iterable<number>} */
const map = function* (values, step) {
  for (const value of values) yield step(value);
};

/** @type {(values: Iterable<number>, keeps: (value: number) => boolean) => Iterable<number>} */
const filter = function* (values, keeps) {
  for (const value of values) if (keeps(value)) yield value;
};

/** @param {number} n */
function main(n) {
  const pipeline = [1, 2, 3, 4].map((i) => scaler(i + 1, i)).reduce(compose);
  let seen = 0;
  let total = 0;
  let taken = 0;
  const kept = filter(map(naturals(), pipeline), (value) => {
    seen++;
    return value % 3 !== 0;
  });
  for (const value of kept) {
    total += value;
    if (++taken === n) break;
  }
  return `${total} ${seen}`;
}

main(size);
