// Gives the promises and timers that a tool leaves behind a moment to fail, as they would in an agent's process.

const LINGER_MS = 200;
// Taken before any package can replace it.
const startTimer = setTimeout;

/** @type {((value?: unknown) => void) | undefined} */
let wake;

/** Ends early if nothing is left to run. */
export async function linger() {
  await new Promise((resolve) => {
    wake = resolve;
    Deno.unrefTimer(Number(startTimer(resolve, LINGER_MS)));
  });
  wake = undefined;
}

/** Whether there was a wait to end. */
export function stopLingering() {
  if (wake) startTimer(wake, 0);
  return wake !== undefined;
}
