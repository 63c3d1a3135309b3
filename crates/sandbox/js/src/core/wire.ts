// Messages to the parent, and its answers to requests.
import type { Incoming, Outgoing } from "../host";
import { host } from "../link";
import { bare, indexOf, parse, slice, stringify } from "./intrinsics";

type FetchMessage = Extract<Outgoing, { type: "fetch" }>;
type OnReply = (reply: Incoming, body: Uint8Array) => void;

/** `JSON.stringify` writes `\udXXX` only for a lone surrogate, which the host cannot read. */
function replaceLoneSurrogates(json: string): string {
  let result = "";
  let copied = 0;
  for (let at = indexOf(json, "\\ud", 0); at >= 0; at = indexOf(json, "\\ud", at + 3)) {
    let backslashes = 1;
    while (json[at - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) continue;
    result += slice(json, copied, at) + "\ufffd";
    copied = at + 6;
  }
  return result + slice(json, copied);
}

export function encode(message: Outgoing): string {
  return replaceLoneSurrogates(stringify(bare(message)));
}

export function send(message: Outgoing, body?: Uint8Array): void {
  host.send(encode(message), body);
}

export function finish(message: Outgoing): never {
  return host.finish(encode(message));
}

let hasReportedUnsupported = false;

/** Only the first is sent, since a loop can meet the same one without end. */
export function reportUnsupported(message: string): void {
  if (!hasReportedUnsupported) send({ type: "unsupported", message: slice(message, 0, 2048) });
  hasReportedUnsupported = true;
}

const waiting = bare<Record<number, OnReply | undefined>>({});
let waitingCount = 0;
let lastId = 0;

function take(id: number): OnReply | undefined {
  const onReply = waiting[id];
  if (onReply) waitingCount--;
  waiting[id] = undefined;
  return onReply;
}

/** Returns a function that gives the request up. */
export function request(
  details: Omit<FetchMessage, "type" | "id">,
  body: Uint8Array | undefined,
  onReply: OnReply,
): () => void {
  const id = ++lastId;
  send({ type: "fetch", id, ...details }, body);
  waiting[id] = onReply;
  waitingCount++;
  return () => {
    if (take(id)) send({ type: "abortFetch", id });
  };
}

export function awaitsParent(): boolean {
  return waitingCount > 0;
}

export function receive(message: string, body: Uint8Array): void {
  const reply = parse(message) as Incoming;
  take(reply.id)?.(reply, body);
}
