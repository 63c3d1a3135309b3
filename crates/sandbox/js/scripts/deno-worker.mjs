// Writes the worker for Deno as one file, with the source of each bundle that a tool can need inside it.
import { join } from "node:path";
import { build } from "esbuild";

/** V8 has its own `Intl`, and test scripts always run on QuickJS. */
const NOT_FOR_DENO = ["chai", "intl", "script"];

export default async function writeDenoWorker(options, entryPoints, outFolder) {
  const bundles = {};
  for (const [name, file] of Object.entries({ ...entryPoints, v8: "src/deno/v8.ts" })) {
    if (NOT_FOR_DENO.includes(name)) continue;
    const { outputFiles } = await build({ ...options, entryPoints: [file], format: "cjs", write: false });
    // An expression, so that it adds no name to the tool's globals.
    bundles[name] = `((module) => {"use strict";${outputFiles[0].text};return module.exports.default})({})`;
  }
  await build({
    ...options,
    entryPoints: ["src/deno/main.ts"],
    outfile: join(outFolder, "deno-worker.mjs"),
    define: { BUNDLES: JSON.stringify(bundles) },
  });
}
