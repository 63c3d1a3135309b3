// The frames of src/frame.rs, over standard input and output.
import { measureMemory } from "./memory";
import { platform } from "./platform";

/** The positions of the variants of `Tag`. */
export const Tag = { message: 3, ready: 4, started: 5, oversized: 7, threw: 10 } as const;

const HEADER_BYTES = 33;

export interface Frame {
  text: string;
  body: Uint8Array;
}

const { Deno } = platform;

export function writeFrame(tag: number, text = new Uint8Array() as Uint8Array, body?: Uint8Array): void {
  const bodyBytes = body?.byteLength ?? 0;
  const frame = new Uint8Array(HEADER_BYTES + text.length + bodyBytes);
  const header = new DataView(frame.buffer);
  const { user, system } = platform.process.cpuUsage();
  header.setUint8(0, tag);
  [text.length, bodyBytes, measureMemory(), user + system].forEach((number, index) => {
    header.setBigUint64(1 + 8 * index, BigInt(Math.round(number)), true);
  });
  frame.set(text, HEADER_BYTES);
  if (body && bodyBytes > 0) frame.set(body, HEADER_BYTES + text.length);
  for (let written = 0; written < frame.length; ) written += Deno.stdout.writeSync(frame.subarray(written));
}

async function readBytes(length: number): Promise<Uint8Array> {
  const bytes = new Uint8Array(length);
  for (let filled = 0; filled < length; ) {
    // The input ends only when the parent has gone.
    filled += (await Deno.stdin.read(bytes.subarray(filled))) ?? Deno.exit(1);
  }
  return bytes;
}

export async function readFrame(): Promise<Frame> {
  const header = new DataView((await readBytes(HEADER_BYTES)).buffer);
  const text = await readBytes(Number(header.getBigUint64(1, true)));
  const body = await readBytes(Number(header.getBigUint64(9, true)));
  return { text: new platform.TextDecoder().decode(text), body };
}
