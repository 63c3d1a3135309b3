// Usage: add-token.mjs PORT TOKEN
// A proxy to a loopback port that signs each request in, for the conformance suite, which cannot.
import http from "node:http";

const [port, token] = process.argv.slice(2);
const proxy = http.createServer((request, response) => {
  const headers = { ...request.headers, authorization: `Bearer ${token}` };
  const onward = http.request({ host: "127.0.0.1", port, method: request.method, path: request.url, headers }, (reply) => {
    reply.pipe(response.writeHead(reply.statusCode, reply.headers));
  });
  request.pipe(onward.on("error", () => response.destroy()));
});
proxy.listen(0, "127.0.0.1", () => console.log(String(proxy.address().port)));
