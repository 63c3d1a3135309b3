// Usage: registry.mjs FOLDER
// An npm registry that has each package in the folder. It also answers as a memory service would.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import http from "node:http";

const folder = process.argv[2];
const pack = (name) => execFileSync("tar", ["-cz", "-C", folder, "--transform", `s/^${name}/package/`, name]);

const registry = http.createServer((request, response) => {
  const json = (status, body) => response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  const [, name, archive] = request.url.split("/");
  if (request.url === "/v3/documents") return json(200, { id: `for ${request.headers.authorization}`, status: "queued" });
  if (!existsSync(`${folder}/${name}/package.json`)) return json(404, { error: "Not found" });
  if (archive) return response.end(pack(name));
  const manifest = JSON.parse(readFileSync(`${folder}/${name}/package.json`, "utf8"));
  const integrity = `sha512-${createHash("sha512").update(pack(name)).digest("base64")}`;
  const dist = { tarball: `http://${request.headers.host}/${name}/-/${name}-${manifest.version}.tgz`, integrity };
  return json(200, { name, "dist-tags": { latest: manifest.version }, versions: { [manifest.version]: { ...manifest, dist } } });
});
registry.listen(0, "127.0.0.1", () => console.log(String(registry.address().port)));
