// A worker on Deno. It runs one tool with the same bundles as QuickJS does, and speaks the same frames.
import type { Runtime } from "../host";
import { type Frame, Tag, readFrame, writeFrame } from "./channel";
import { finishWithError, host, restartClock } from "./host";
import { platform } from "./platform";
import { evaluate, toGuestBytes } from "./realm";

/** Runs none of the user's code, which is all inside the function that this gives. */
function compile(source: string): () => Promise<unknown> {
  try {
    return evaluate(source, "tool.js") as () => Promise<unknown>;
  } catch (error) {
    return finishWithError({ name: "SyntaxError", message: (error as Error).message });
  }
}

/** Deno runs the promise jobs, and reports unhandled rejections, before it gets to this. */
function promiseJobs(): Promise<void> {
  return new Promise((resolve) => platform.setImmediate(resolve));
}

/** The same loop as in src/worker/event_loop.rs. It ends when the guest's runtime ends the process. */
async function runEventLoop(guest: Runtime): Promise<never> {
  const inbox: Frame[] = [];
  let wake: (() => void) | undefined;
  void (async () => {
    for (;;) {
      inbox.push(await readFrame());
      wake?.();
    }
  })();
  const waitForFrame = async (delayMs: number | undefined) => {
    let timer: unknown;
    await new Promise<void>((resolve) => {
      wake = resolve;
      if (delayMs !== undefined) timer = platform.setTimeout(resolve, delayMs);
    });
    platform.clearTimeout(timer);
  };

  for (;;) {
    await promiseJobs();
    const due = guest.nextTimer();
    const frame = inbox.shift();
    if (frame) guest.receive(frame.text, toGuestBytes(frame.body));
    else if (due === undefined && !guest.awaitsParent()) guest.stalled();
    else if (due !== undefined && due <= host.now()) guest.runTimer();
    else await waitForFrame(due === undefined ? undefined : due - host.now());
  }
}

host.load("core");
host.load("v8");
const guest = host.load("tool") as Runtime;
for (const type of ["unhandledrejection", "error"] as const) {
  platform.addEventListener(type, (event) => {
    event.preventDefault();
    guest.unhandled(type === "error" ? event.error : event.reason);
  });
}
writeFrame(Tag.ready);

const job = await readFrame();
restartClock();
const tool = compile(job.text);
writeFrame(Tag.started);
guest.start(new platform.TextDecoder().decode(job.body), tool);
await runEventLoop(guest);
