import { spawn } from "node:child_process";
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { readLastWords, ROOT, stopProcess } from "./server.mjs";

/** The storefront example and its OAuth provider, in a copy under `parent`. */
export async function startStorefront(parent) {
  const folder = join(parent, "storefront");
  cpSync(join(ROOT, "examples/storefront"), folder, {
    recursive: true,
    filter: (path) => !path.endsWith("node_modules"),
  });
  cpSync(join(ROOT, "crates/toolvouch/tests/clients/storefront-under-test.mjs"), join(folder, "under-test.mjs"));
  symlinkSync(join(ROOT, ".tools/node/node_modules"), join(folder, "node_modules"));
  // The provider prints notices about its deerrors, and only the port may be on standard output.
  const quiet = ["--import", "data:text/javascript,console.info=console.warn=()=>{}"];
  const child = spawn(process.execPath, [...quiet, "under-test.mjs"], {
    cwd: folder,
    env: {},
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [port] = await readLastWords(child, 1);
  const control = async (settings) =>
    (await fetch(`http://127.0.0.1:${port}/settings`, { method: "POST", body: JSON.stringify(settings) })).json();
  const { shopUrl, issuer } = await control({});
  return {
    url: `${shopUrl}/mcp`,
    issuer,
    setPassword: (password) => control({ password }),
    stop: () => stopProcess(child),
  };
}
