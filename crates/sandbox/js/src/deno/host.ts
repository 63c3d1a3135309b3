// `Host` on Deno: what src/worker/host.rs is for QuickJS.
import type { Host, Thrown } from "../host";
import { Tag, writeFrame } from "./channel";
import { exitOutOfMemory } from "./memory";
import { natives } from "./natives";
import { launch, platform } from "./platform";
import { evaluate } from "./realm";

type DenoHost = Omit<Host, "timeZone">;

/** The source of each bundle, as an expression. The build fills it in. */
declare const BUNDLES: Record<string, string>;

const loaded = new Map<string, unknown>();
const encoder = new platform.TextEncoder();
let jobStarted = platform.performance.now();

export function restartClock(): void {
  jobStarted = platform.performance.now();
}

function load(name: string): unknown {
  if (!loaded.has(name)) {
    const source = BUNDLES[name];
    if (source === undefined) throw new Error(`There is no bundle named ${name}`);
    const bundle = evaluate(source, `toolvouch:${name}`) as (host: DenoHost) => unknown;
    loaded.set(name, bundle(host));
  }
  return loaded.get(name);
}

function send(message: string, body?: Uint8Array): void {
  const text = encoder.encode(message);
  if (text.length <= launch.message_bytes && (body?.byteLength ?? 0) <= launch.body_bytes) {
    writeFrame(Tag.message, text, body);
    return;
  }
  // Every message starts with its type, and then its id if it has one.
  const envelope = /^\{"type":"\w+"(,"id":\d+)?/.exec(message)?.[0] ?? "{";
  writeFrame(Tag.oversized, encoder.encode(`${envelope}}`));
}

/** The parent maps the positions in the stack to the user's source. */
export function finishWithError({ name, message, stack }: Thrown): never {
  if (name === "RangeError" && message === "Array buffer allocation failed") exitOutOfMemory();
  writeFrame(Tag.threw, encoder.encode(JSON.stringify({ type: name, message, stack })));
  return platform.Deno.exit(0);
}

function finish(message: string): never {
  if (message.startsWith('{"type":"threw"')) finishWithError((JSON.parse(message) as { error: Thrown }).error);
  send(message);
  return platform.Deno.exit(0);
}

export const host: DenoHost = {
  ...natives,
  load,
  send,
  finish,
  now: () => platform.performance.now() - jobStarted,
};
