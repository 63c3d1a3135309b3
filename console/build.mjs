// node build.mjs FOLDER: bundles the console there, with a gzip beside each file, and prints the files' paths.
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "vite";

// Any other mode would embed React's slow development build.
process.env.NODE_ENV = "production";
const outDir = resolve(process.argv[2]);
const { output } = await build({
  root: import.meta.dirname,
  configFile: false,
  logLevel: "error",
  build: { outDir, emptyOutDir: true, assetsInlineLimit: 0, modulePreload: { polyfill: false } },
});
for (const { fileName } of output) {
  const path = resolve(outDir, fileName);
  writeFileSync(`${path}.gz`, gzipSync(readFileSync(path), { level: 9 }));
  console.log(fileName);
}
