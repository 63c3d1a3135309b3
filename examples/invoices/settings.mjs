// node server.mjs [--port 4200] [--mail-url URL] [--bug NAME]
import process from "node:process";
import { parseArgs } from "node:util";

const BUGS = ["wrong-total", "crash", "skipped-row", "double-send", "endless-job", "no-delete", "leak", "any-token"];

const { values } = parseArgs({
  options: {
    port: { type: "string", default: "4200" },
    "mail-url": { type: "string" },
    bug: { type: "string", default: "none" },
  },
});
if (values.bug !== "none" && !BUGS.includes(values.bug)) {
  console.error(`Unknown bug: ${values.bug}. Use none, or one of: ${BUGS.join(", ")}`);
  process.exit(2);
}

export const bug = values.bug;
export const port = Number(values.port);
export const mailUrl = values["mail-url"];
export const customersByToken = new Map([
  [process.env.ACME_TOKEN ?? "acme-example-token", "acme"],
  [process.env.GLOBEX_TOKEN ?? "globex-example-token", "globex"],
]);
