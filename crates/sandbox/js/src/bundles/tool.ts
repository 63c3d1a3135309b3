// Runs a tool's `execute`, and reports how it ended.
//
// In Node, an error that `execute` leaves behind ends the process. So once it has returned, the promise jobs
// run out, its pending requests are answered, and its pending timers run without their wait.
import { GuestError, parse } from "../core/intrinsics";
import type { Runtime, ToolInput } from "../host";
import { bundle, host, load } from "../link";

/** How many more timers are run than were left behind. An interval would otherwise never end. */
const EXTRA_TIMER_RUNS = 10;

export default bundle((): Runtime => {
  const { describeThrown, loop, wire } = load("core");
  let hasReturned = false;
  /** The `returned` message, until it is sent. */
  let unsent: string | undefined;
  let timerRunsLeft = 0;

  function fail(thrown: unknown): never {
    const error = describeThrown(thrown);
    if (hasReturned) error.message += " (uncaught, after execute returned)";
    return wire.finish({ type: "threw", error });
  }

  const malformed = (message: string) => wire.finish({ type: "malformed", message });

  function encodeResult(value: unknown): string {
    if (typeof value === "function" || typeof value === "symbol") {
      return malformed(`execute returned a ${typeof value}, which cannot be written as JSON`);
    }
    let message: string;
    try {
      message = wire.encode({ type: "returned", value });
    } catch (error) {
      return malformed(`The result of execute cannot be written as JSON: ${describeThrown(error).message}`);
    }
    // JSON leaves out a value that is undefined, or whose `toJSON` gives that.
    return message === '{"type":"returned"}' ? '{"type":"returned","value":null}' : message;
  }

  async function run({ params, config }: ToolInput, evaluate: () => Promise<unknown>): Promise<void> {
    try {
      const execute = await evaluate();
      if (typeof execute !== "function")
        return malformed("The source must define a function: async function execute(params, config)");
      const value: unknown = await execute(params, config);
      // As JSON it would be `{}`, and a success.
      if (value instanceof GuestError) throw value;
      unsent = encodeResult(value);
      hasReturned = true;
    } catch (error) {
      fail(error);
    }
  }

  function sendResult(message: string): void {
    const timers = loop.countTimers(undefined);
    if (timers === 0 && !wire.awaitsParent()) host.finish(message);
    unsent = undefined;
    timerRunsLeft = timers + EXTRA_TIMER_RUNS;
    wire.send({ type: "lingering" });
    host.send(message);
  }

  /** While a request is pending, a timer that ran early could abort it. */
  const skipsWaits = () => hasReturned && !wire.awaitsParent();

  loop.handleUncaught(fail);
  return {
    start: (input, evaluate) => void run(parse(input) as ToolInput, evaluate),
    nextTimer: () => (unsent !== undefined || skipsWaits() ? 0 : loop.nextTimer()),
    runTimer(): void {
      if (unsent !== undefined) sendResult(unsent);
      else if (!skipsWaits()) loop.runTimer();
      else if (loop.nextTimer() !== undefined && timerRunsLeft-- > 0) loop.runTimerEarly();
      else wire.finish({ type: "idle" });
    },
    awaitsParent: wire.awaitsParent,
    receive: wire.receive,
    stalled: () => wire.finish({ type: "neverSettles" }),
    unhandled: fail,
  };
});
