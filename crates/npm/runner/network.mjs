// Leads `fetch` and Node's HTTP clients to the guard. This is for convenience: a package that goes round it reaches nothing.

import { job, receive, send } from "./channel.mjs";

const GUARD_HEADER = "x-toolvouch-guard";
const MOST_REDIRECTS = 20;
const nativeFetch = fetch;
const authorization = job.proxy.credentials && `Basic ${btoa(job.proxy.credentials)}`;

export function routeRequests() {
  globalThis.fetch = guardedFetch;
  // Loading `node:http` to change its agents would double the time of a small package. Each agent sets this
  // property as it is made, so a setter finds them all, and costs nothing until then.
  Object.defineProperty(Object.prototype, "maxTotalSockets", {
    configurable: true,
    set(value) {
      Object.defineProperty(this, "maxTotalSockets", { value, writable: true, enumerable: true, configurable: true });
      if (typeof this.addRequest === "function") routeAgent(this);
    },
  });
}

/** @param {RequestInfo | URL} input @param {RequestInit} [init] */
async function guardedFetch(input, init) {
  const request = new Request(input, init);
  if (!/^https?:/.test(request.url)) return nativeFetch(request);
  if (job.call?.isMocked) return mockedFetch(request);
  const response = await (authorization ? relay(request, authorization) : nativeFetch(request));
  const refusal = response.headers.get(GUARD_HEADER);
  if (refusal) throw new TypeError(`fetch failed: ${refusal}`);
  // The guard sees all other statuses for itself.
  if (!authorization && response.url.startsWith("https:")) {
    send("request", { method: request.method, url: response.url, status: response.status });
  }
  return response;
}

/** @param {Request} request */
async function mockedFetch({ method, url, signal }) {
  send("mocked", { method, url });
  /** @type {Mocked} */
  const { refused, error, status, headers, body, delayMs } = JSON.parse(receive());
  if (refused) throw new TypeError(`fetch failed: ${refused}`);
  await new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason));
    setTimeout(resolve, delayMs);
  });
  if (error === "timeout") throw new DOMException("The operation was aborted due to timeout", "TimeoutError");
  if (error) throw new TypeError("fetch failed", { cause: new Error("read ECONNRESET") });
  const response = new Response([204, 205, 304].includes(status) ? null : body, { status, headers });
  return Object.defineProperty(response, "url", { value: url });
}

/**
 * Without a namespace, Deno lets `fetch` name only the guard's port, so the real URL travels as the path.
 * @param {Request} request @param {string} authorization
 */
async function relay(request, authorization) {
  let [url, method, body] = [new URL(request.url), request.method, request.body && (await request.arrayBuffer())];
  const headers = new Headers(request.headers);
  headers.set("proxy-authorization", authorization);
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const options = { method, headers, body, signal: request.signal };
    const response = await nativeFetch(`http://127.0.0.1:${job.proxy.port}/${url}`, { ...options, redirect: "manual" });
    const location = [301, 302, 303, 307, 308].includes(response.status) && response.headers.get("location");
    if (!location || request.redirect === "manual") {
      return Object.defineProperties(response, { url: { value: url.href }, redirected: { value: redirects > 0 } });
    }
    await response.body?.cancel();
    if (request.redirect === "error") break;
    const next = new URL(location, url);
    if (next.origin !== url.origin) for (const name of ["authorization", "cookie"]) headers.delete(name);
    if (response.status === 303 ? method !== "HEAD" : response.status < 303 && method === "POST") {
      [method, body] = ["GET", null];
      for (const name of ["content-type", "content-length"]) headers.delete(name);
    }
    url = next;
  }
  throw new TypeError("fetch failed: unexpected redirect");
}

/** @param {import("node:net").TcpNetConnectOpts} target */
const isGuard = ({ host, port }) => host === "127.0.0.1" && Number(port) === job.proxy.port;

/** @param {NodeAgent} agent */
function routeAgent(agent) {
  const addRequest = agent.addRequest;
  agent.addRequest = (request, target, ...rest) => {
    if (!isGuard(target)) {
      request.prependOnceListener("response", ({ statusCode, headers }) => {
        // An agent that opens its own tunnel passes the guard's refusal on as if it were the server's.
        if (headers[GUARD_HEADER]) return;
        const url = `${request.protocol}//${authority(target)}${request.path}`;
        send("request", { method: request.method, url, status: statusCode ?? 0 });
      });
    }
    addRequest.call(agent, request, target, ...rest);
  };
  agent.createConnection = (target, done) => {
    connect(target, agent.protocol === "https:").then((socket) => done(null, socket), done);
  };
}

/** @param {import("node:net").TcpNetConnectOpts} target */
const authority = ({ host = "localhost", port }) => (host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`);

/** @param {import("node:net").TcpNetConnectOpts} target @param {boolean} isSecure */
async function connect(target, isSecure) {
  const socket = process.getBuiltinModule("node:net").connect(job.proxy.port, "127.0.0.1");
  if (isGuard(target)) return socket;
  const credentials = authorization ? `proxy-authorization: ${authorization}\r\n` : "";
  socket.write(`CONNECT ${authority(target)} HTTP/1.1\r\nhost: ${authority(target)}\r\n${credentials}\r\n`);
  /** @type {string} */
  const head = await new Promise((resolve, reject) => {
    let text = "";
    socket.once("error", reject).on("data", function onData(bytes) {
      text += bytes;
      if (!text.includes("\r\n\r\n")) return;
      socket.off("data", onData);
      resolve(text);
    });
  });
  if (!head.startsWith("HTTP/1.1 200")) {
    socket.destroy();
    throw new Error(head.match(`${GUARD_HEADER}: (.*)`)?.[1] ?? "The guard opened no connection");
  }
  return isSecure ? process.getBuiltinModule("node:tls").connect({ ...target, socket }) : socket;
}
