import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { DIST, filesIn, Folder, tryCommands, WINDOWS } from "./stage.mjs";

const [archive] = filesIn(DIST, WINDOWS ? ".zip" : ".tar.gz");

test("the checksum is the archive's", () => {
  const sum = createHash("sha256").update(readFileSync(archive)).digest("hex");
  assert.equal(readFileSync(`${archive}.sha256`, "utf8"), `${sum}  ${basename(archive)}\n`);
});

test("the archive unpacks into a prefix, and runs each command", async () => {
  const folder = new Folder();
  // The system's own reads a zip, and Git's does not.
  const tar = WINDOWS ? join(process.env.SYSTEMROOT, "System32/tar.exe") : "tar";
  await folder.run([tar, "-xf", archive, "--strip-components", "1"], 0);
  assert.ok(existsSync(folder.at("share/doc/toolvouch/THIRD-PARTY-LICENSES")));
  assert.equal(existsSync(folder.at("share/man/man1/toolvouch-check.1")), !WINDOWS);
  await tryCommands(folder, [folder.at("bin/toolvouch")]);
});
