// A tool that must give the same result and console entries in Node and in the sandbox.
// `params.base` is the address of server.mjs.

const hex = (bytes) => Buffer.from(bytes).toString("hex");
const utf8 = (text) => new TextEncoder().encode(text);
const bytes = (...values) => Uint8Array.from(values);
const range = (length, make = (index) => index) => Array.from({ length }, (_, index) => make(index));
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const tap = (value, change) => (change(value), value);
const echo = async (base, init) => (await fetch(`${base}/echo`, init)).json();
const post = (base, body) => echo(base, { method: "POST", body });
const hmacKey = (hash, usages = ["sign", "verify"]) =>
  crypto.subtle.importKey("raw", utf8("key"), { name: "HMAC", hash }, false, usages);
const sampleForm = () =>
  tap(new FormData(), (form) => {
    form.append("a", "1\n2");
    form.append("f", new Blob([bytes(0, 255)]), 'x".bin');
  });
// Stack frames differ by engine.
const frameless = (error) => tap(error, () => (error.stack = ""));

class Point {
  x = 1;
  y = 2;
}

const urls = {
  "url: parts": () => {
    const url = new URL("https://u:p@Example.com:8443/a/b?x=1#h");
    return [url.origin, url.username, url.password, url.host, url.port, url.pathname, url.search, url.hash];
  },
  "url: relative": () => new URL("../c?d", "https://example.com/a/b/").href,
  "url: default port": () => new URL("http://example.com:80").href,
  "url: international": () => new URL("https://bücher.example/é ü?q=é ü").href,
  "url: invalid": () => new URL("nowhere"),
  "url: canParse and parse": () => [
    URL.canParse("/a"),
    URL.canParse("/a", "http://a.example"),
    URL.parse("::"),
  ],
  "url: setters": () =>
    Object.assign(new URL("http://a.example"), { protocol: "https", port: 81, pathname: "x y", hash: "z" }),
  "url: invalid port": () => Object.assign(new URL("http://a.example:81"), { port: "x" }).port,
  "url: live parameters": () =>
    tap(new URL("http://a.example?a=1"), (url) => url.searchParams.append("b", "c d")).href,
  "url: search resets parameters": () =>
    tap(new URL("http://a.example?a=1"), (url) => {
      url.searchParams.set("c", 3);
      url.search = "b=2";
    }).searchParams.toString(),
  "url: last parameter deleted": () =>
    tap(new URL("http://a.example?a=1"), (url) => url.searchParams.delete("a")).href,
  "params: encoding": () =>
    String(new URLSearchParams({ q: "a b&c=é~*!'()", n: 1, u: undefined, s: "\ud800" })),
  "params: decoding": () => [...new URLSearchParams("?a=1+2&&b=%zz%C3%A9&c&=d=e&f=%ff")],
  "params: set and sort": () =>
    String(
      tap(new URLSearchParams("b=1&a=2&b=3&a=1"), (query) => {
        query.set("b", "9");
        query.sort();
      }),
    ),
  "params: lookups": () => {
    const query = new URLSearchParams([
      ["a", 1],
      ["a", 2],
    ]);
    return [query.getAll("a"), query.get("b"), query.has("a", "3"), query.size];
  },
  "params: bad pair": () => new URLSearchParams([["a"]]),
};

const encodings = {
  "text: encode": () => [...utf8("aé€😀\ud800")],
  "text: encodeInto": () => new TextEncoder().encodeInto("a😀é", new Uint8Array(6)),
  "text: malformed": () => new TextDecoder().decode(bytes(97, 255, 0xe2, 0x82)),
  "text: fatal": () => new TextDecoder("utf-8", { fatal: true }).decode(bytes(255)),
  "text: byte order mark": () =>
    [false, true].map((ignoreBOM) => new TextDecoder("utf8", { ignoreBOM }).decode(utf8("\ufeffa")).length),
  "text: streaming": () => {
    const decoder = new TextDecoder();
    return [...utf8("é😀")].map((byte) => decoder.decode(bytes(byte), { stream: true }));
  },
  "text: utf-16": () => new TextDecoder("utf-16le").decode(bytes(0x3d, 0xd8, 0, 0xde)),
  "text: latin1": () => [new TextDecoder("latin1").encoding, new TextDecoder("latin1").decode(bytes(0xe9))],
  "text: unknown label": () => new TextDecoder("nope"),
  "base64: both ways": () => [btoa("hé"), atob(" aO k ")],
  "base64: wide character": () => btoa("€"),
  "base64: malformed": () => atob("a"),
  "blob: parts": async () => {
    const blob = new Blob(["é", bytes(33), new Blob(["x"])], { type: "Text/Plain" });
    return [blob.size, blob.type, await blob.text(), await blob.slice(-2).text()];
  },
  "blob: file": () => {
    const file = new File(["a"], "a.txt", { lastModified: 5 });
    return [file.name, file.lastModified, file instanceof Blob, String(file)];
  },
  "form: entries": () =>
    [...tap(sampleForm(), (form) => form.set("a", 3))].map(([name, value]) => [name, value.name ?? value]),
  "form: round trip": async () => {
    const form = await new Response(sampleForm()).formData();
    return [form.get("a"), form.get("f").name, hex(await form.get("f").arrayBuffer())];
  },
};

const buffers = {
  "buffer: to each encoding": () =>
    ["utf8", "hex", "base64", "base64url", "latin1", "ascii", "utf16le"].map((name) =>
      Buffer.from("hé?>~~ÿ").toString(name),
    ),
  "buffer: from each encoding": () => ["latin1", "ascii", "ucs2"].map((name) => hex(Buffer.from("é€", name))),
  "buffer: loose base64": () =>
    ["aGk", "a G\nk=", "-_8", "aGk=aGk=", "a"].map((text) => hex(Buffer.from(text, "base64"))),
  "buffer: loose hex": () => ["abc", "abzz12"].map((text) => hex(Buffer.from(text, "hex"))),
  "buffer: unknown encoding": () => Buffer.from("a", "nope"),
  "buffer: from a number": () => Buffer.from(1),
  "buffer: JSON": () => Buffer.from(JSON.parse(JSON.stringify(Buffer.from([1, 257, -1])))),
  "buffer: alloc and fill": () => [hex(Buffer.alloc(5, "ab")), hex(Buffer.alloc(4).fill(7, 1, 3))],
  "buffer: concat": () => hex(Buffer.concat([Buffer.from("a"), bytes(1)], 3)),
  "buffer: byteLength": () => [Buffer.byteLength("é😀"), Buffer.byteLength("aGk=", "base64")],
  "buffer: slices share memory": () =>
    tap(Buffer.from("abc"), (buffer) => (buffer.slice(1)[0] = 65))
      .subarray(0, 2)
      .toString(),
  "buffer: identity": () => [
    Buffer.alloc(1) instanceof Uint8Array,
    Buffer.isBuffer(bytes(1)),
    Buffer.isBuffer(Buffer.alloc(1).map((byte) => byte)),
  ],
  "buffer: compare": () => [
    Buffer.compare(Buffer.from("a"), Buffer.from("ab")),
    Buffer.from("a").equals(bytes(97)),
  ],
  "buffer: search": () => {
    const buffer = Buffer.from("abcabc");
    return [buffer.indexOf("bc", 2), buffer.lastIndexOf(97), buffer.includes("x")];
  },
  "buffer: write and copy": () => {
    const buffer = Buffer.alloc(4);
    return [buffer.write("aé€"), Buffer.from("xyz").copy(buffer, 2), hex(buffer)];
  },
  "buffer: read numbers": () => {
    const buffer = Buffer.from("ff01020304050607", "hex");
    return [
      buffer.readInt8(),
      buffer.readUInt16LE(1),
      buffer.readInt32BE(),
      buffer.readIntBE(0, 3),
      String(buffer.readBigUInt64LE()),
      buffer.readFloatLE(1),
    ];
  },
  "buffer: write numbers": () =>
    hex(tap(Buffer.alloc(10), (buffer) => buffer.writeDoubleBE(1.5, buffer.writeInt16LE(-2)))),
  "buffer: number too large": () => Buffer.alloc(1).writeUInt8(256),
  "buffer: read past the end": () => Buffer.alloc(1).readUInt16BE(),
};

const cryptography = {
  "crypto: UUID": () =>
    /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()),
  "crypto: random values": () => crypto.getRandomValues(new Uint32Array(8)).some(Boolean),
  "crypto: random floats": () => crypto.getRandomValues(new Float32Array(1)),
  "crypto: too many random bytes": () => crypto.getRandomValues(new Uint8Array(65537)),
  "crypto: digests": () =>
    Promise.all(
      ["SHA-1", "sha-256", { name: "SHA-384" }, "SHA-512"].map(async (hash) =>
        hex(await crypto.subtle.digest(hash, utf8("abc"))),
      ),
    ),
  "crypto: unknown digest": () => crypto.subtle.digest("MD5", utf8("")),
  "crypto: digest of a string": () => crypto.subtle.digest("SHA-1", "abc"),
  "crypto: sign": async () => hex(await crypto.subtle.sign("HMAC", await hmacKey("SHA-256"), utf8("data"))),
  "crypto: verify": async () => {
    const key = await hmacKey("SHA-512");
    const mac = await crypto.subtle.sign("HMAC", key, utf8("a"));
    return Promise.all(["a", "b"].map((text) => crypto.subtle.verify("HMAC", key, mac, utf8(text))));
  },
  "crypto: key": async () => {
    const key = await hmacKey("SHA-1");
    return [key.type, key.algorithm.hash, key.algorithm.length, key.usages];
  },
  "crypto: wrong usage": async () => crypto.subtle.sign("HMAC", await hmacKey("SHA-1", ["verify"]), utf8("")),
};

const timing = {
  "timers: order": async () => {
    const seen = [];
    setTimeout(() => seen.push("late"), 150);
    setTimeout(() => seen.push("first"));
    setTimeout(() => seen.push("second"));
    queueMicrotask(() => seen.push("micro"));
    await sleep(160);
    return seen;
  },
  "timers: arguments": () => new Promise((resolve) => setTimeout((...args) => resolve(args), 1, "a", "b")),
  "timers: cleared": async () => {
    let ran = false;
    const run = () => (ran = true);
    clearTimeout(setTimeout(run));
    clearTimeout(Number(setTimeout(run)));
    clearImmediate(setImmediate(run));
    await sleep(5);
    return ran;
  },
  "timers: interval": () =>
    new Promise((resolve) => {
      let count = 0;
      const timer = setInterval(() => {
        if (++count === 3) resolve(tap(count, () => clearInterval(timer)));
      }, 1);
    }),
  "timers: immediate": () => new Promise((resolve) => setImmediate(resolve, "now")),
  "timers: unref": () =>
    setTimeout(() => {})
      .unref()
      .hasRef(),
  "timers: string callback": () => setTimeout("1"),
  "events: once and cancel": () => {
    const target = new EventTarget();
    target.addEventListener("a", (event) => event.preventDefault(), { once: true });
    return range(2, () => target.dispatchEvent(new Event("a", { cancelable: true })));
  },
  "abort: listeners": () => {
    const seen = [];
    const controller = new AbortController();
    controller.signal.onabort = (event) => seen.push(event.type);
    controller.abort("why");
    controller.abort();
    return [seen, controller.signal.reason];
  },
  "abort: default reason": () => {
    const { reason } = AbortSignal.abort();
    return [reason.name, reason.message, reason.code, reason instanceof DOMException];
  },
  "abort: timeout": async () => {
    const signal = AbortSignal.timeout(1);
    await sleep(20);
    signal.throwIfAborted();
  },
  "abort: any": () => {
    const controller = new AbortController();
    const signal = AbortSignal.any([controller.signal]);
    controller.abort(7);
    return signal.reason;
  },
  "abort: constructor": () => new AbortSignal(),
  "clone: built-ins": () =>
    console.log(
      structuredClone([new Date(0), /a/g, new Map([[1, new Set([2])]]), bytes(1), 1n, new Point()]),
    ),
  "clone: cycle": () => {
    const copy = structuredClone(tap({}, (object) => (object.self = object)));
    return copy.self === copy;
  },
  "clone: error": () => {
    const copy = structuredClone(new RangeError("a", { cause: 1 }));
    return [copy instanceof RangeError, copy.message, copy.cause];
  },
  "clone: function": () => structuredClone({ method() {} }),
  "clone: transfer": () =>
    tap(new ArrayBuffer(4), (buffer) => structuredClone(buffer, { transfer: [buffer] })).byteLength,
};

const logging = {
  "console: levels": () =>
    ["log", "info", "warn", "error", "debug"].forEach((level) => console[level](level, 1)),
  "console: primitives": () => console.log(-0, 1n, null, undefined, Symbol("s"), NaN, [-0, "a"]),
  "console: specifiers": () =>
    console.log("%s %d %i %f %j %O %c%% %s", "a", "4.5", 4.5, "1.5x", { a: 1 }, [1], "css"),
  "console: %s of objects": () =>
    console.log("%s %s %s", { a: { b: 1 } }, { toString: () => "own" }, 1n, "extra"),
  "console: quotes": () => console.log(["it's", `'"`, "'\"`", "a\n\t\u0001\\"]),
  "console: keys": () => console.log({ "a-b": 1, 2: 2, $c: 3, [Symbol("s")]: 4 }),
  "console: depth": () => console.log({ a: { b: { c: { d: 1 }, e: [1], f: {}, g: new Point() } } }),
  "console: wide object": () =>
    console.log(Object.fromEntries(range(8, (index) => [`key${index}`, "some text"]))),
  "console: line limit": () => range(6, (index) => console.log({ a: "x".repeat(60 + index) })).length,
  "console: numbers in a grid": () => console.log(range(120, (index) => index * 37)),
  "console: words in a grid": () => console.log({ words: range(26, (index) => "w".repeat(1 + (index % 5))) }),
  "console: list of objects": () => console.log(range(8, (id) => ({ id, tags: ["a"] }))),
  "console: holes": () => console.log(Object.assign(new Array(5), { 1: "a", extra: true })),
  "console: long text": () => console.log({ text: "a line of some length\n".repeat(5) }),
  "console: classes": () =>
    console.log(new Point(), Point, class Child extends Point {}, Object.create(null)),
  "console: functions": () =>
    console.log([
      function named() {},
      () => {},
      async function later() {},
      Object.assign(function f() {}, { a: 1 }),
    ]),
  "console: collections": () =>
    console.log(new Map([["a", { b: 1 }]]), new Set([1]), new Map(), new WeakSet()),
  "console: cycle": () => console.log(tap({ list: [] }, (object) => object.list.push(object))),
  "console: accessors": () =>
    console.log({
      get a() {
        return 1;
      },
    }),
  "Date: as text": () => [`${new Date(0)}`, new Date(0).toTimeString(), `${new Date(NaN)}`],
  "console: dates and boxes": () => console.log(new Date(0), new Date(NaN), /a/gi, Object(1), Object("a")),
  "console: binary": () => console.log(Buffer.from("hi"), bytes(1, 2), new ArrayBuffer(2), Buffer.alloc(60)),
  "console: errors": () =>
    console.log(
      Object.assign(frameless(new TypeError("a", { cause: frameless(new Error("b")) })), { code: 1 }),
    ),
  "console: URL": () => console.log(new URL("https://a.example/b?c=d")),
  "console: web classes": () => console.log(new Headers({ a: "1" }), new Blob(["a"]), new AbortController()),
  "console: groups": () => {
    console.group("outer");
    console.log("a\nb");
    console.groupEnd();
    console.count();
    console.assert(false, "no");
  },
  "console: table": () => console.table([{ a: 1, b: "x" }, { a: 22 }, 3]),
  "console: dir": () => console.dir({ a: { b: { c: { d: { e: 1 } } } } }, { depth: null }),
};

const fetching = {
  "headers: combined and sorted": () => [
    ...new Headers([
      ["B", " 1 "],
      ["a", "2"],
      ["b", "3"],
    ]),
  ],
  "headers: bad name": () => new Headers({ "a b": "1" }),
  "headers: bad value": () => new Headers({ a: "1\n2" }),
  "request: fields": async () => {
    const request = new Request("http://a.example", { method: "post", body: "x" });
    return [
      request.url,
      request.method,
      [...request.headers],
      await request.clone().text(),
      request.bodyUsed,
    ];
  },
  "request: GET with a body": () => new Request("http://a.example", { body: "x" }),
  "response: json": async () => {
    const response = Response.json({ a: 1 }, { status: 201 });
    return [response.status, [...response.headers], await response.json()];
  },
  "response: bad status": () => new Response("", { status: 99 }),
  "response: read twice": async () => {
    const response = new Response("a");
    await response.text();
    return response.text();
  },
  "fetch: query": async (base) => (await fetch(new URL("/echo?q=a b#hash", base))).json(),
  "fetch: headers": (base) =>
    echo(base, {
      headers: [
        ["X-A", "1"],
        ["x-a", "2"],
        ["Authorization", "Bearer t"],
      ],
    }),
  "fetch: text body": (base) => post(base, "é"),
  "fetch: binary body": (base) => post(base, bytes(9, 0, 255).subarray(1)),
  "fetch: form body": (base) => post(base, new URLSearchParams({ a: "b c" })),
  "fetch: multipart body": async (base) => {
    const { headers, body } = await post(base, sampleForm());
    return body.replaceAll(headers["content-type"].split("=")[1], "BOUNDARY");
  },
  "fetch: request object": async (base) =>
    (await fetch(new Request(`${base}/echo`, { method: "PUT", body: "a" }))).json(),
  "fetch: statuses": (base) =>
    Promise.all(
      [201, 204, 404, 500].map(async (status) => {
        const response = await fetch(`${base}/status/${status}`);
        return [response.ok, response.statusText, response.body === null, await response.text()];
      }),
    ),
  "fetch: HEAD": async (base) => (await fetch(`${base}/echo`, { method: "HEAD" })).text(),
  "fetch: redirects": (base) =>
    Promise.all(
      [302, 303, 307].map(async (status) => {
        const response = await fetch(`${base}/redirect/${status}`, { method: "POST", body: "a" });
        return [response.redirected, response.url.slice(base.length), await response.json()];
      }),
    ),
  "fetch: manual redirect": async (base) => {
    const response = await fetch(`${base}/redirect/301`, { redirect: "manual" });
    return [response.status, response.headers.get("location")];
  },
  "fetch: refused redirect": (base) => fetch(`${base}/redirect/301`, { redirect: "error" }),
  "fetch: binary": async (base) => {
    const blob = await (await fetch(`${base}/binary`)).blob();
    return [blob.type, hex(await blob.arrayBuffer())];
  },
  "fetch: gzip": async (base) => (await fetch(`${base}/gzip`)).text(),
  "fetch: cookies": async (base) => {
    const { headers } = await fetch(`${base}/cookies`);
    return [headers.getSetCookie(), headers.get("x-many")];
  },
  "fetch: immutable headers": async (base) => (await fetch(`${base}/echo`)).headers.set("a", "1"),
  "fetch: not JSON": async (base) => (await fetch(`${base}/gzip`)).json(),
  "fetch: timeout": (base) => fetch(`${base}/slow`, { signal: AbortSignal.timeout(20) }),
  "fetch: aborted before": (base) => fetch(`${base}/echo`, { signal: AbortSignal.abort() }),
  "fetch: hang-up": (base) =>
    fetch(`${base}/hangup`).catch((error) => [error.name, error.message, error.cause instanceof Error]),
  "fetch: relative URL": () => fetch("/echo"),
  "fetch: data URL": async () => (await fetch("data:text/plain;base64,aGk=")).text(),
};

const snippets = { ...urls, ...encodings, ...buffers, ...cryptography, ...timing, ...logging, ...fetching };

async function execute(params) {
  const outcomes = {};
  for (const [name, snippet] of Object.entries(snippets)) {
    try {
      outcomes[name] = { value: (await snippet(params.base)) ?? null };
    } catch (error) {
      outcomes[name] = { threw: error.name };
    }
  }
  return outcomes;
}
