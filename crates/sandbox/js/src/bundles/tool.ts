// Runs a tool's `execute`, and reports how it ended.
import { GuestError, parse } from "../core/intrinsics";
import type { Runtime, ToolInput } from "../host";
import { bundle, host, load } from "../link";

export default bundle((): Runtime => {
  const { describeThrown, loop, wire } = load("core");

  const fail = (error: unknown) => wire.finish({ type: "threw", error: describeThrown(error) });
  const malformed = (message: string) => wire.finish({ type: "malformed", message });

  function report(value: unknown): never {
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
    return host.finish(message === '{"type":"returned"}' ? '{"type":"returned","value":null}' : message);
  }

  async function run({ params, config }: ToolInput, evaluate: () => Promise<unknown>): Promise<void> {
    try {
      const execute = await evaluate();
      if (typeof execute !== "function")
        return malformed("The source must define a function: async function execute(params, config)");
      const value: unknown = await execute(params, config);
      // As JSON it would be `{}`, and a success.
      if (value instanceof GuestError) throw value;
      report(value);
    } catch (error) {
      fail(error);
    }
  }

  loop.handleUncaught(fail);
  return {
    start: (input, evaluate) => void run(parse(input) as ToolInput, evaluate),
    nextTimer: loop.nextTimer,
    runTimer: loop.runTimer,
    awaitsParent: wire.awaitsParent,
    receive: wire.receive,
    stalled: () => wire.finish({ type: "neverSettles" }),
    unhandled: fail,
  };
});
