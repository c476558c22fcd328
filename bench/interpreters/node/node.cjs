const { runInThisContext } = require("node:vm");
const { source, size, hostNext, hostEcho } = require("./peer.cjs");

Object.assign(globalThis, { size, hostNext, hostEcho });
process.stdout.write(runInThisContext(source));
