// What Deno starts. It is JavaScript with checked types, since Deno could keep no compiled TypeScript in its confinement.

import { explain, job, send } from "./channel.mjs";
import { execute } from "./execute.mjs";
import { stopLingering } from "./linger.mjs";
import { routeRequests } from "./network.mjs";

function captureConsole() {
  let room = job.consoleEntries + 1;
  for (const level of /** @type {const} */ (["log", "info", "warn", "error", "debug"])) {
    console[level] = (...values) => {
      if (room-- <= 0) return;
      // Node's formatter takes longer to load than a small package does.
      const isPlain = values.every((value) => typeof value === "string" && !value.includes("%"));
      const message = isPlain ? values.join(" ") : process.getBuiltinModule("node:util").format(...values);
      send("console", { level, message: message.slice(0, job.consoleBytes + 1) });
    };
  }
}

// Set here, and not on the process, where `LD_PRELOAD` or `DENO_V8_FLAGS` would undo the confinement.
for (const name of Object.keys(Deno.env.toObject())) if (!name.endsWith("_PROXY")) Deno.env.delete(name);
// Libraries look for their settings there as they are imported, and some crash if it is unset.
Deno.env.set("HOME", "/nonexistent");
for (const [name, value] of job.env) Deno.env.set(name, value);
captureConsole();
routeRequests();

/** @param {Event} event @param {unknown} thrown */
function onUncaught(event, thrown) {
  event.preventDefault();
  send("uncaught", explain(thrown));
}
addEventListener("error", (event) => onUncaught(event, event.error));
addEventListener("unhandledrejection", (event) => onUncaught(event, event.reason));
addEventListener("beforeunload", (event) => {
  if (stopLingering()) event.preventDefault();
  else send("stalled");
});

send("stage", "import");
const work = job.call ? execute(job.call) : import("./describe.mjs").then(({ describe }) => describe());
work.catch((thrown) => send("failed", explain(thrown)));
