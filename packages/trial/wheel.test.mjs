import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { DIST, ECHO, filesIn, Folder, tryCommands, tryInspect, WINDOWS, WRONG } from "./stage.mjs";

/** One that has pip and pytest. The new environment borrows them, so nothing is downloaded. */
const PYTHON = process.env.TOOLVOUCH_PYTHON ?? "python";
const SITE_PACKAGES = ["-c", "import sysconfig; print(sysconfig.get_path('purelib'))"];

const folder = new Folder();
const script = (name) => folder.at(".venv", WINDOWS ? "Scripts" : "bin", name);
const pytest = (words, ...expected) => folder.run([script("python"), "-m", "pytest", ...words], ...expected);

await folder.run([PYTHON, "-m", "venv", "--without-pip", ".venv"], 0);
const [theirs, ours] = await Promise.all([PYTHON, script("python")].map((one) => folder.run([one, ...SITE_PACKAGES], 0)));
writeFileSync(join(ours.trim(), "borrowed.pth"), theirs);
await folder.run([script("python"), "-m", "pip", "install", "--no-index", ...filesIn(DIST, ".whl")], 0);
// The borrowed folder has other plugins, which take seconds to load.
folder.env.PYTEST_ADDOPTS = "-p no:schemathesis -p no:hypothesispytest -p no:anyio";

test("the wheel's script runs each command", () => tryCommands(folder, [script("toolvouch")]));

test("the wheel's script opens inspect", () => tryInspect(folder, [script("toolvouch")]));

test("python -m runs the binary", () => folder.run([script("python"), "-m", "toolvouch", "explain", "nothing"], 2));

test("pytest gets one test for each fixture", async () => {
  const traced = ["--toolvouch", "--toolvouch-flags=--trace trace.jsonl"];
  folder.writeSuite({ calls: [ECHO, WRONG, { ...ECHO, skip: "Later" }] });
  await pytest([], 5, ["no tests ran"]);
  await pytest([...traced, "--collect-only", "-q"], 0, ["toolvouch.yaml::shop: echoes #2", "3 tests"]);
  assert.ok(!existsSync(folder.at("trace.jsonl")), "collecting ran the suite");
  await pytest(["--toolvouch"], 1, ["1 failed, 1 passed, 1 skipped", "four", "Fix: "]);
  await pytest([...traced, "-k", "echoes"], 0, ["1 passed, 1 skipped, 1 deselected"]);
  assert.doesNotMatch(readFileSync(folder.at("trace.jsonl"), "utf8"), /"name":"get-sum","arguments"/);
});

test("pytest fails whenever toolvouch does", async () => {
  folder.writeSuite({ calls: [ECHO], cleanup: [WRONG] });
  await pytest(["--toolvouch"], 1, ["1 passed, 1 error", "four"]);
  folder.writeSuite({ calls: [ECHO] }, { env: { KEY: "${UNSET_KEY}" } });
  await pytest(["--toolvouch"], 1, ["1 failed", "could not run", "UNSET_KEY"]);
  folder.write("toolvouch.yaml", "connectorz: {}");
  await pytest(["--toolvouch"], 2, ["connectorz"]);
});

test("pytest finds the suite outside testpaths, and says when there is none", async () => {
  mkdirSync(folder.at("tests"));
  folder.write("tests/test_own.py", "def test_own(): assert 1 + 1 == 2");
  folder.write("pytest.ini", "[pytest]\ntestpaths = tests");
  folder.writeSuite({ calls: [ECHO] });
  await pytest(["--toolvouch"], 0, ["2 passed"]);
  rmSync(folder.at("toolvouch.yaml"));
  await pytest(["--toolvouch"], 4, ["found no toolvouch.yaml"]);
});
