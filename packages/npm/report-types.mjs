// Writes src/schemas.ts: the types of a run's JSON report, from the OpenAPI document.
import { readFileSync, writeFileSync } from "node:fs";
import openapiTS, { astToString } from "openapi-typescript";

const document = JSON.parse(readFileSync(new URL("../../schema/openapi.json", import.meta.url), "utf8"));
const all = document.components.schemas;
const needed = new Set(["RunReport"]);
for (const name of needed) {
  for (const [, other] of JSON.stringify(all[name]).matchAll(/"#\/components\/schemas\/(\w+)"/g)) needed.add(other);
}
const schemas = Object.fromEntries([...needed].map((name) => [name, all[name]]));
const { openapi, info } = document;
const types = await openapiTS({ openapi, info, components: { schemas } }, { defaultNonNullable: false });
writeFileSync(new URL("src/schemas.ts", import.meta.url), astToString(types));
