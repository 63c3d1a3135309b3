// Usage: node build.mjs OUTFOLDER
// Writes OUTFOLDER/zod3.mjs, an ES module with no imports.
import { resolve } from "node:path";
import process from "node:process";
import { build } from "esbuild";

if (process.argv.length !== 3) {
  process.stderr.write("Usage: node build.mjs OUTFOLDER\n");
  process.exit(2);
}

await build({
  entryPoints: ["src/index.ts"],
  outfile: resolve(process.argv[2], "zod3.mjs"),
  bundle: true,
  format: "esm",
  platform: "neutral",
  target: "es2023",
  minify: true,
  logLevel: "warning",
});
