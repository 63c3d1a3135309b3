import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startRegistry } from "./registry.mjs";
import { Folder, ROOT } from "./stage.mjs";

test("the action installs the prebuilt package of its own version", async () => {
  const folder = new Folder();
  const [, script] = readFileSync(join(ROOT, "action.yml"), "utf8").match(/run: \|\n((?: {8}.*\n)+)/);
  const runner = { GITHUB_ACTION_PATH: ROOT, RUNNER_TEMP: folder.path, GITHUB_PATH: folder.at("path") };
  const env = { ...runner, ...(await startRegistry(folder.at("npm-cache"))) };
  await folder.run(["bash", "-eo", "pipefail", "-c", script], 0, [], { env });
  await folder.run(["bash", "-c", '"$(cat path)/toolvouch" --version'], 0, ["toolvouch "]);
});
