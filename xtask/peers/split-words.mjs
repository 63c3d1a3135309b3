// The least that a classifier does: read each line of standard input, and split its two ends into words.

import { readFileSync } from "node:fs";

const END = 8 * 1024;
const lines = readFileSync(0, "utf8").trimEnd().split("\n");
const words = lines.map((line) => (line.slice(0, END) + line.slice(-END)).toLowerCase().split(/\W+/));
console.log(words.at(-1).slice(-3).join(" "));
