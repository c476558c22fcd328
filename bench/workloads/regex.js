/** @param {number} n */
function main(n) {
  const request = /user=([a-z]+)(\d+) path=(\S+) status=(\d+)/;
  const digits = /\d+/g;
  const names = ["ana", "bo", "cyrus"];
  let failures = 0;
  let ids = 0;
  let masked = 0;
  for (let i = 0; i < n; i++) {
    const line = `at ${i} user=${names[i % 3]}${i % 97} path=/v1/items/${i % 1009} status=${200 + (i % 4) * 100} done`;
    const [, , id, path, status] = /** @type {RegExpExecArray} */ (request.exec(line));
    if (Number(status) >= 400) failures++;
    ids += Number(id);
    masked += path.replace(digits, "#").length;
  }
  return `${failures} ${ids} ${masked}`;
}

main(size);
