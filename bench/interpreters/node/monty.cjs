const { source, size, hostNext, hostEcho } = require("./peer.cjs");

import("@pydantic/monty").then(({ Monty }) => {
  const program = new Monty(source, { inputs: ["size"] });
  const externalFunctions = /** @type {Record<string, (...args: unknown[]) => unknown>} */ ({
    host_next: hostNext,
    host_echo: hostEcho,
  });
  process.stdout.write(String(program.run({ inputs: { size }, externalFunctions })));
});
