// It does not extend Error, whose stack trace would be most of the time.
class Invalid {
  /** @param {number} value */
  constructor(value) {
    this.value = value;
  }
}

/** @param {number} value */
function validate(value) {
  if (value % 5 === 0) throw new Invalid(value);
  return value % 100;
}

/** @param {number} value */
const price = (value) => validate(value) + validate(value + 2);

/** @param {number} n */
function main(n) {
  let total = 0;
  let refused = 0;
  let tried = 0;
  for (let i = 0; i < n; i++) {
    try {
      total += price(i);
    } catch (e) {
      if (!(e instanceof Invalid)) throw e;
      refused += e.value % 7;
    } finally {
      tried++;
    }
  }
  return `${total} ${refused} ${tried}`;
}

main(size);
