// V8 limits its heap, but not the buffers that live outside it. This counts both.
import { launch, platform } from "./platform";

/** `OUT_OF_MEMORY` in src/frame.rs. */
const OUT_OF_MEMORY = 86;

let peak = 0;

function used(): number {
  const { heapUsed, external } = platform.Deno.memoryUsage();
  return heapUsed + external;
}

export function exitOutOfMemory(): never {
  return platform.Deno.exit(OUT_OF_MEMORY);
}

/** Gives the most bytes that any call has found in use. Past the limit, it ends the process. */
export function measureMemory(): number {
  let bytes = used();
  if (bytes > launch.heap_bytes) {
    // Garbage does not count. The second collection waits until the first has freed its buffers.
    platform.gc();
    platform.gc();
    bytes = used();
  }
  if (bytes > launch.heap_bytes) exitOutOfMemory();
  peak = Math.max(peak, bytes);
  return peak;
}
