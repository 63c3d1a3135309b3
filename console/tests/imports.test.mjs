import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "@playwright/test";
import ts from "typescript";

const SOURCE = join(import.meta.dirname, "../src");
const OPTIONS = { moduleResolution: ts.ModuleResolutionKind.Bundler, jsx: ts.JsxEmit.ReactJSX };

/** Includes type-only and dynamic imports. */
function importsOf(file) {
  const { importedFiles } = ts.preProcessFile(readFileSync(file, "utf8"));
  return importedFiles
    .filter(({ fileName }) => fileName.startsWith("."))
    .flatMap(({ fileName }) => ts.resolveModuleName(fileName, file, OPTIONS, ts.sys).resolvedModule ?? [])
    .map(({ resolvedFileName }) => resolvedFileName);
}

test("the source files have no import cycles", () => {
  const visited = new Set();
  const cycles = [];
  function visit(file, importers) {
    const path = [...importers, file];
    if (importers.includes(file)) {
      const cycle = path.slice(importers.indexOf(file)).map((file) => relative(SOURCE, file));
      cycles.push(cycle.join(" → "));
    } else if (!visited.has(file)) {
      visited.add(file);
      for (const imported of importsOf(file)) visit(imported, path);
    }
  }
  visit(join(SOURCE, "main.tsx"), []);
  expect(cycles).toEqual([]);
  const files = ts.sys.readDirectory(SOURCE, [".ts", ".tsx"]);
  expect([...visited].sort(), "every file is imported").toEqual(files.sort());
});
