// What each trial starts from: an empty folder outside the checkout, no Rust, and a real server.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { after } from "node:test";

export const WINDOWS = process.platform === "win32";
export const ROOT = join(import.meta.dirname, "../..");
export const MODULES = join(ROOT, "packages/node_modules");
export const DIST = resolve(ROOT, process.env.TOOLVOUCH_DIST ?? "target/dist");
export const SERVER = join(MODULES, "@modelcontextprotocol/server-everything/dist/index.js");

const hasRust = (folder) => ["cargo", "rustc", "cargo.exe"].some((name) => existsSync(join(folder, name)));
const folders = [dirname(process.execPath), ...process.env.PATH.split(delimiter).filter((one) => !hasRust(one))];
const inherited = Object.entries(process.env).filter(([name]) => !/^(path$|npm_|cargo|rust|github_|node_test)/i.test(name));
const ENV = { ...Object.fromEntries(inherited), PATH: folders.join(delimiter), NO_COLOR: "1" };

export const ECHO = { label: "echoes", tool: "echo", args: { message: "tea" }, expect: { contains: "tea" } };
export const WRONG = { label: "adds", tool: "get-sum", args: { a: 1, b: 2 }, expect: { contains: "four" } };

export function filesIn(folder, ending) {
  const found = readdirSync(folder).filter((name) => name.endsWith(ending));
  assert.notEqual(found.length, 0, `${folder} has no ${ending}`);
  return found.map((name) => join(folder, name));
}

export class Folder {
  path = realpathSync.native(mkdtempSync(join(tmpdir(), "toolvouch trial ")));
  env = { ...ENV, TOOLVOUCH_DATA: this.at("data"), TOOLVOUCH_CACHE: this.at("cache") };

  constructor() {
    after(() => rmSync(this.path, { recursive: true, force: true, maxRetries: 5 }));
  }

  at(...names) {
    return join(this.path, ...names);
  }

  write(name, content) {
    writeFileSync(this.at(name), typeof content === "string" ? content : JSON.stringify(content, null, 2));
  }

  writeSuite(fixtures, settings = {}) {
    this.write("toolvouch.yaml", { connectors: { shop: { command: ["node", SERVER], fixtures, ...settings } } });
  }

  start([program, ...words], env = {}) {
    // On Windows these are batch files.
    const shell = WINDOWS && ["npm", "npx"].includes(program);
    const quoted = shell ? words.map((word) => `"${word}"`) : words;
    const child = spawn(program, quoted, { cwd: this.path, env: { ...this.env, ...env }, shell });
    const started = { child, output: "", closed: once(child, "close") };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (started.output += text));
    return started;
  }

  /** Gives what it printed. */
  async run(words, code, saying = [], { input = "", env } = {}) {
    const started = this.start(words, env);
    started.child.stdin.on("error", () => {}).end(input);
    assert.equal((await started.closed)[0], code, `${words.join(" ")}\n${started.output}`);
    for (const text of saying) assert.ok(started.output.includes(text), `no "${text}" in\n${started.output}`);
    return started.output;
  }
}

export async function until(condition) {
  const deadline = Date.now() + 60_000;
  while (!condition()) {
    assert.ok(Date.now() < deadline, `timed out: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  return condition();
}

/** What every way of installing must give. `toolvouch` is the words that start it. */
export async function tryCommands(folder, toolvouch) {
  folder.writeSuite({ calls: [ECHO] });
  await folder.run([...toolvouch, "check"], 0, ["1 fixture passed"]);
  folder.writeSuite({ calls: [ECHO, WRONG] });
  await folder.run([...toolvouch, "check"], 1, ["four", "fix"]);
  await folder.run([...toolvouch, "check", join(ROOT, "examples/weather"), "--only", "weather"], 0);
  await folder.run([...toolvouch, "classify"], 0, ["transient"], { input: "503 Service Unavailable" });
  await folder.run([...toolvouch, "doctor"], 0, [folder.at("data")]);
}

/** Opens the workbench, and stops it with a signal. */
export async function tryInspect(folder, toolvouch) {
  const started = folder.start([...toolvouch, "inspect", "--no-open", "--port", "0", "--", "node", SERVER]);
  try {
    const [link] = await until(() => started.output.match(/http:\/\/127\.0\.0\.1:\d+\S*\s/));
    const page = await (await fetch(new URL("/", link.trim()))).text();
    const [, script] = page.match(/<script[^>]* src="([^"]+)"/);
    assert.equal((await fetch(new URL(script, link.trim()))).status, 200);
  } finally {
    started.child.kill();
  }
  // Windows has no signal that lets a process end by itself.
  assert.deepEqual(await started.closed, WINDOWS ? [null, "SIGTERM"] : [0, null], started.output);
}
