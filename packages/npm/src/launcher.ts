#!/usr/bin/env node
// Runs the binary with this process's arguments, streams and signals, and ends as it does.
import { spawn } from "node:child_process";
import { binaryPath } from "./binary.js";

const COULD_NOT_RUN = 3;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"] as const;

function fail(error: Error): void {
  console.error(`error: ${error.message}`);
  process.exit(COULD_NOT_RUN);
}

function launch(): void {
  const child = spawn(binaryPath(), process.argv.slice(2), { stdio: "inherit" });
  for (const signal of SIGNALS) {
    // On Windows the console has told the child already, and `kill` would end it before its cleanup.
    process.on(signal, () => process.platform === "win32" || child.kill(signal));
  }
  child.on("error", fail);
  child.on("exit", (code, signal) => {
    if (signal === null) process.exit(code);
    process.exitCode = COULD_NOT_RUN;
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  });
}

try {
  launch();
} catch (error) {
  fail(error as Error);
}
