// `fetch`. The parent sends the request, follows redirects and decompresses.
import type { Incoming } from "../host";
import { load } from "../link";
import { percentDecode } from "../web/percent";
import { decodeUtf8 } from "../web/utf8";
import { notSupported, withCode } from "../web/webidl";
import { withoutFragment } from "./absolute-url";
import { takeBody } from "./body";
import { frozenHeaders } from "./headers";
import { Request, type RequestInit, givenSignalOf } from "./request";
import { BODILESS_STATUSES, type Response, createResponse } from "./response";

type Failure = Extract<Incoming, { type: "fetchFailed" }>;

function toError({ reason, message, code }: Failure): Error {
  if (reason === "timeout") return new DOMException(message, "TimeoutError");
  if (reason === "refused") return new TypeError(message);
  return new TypeError("fetch failed", {
    cause: code ? withCode(new Error(message), code) : new Error(message),
  });
}

function readDataUrl(url: string): Response {
  try {
    const [, type, base64, data] = /^data:([^,]*?)(; *base64)?,(.*)/i.exec(url) ?? [];
    if (data === undefined) throw new Error("The data URL has no comma");
    const bytes = base64 ? Uint8Array.fromBase64(decodeUtf8(percentDecode(data))) : percentDecode(data);
    const headers = frozenHeaders([["content-type", type || "text/plain;charset=US-ASCII"]]);
    return createResponse({ type: "basic", statusText: "OK", headers, url }, bytes);
  } catch (cause) {
    throw new TypeError("fetch failed", { cause });
  }
}

function exchange(request: Request, url: string): Promise<[Incoming, Uint8Array]> {
  const { method, redirect } = request;
  const signal = givenSignalOf(request);
  return new Promise((resolve, reject) => {
    const giveUp = load("core").wire.request(
      { method, url, headers: [...request.headers], redirect },
      takeBody(request),
      (reply, body) => {
        stopWatching?.();
        resolve([reply, body]);
      },
    );
    const stopWatching =
      signal &&
      load("events").whenAborted(signal, () => {
        giveUp();
        reject(signal.reason as Error);
      });
  });
}

export async function fetch(input: unknown, init?: RequestInit): Promise<Response> {
  const request = new Request(input, init);
  if (Reflect.get(request, "integrity")) throw notSupported('The "integrity" option');
  givenSignalOf(request)?.throwIfAborted();
  const url = withoutFragment(request.url);
  if (url.startsWith("data:")) return readDataUrl(url);

  // Taken now, while the caller is still on the stack, so that a failure points at its line.
  const { stack } = new Error();
  const [reply, body] = await exchange(request, url);
  if (reply.type === "fetchFailed")
    throw Object.defineProperty(toError(reply), "stack", {
      value: stack,
      writable: true,
      configurable: true,
    });
  const { status, statusText, redirected } = reply;
  const hasBody = request.method !== "HEAD" && !BODILESS_STATUSES.includes(status);
  const headers = frozenHeaders(reply.headers);
  return createResponse(
    { type: "basic", status, statusText, headers, url: withoutFragment(reply.url), redirected },
    hasBody ? body : undefined,
  );
}
