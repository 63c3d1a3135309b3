// The loopback server that the fetch snippets talk to. It prints its port.
import { Buffer } from "node:buffer";
import { createServer } from "node:http";
import process from "node:process";
import { setTimeout } from "node:timers";
import { gzipSync } from "node:zlib";

// Each client adds other headers of its own, so only these can be compared.
const isEchoed = ([name]) => /^(x-|content-type$|authorization$|cookie$)/.test(name);

const routes = {
  echo(request, response, _, body) {
    const headers = Object.fromEntries(Object.entries(request.headers).filter(isEchoed).sort());
    response.writeHead(200, { "content-type": "application/json" });
    response.end(
      JSON.stringify({ method: request.method, url: request.url, headers, body: body.toString("latin1") }),
    );
  },
  status: (_, response, status) => response.writeHead(Number(status)).end(`status ${status}`),
  redirect: (_, response, status) => response.writeHead(Number(status), { location: "/echo" }).end(),
  binary: (_, response) =>
    response.writeHead(200, { "content-type": "image/png" }).end(Buffer.from([0, 1, 127, 128, 255])),
  gzip: (_, response) =>
    response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("héllo ".repeat(20))),
  slow: (_, response) => setTimeout(() => response.end("late"), 2000),
  cookies: (_, response) =>
    response.writeHead(200, { "set-cookie": ["a=1", "b=2"], "x-many": ["1", "2"] }).end(),
  hangup: (request) => request.socket.destroy(),
};

const server = createServer(async (request, response) => {
  const [, name, argument] = request.url.split(/[/?]/);
  const body = Buffer.concat(await request.toArray());
  if (Object.hasOwn(routes, name)) routes[name](request, response, argument, body);
  else response.writeHead(404).end();
});
server.listen(0, "127.0.0.1", () => process.stdout.write(`${server.address().port}\n`));
