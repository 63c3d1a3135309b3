import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { ROOT } from "./support/server.mjs";

const NOT_IN_THE_CONSOLE = {
  "for monitoring systems": ["GET /health", "GET /info", "GET /metrics"],
  "for programs that run tools elsewhere": [
    "POST /api/tools",
    "POST /api/tools/report-health",
    "POST /execute-tool",
    "POST /load-and-describe",
    "POST /list-exports",
  ],
  "the workbench cancels through its session": ["DELETE /api/calls/{id}"],
  "Compare shows a version": ["GET /api/connectors/{name}/versions/{version}"],
  "each tool has Recheck now": ["POST /api/connectors/{name}/recheck"],
};

test("the console uses every route of the API, apart from a short list", () => {
  const { paths } = JSON.parse(readFileSync(join(ROOT, "schema/openapi.json"), "utf8"));
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  // This file names routes without calling them.
  const files = globSync(join(ROOT, "console/src/**/*.{ts,tsx}")).filter((file) => !file.endsWith("topics.ts"));
  const source = files.map((file) => readFileSync(file, "utf8")).join();
  const unused = routes.filter((route) => !source.includes(`"${route}"`));
  expect(unused.toSorted()).toEqual(Object.values(NOT_IN_THE_CONSOLE).flat().toSorted());
});
