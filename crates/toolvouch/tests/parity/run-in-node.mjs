// Usage: node run-in-node.mjs FILE PARAMS_JSON
// Runs a tool with Node's own globals, and prints `{result, console: [{level, message}]}`.
import { Console } from "node:console";
import { readFileSync } from "node:fs";
import process from "node:process";
import { Writable } from "node:stream";
import { compileFunction } from "node:vm";

const [file, params = "{}"] = process.argv.slice(2);
const LEVELS = { info: "info", debug: "debug", warn: "warn", assert: "warn", error: "error", trace: "error" };

const entries = [];
let level;
const output = new Writable({
  write(chunk, _, done) {
    entries.push({ level, message: chunk.toString().replace(/\n$/, "") });
    done();
  },
});
const nodeConsole = new Console({ stdout: output, colorMode: false });
const capturing = Object.fromEntries(
  Object.keys(nodeConsole).map((method) => [
    method,
    (...args) => {
      level = LEVELS[method] ?? "log";
      nodeConsole[method](...args);
    },
  ]),
);

const execute = compileFunction(`${readFileSync(file, "utf8")}\nreturn execute;`, ["console"], {
  filename: file,
})(capturing);
const result = (await execute(JSON.parse(params), {})) ?? null;
process.stdout.write(`${JSON.stringify({ result, console: entries })}\n`, () => process.exit(0));
