// A registry on loopback that has only the tarballs that were built here.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, dirname, join } from "node:path";
import { DIST, filesIn } from "./stage.mjs";

/** Gives the variables that make npm use it. */
export async function startRegistry(cache) {
  const answers = new Map();
  const server = createServer((request, response) => {
    const answer = answers.get(decodeURIComponent(request.url));
    response.writeHead(answer ? 200 : 404).end(answer);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const base = `http://127.0.0.1:${server.address().port}`;
  for (const file of filesIn(join(DIST, "npm"), ".tgz")) {
    const name = basename(file);
    const manifest = JSON.parse(execFileSync("tar", ["-xzOf", name, "package/package.json"], { cwd: dirname(file) }));
    const versions = { [manifest.version]: { ...manifest, dist: { tarball: `${base}/${name}` } } };
    answers.set(`/${name}`, readFileSync(file));
    answers.set(`/${manifest.name}`, JSON.stringify({ name: manifest.name, "dist-tags": { latest: manifest.version }, versions }));
  }
  return {
    npm_config_registry: base,
    npm_config_cache: cache,
    npm_config_noproxy: "127.0.0.1",
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  };
}
