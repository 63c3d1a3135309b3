// Runs a test script against one call's result.
import { parse } from "../core/intrinsics";
import type { Runtime, ScriptInput } from "../host";
import { bundle, load } from "../link";
import { createRes } from "../script/res";
import { createRunner } from "../script/runner";
import { createVars } from "../script/vars";

function fetch(): never {
  throw new TypeError("fetch is not available: test scripts have no network");
}

export default bundle((): Runtime => {
  const { defineGlobal, wire } = load("core");
  const { assert, expect } = load("chai");
  const runner = createRunner();
  for (const [name, value] of Object.entries({ assert, expect, fetch, test: runner.test }))
    defineGlobal(name, value);

  return {
    start(inputJson, evaluate) {
      const input = parse(inputJson) as ScriptInput;
      defineGlobal("res", createRes(input, inputJson));
      defineGlobal("vars", createVars(input.vars));
      runner.start(evaluate);
    },
    nextTimer: runner.nextTimer,
    runTimer: runner.runTimer,
    awaitsParent: wire.awaitsParent,
    receive: wire.receive,
    stalled: runner.stalled,
    unhandled: runner.unhandled,
  };
});
