import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startRegistry } from "./registry.mjs";
import { ECHO, Folder, MODULES, ROOT, SERVER, tryCommands, tryInspect, WRONG } from "./stage.mjs";

const folder = new Folder();
const LAUNCHER = ["node", "node_modules/toolvouch/lib/launcher.js"];
const VITEST = ["node", join(MODULES, "vitest/vitest.mjs")];

Object.assign(folder.env, await startRegistry(folder.at("npm-cache")));
folder.write("package.json", { private: true, type: "module" });
await folder.run(["npm", "install", "--save-dev", "--ignore-scripts", "toolvouch"], 0);

test("npx runs each command, with its input and its exit code", () => tryCommands(folder, ["npx", "toolvouch"]));

test("the launcher passes a signal on to inspect", () => tryInspect(folder, LAUNCHER));

test("the package has the schema and the types, and no install script", () => {
  const read = (...path) => readFileSync(join(...path), "utf8");
  const installed = folder.at("node_modules/toolvouch");
  assert.equal(read(installed, "schema.json"), read(ROOT, "schema/toolvouch.schema.json"));
  assert.equal(read(installed, "types/script.d.ts"), read(ROOT, "types/script.d.ts"));
  const { scripts, optionalDependencies } = JSON.parse(read(installed, "package.json"));
  assert.deepEqual([scripts, Object.keys(optionalDependencies).length], [undefined, 5]);
});

test("check() is typed, gives the report, and rejects an invalid suite", async () => {
  folder.writeSuite({ calls: [ECHO, WRONG] });
  folder.write("invalid.yaml", "connectorz: {}");
  folder.write(
    "use.mts",
    `import { check, type RunReport } from "toolvouch";
    const report: RunReport = await check();
    console.log(report.verdict, report.connectors[0].firstFailedStep, (await check({ filter: "echoes" })).verdict);
    console.log((await check({ command: ["node", ${JSON.stringify(SERVER)}] })).verdict);
    // @ts-expect-error: there is no such verdict
    if (report.verdict === "fine") throw new Error();
    await check({ suite: "invalid.yaml" }).catch((error) => console.log("rejected", error.message));`,
  );
  await folder.run(["node", join(MODULES, "typescript/bin/tsc"), "--strict", "--module", "nodenext", "use.mts"], 0);
  await folder.run(["node", "use.mjs"], 0, ["failed fixture_call passed", "reachable_only", "rejected", "connectorz"]);
});

test("Vitest gets one test for each fixture", async () => {
  symlinkSync(join(MODULES, "vitest"), folder.at("node_modules/vitest"), "junction");
  folder.write(
    "tools.test.js",
    `import { describeSuite } from "toolvouch/vitest";
    describeSuite({ suite: "toolvouch.yaml", flags: ["--trace", "trace.jsonl"] });`,
  );
  const vitest = (words, ...expected) => folder.run([...VITEST, ...words], ...expected);
  folder.writeSuite({ calls: [ECHO, WRONG, { ...ECHO, skip: "Later" }] });
  await vitest(["list", "--no-staticParse"], 0, ["shop: echoes", "shop: adds", "shop: echoes #2"]);
  assert.ok(!existsSync(folder.at("trace.jsonl")), "listing ran the suite");
  await vitest(["run"], 1, ["1 failed | 1 passed | 1 skipped", "four", "Fix: "]);
  await vitest(["run", "-t", "echoes"], 0, ["1 passed | 2 skipped"]);
  assert.doesNotMatch(readFileSync(folder.at("trace.jsonl"), "utf8"), /"name":"get-sum","arguments"/);

  folder.writeSuite({ calls: [ECHO], cleanup: [WRONG] });
  await vitest(["run"], 1, ["1 passed", "four"]);
  folder.writeSuite({ calls: [ECHO] }, { env: { KEY: "${UNSET_KEY}" } });
  await vitest(["run"], 1, ["1 failed", "could not run", "UNSET_KEY"]);
  folder.write("toolvouch.yaml", "connectorz: {}");
  await vitest(["run"], 1, ["connectorz"]);
});

test("without the binary's package, the launcher says how to get it", async () => {
  rmSync(folder.at("node_modules/@toolvouch"), { recursive: true });
  await folder.run([...LAUNCHER, "check"], 3, ["is not installed", "--omit=optional"]);
});
