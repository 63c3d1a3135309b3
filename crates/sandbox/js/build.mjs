// Usage: node build.mjs OUTFOLDER
// Writes each bundle as OUTFOLDER/NAME.js, an ES module with no imports, and OUTFOLDER/deno-worker.mjs.
import { mkdirSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import writeDenoWorker from "./scripts/deno-worker.mjs";
import writeIntlData from "./scripts/intl-data.mjs";

if (process.argv.length !== 3) {
  process.stderr.write("Usage: node build.mjs OUTFOLDER\n");
  process.exit(2);
}
const outFolder = resolve(process.argv[2]);
const root = fileURLToPath(new URL(".", import.meta.url));

const entryPoints = { intl: join(root, "src/intl/index.ts") };
for (const file of readdirSync(join(root, "src/bundles"))) {
  if (file.endsWith(".ts")) entryPoints[basename(file, ".ts")] = join(root, "src/bundles", file);
}

mkdirSync(outFolder, { recursive: true });
const options = {
  absWorkingDir: root,
  bundle: true,
  format: "esm",
  platform: "neutral",
  target: "es2023",
  // Names stay, since guest code sees them. `keepNames` would instead pass every private function
  // to `Object.defineProperty`, which guest code can replace.
  minifyWhitespace: true,
  logLevel: "warning",
};
await build({ ...options, entryPoints, outdir: outFolder });
await writeDenoWorker(options, entryPoints, outFolder);
await writeIntlData(outFolder);
