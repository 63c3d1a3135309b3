// Usage: node isolate.mjs MODULES TOOL ROUNDS
// Prints the median milliseconds to run a tool in a fresh isolated-vm isolate, and then its result.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import process from "node:process";
import { setTimeout } from "node:timers/promises";

const [modules, tool, rounds] = process.argv.slice(2);
const { Isolate } = createRequire(`${modules}/`)("isolated-vm");
const source = `${readFileSync(tool, "utf8")}\nexecute({}, {}).then(JSON.stringify)`;

const times = [];
let result;
for (let round = 0; round < Number(rounds); round++) {
  await setTimeout(20);
  const started = performance.now();
  const isolate = new Isolate({ memoryLimit: 128 });
  result = await isolate.createContextSync().evalSync(source, { promise: true });
  times.push(performance.now() - started);
  isolate.dispose();
}
const medianMs = times.sort((a, b) => a - b)[times.length >> 1];
console.log(JSON.stringify({ medianMs, result: JSON.parse(result) }));
