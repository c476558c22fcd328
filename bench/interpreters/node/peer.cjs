// What the three hosts share. Each takes a workload's file and a size, and prints the answer.
const { readFileSync } = require("node:fs");

exports.source = readFileSync(process.argv[2], "utf8");
exports.size = Number(process.argv[3]);

/** @param {number} value */
exports.hostNext = (value) => (value * 48271) % 2147483647;

/** @param {string} text */
exports.hostEcho = (text) => text;
