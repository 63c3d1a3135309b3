// Runs the tests of a script one at a time, after its top level.
//
// A row is written only when nothing that its test started can still fail. So each step waits for the
// promise jobs to run out, which reveals unhandled rejections, and the timers that a test leaves behind
// are run before its row is closed.
import { bare, slice, toText } from "../core/intrinsics";
import type { Thrown } from "../host";
import { host, load } from "../link";
import { type Failure, describeFailure } from "./failure";

interface Test {
  name: string;
  body: unknown;
}

interface Row {
  name: string;
  startedAt: number;
  endedAt: number | undefined;
  failure: Failure | undefined;
  assertionsBefore: number;
}

/** How many more timers are run than were left behind. An interval would otherwise never end. */
const EXTRA_TIMER_RUNS = 100;
const LONGEST_NAME = 1024;
const NO_ASSERTION: Failure = {
  message: "The test completed no assertion. End each expect(value) with one, such as .to.exist or .to.equal(1)",
};
const UNFINISHED_ASSERTION: Failure = {
  message: "An expect(value) in this test checks nothing. End it with an assertion, such as .to.be.true or .to.equal(1)",
};

function isGenerator(value: unknown): boolean {
  const tag = (value as { [Symbol.toStringTag]?: unknown } | null | undefined)?.[Symbol.toStringTag];
  return tag === "Generator" || tag === "AsyncGenerator";
}

export function createRunner() {
  const { describeThrown, loop, wire } = load("core");
  const { countAssertions, takeUnfinished } = load("chai");
  const tests = bare<Test[]>([]);
  let startedCount = 0;
  let row: Row | undefined;
  let topLevel: "running" | "stalled" | "settled" = "running";
  let topLevelError: Thrown | undefined;
  /** Whether {@link advance} is to run once the promise jobs have run out. */
  let canAdvance = false;
  let timerRunsLeft: number | undefined;

  function end(ended: Row, failure?: Failure): void {
    ended.endedAt ??= host.now();
    ended.failure ??= failure;
    if (ended === row) canAdvance = true;
  }

  function endTopLevel(error?: Thrown): void {
    topLevel = "settled";
    topLevelError ??= error;
    if (!row) canAdvance = true;
  }

  function blame(error: unknown, culprit: Row | undefined): void {
    if (culprit && culprit === row) end(culprit, describeFailure(error));
    else endTopLevel(describeThrown(error));
  }

  async function runTest({ name, body }: Test): Promise<void> {
    wire.send({ type: "testStarted", name });
    const started: Row = {
      name,
      startedAt: host.now(),
      endedAt: undefined,
      failure: undefined,
      assertionsBefore: countAssertions(),
    };
    row = started;
    loop.setOwner(started);
    try {
      if (typeof body !== "function")
        end(started, { message: "The test has no function: write test(name, () => { ... })" });
      else if (isGenerator(await body()))
        end(started, { message: "The test is a generator, so its body never ran" });
      else end(started);
    } catch (error) {
      end(started, describeFailure(error));
    }
  }

  /** Leftover timers run early: a forgotten ten-second timeout must not use up the script's time. */
  function ranLeftoverTimer(owner: Row | undefined): boolean {
    const count = loop.countTimers(owner);
    timerRunsLeft ??= count + EXTRA_TIMER_RUNS;
    if (count === 0 || timerRunsLeft-- <= 0) return false;
    canAdvance = true;
    loop.runTimerEarly();
    return true;
  }

  function closeRow(closed: Row): void {
    const { name, startedAt, endedAt = startedAt, assertionsBefore } = closed;
    const unfinished = takeUnfinished() > 0 ? UNFINISHED_ASSERTION : undefined;
    const failure = closed.failure ?? (countAssertions() === assertionsBefore ? NO_ASSERTION : unfinished);
    loop.cancelTimers(closed);
    loop.setOwner(undefined);
    row = undefined;
    wire.send({
      type: "test",
      name,
      status: failure ? "failed" : "passed",
      ...failure,
      durationMs: endedAt - startedAt,
    });
  }

  function advance(): void {
    canAdvance = false;
    if (row) {
      if (!row.failure && ranLeftoverTimer(row)) return;
      closeRow(row);
      timerRunsLeft = undefined;
    }
    const next = tests[startedCount];
    if (next) {
      startedCount++;
      timerRunsLeft = undefined;
      void runTest(next);
    } else if (topLevelError) wire.finish({ type: "threw", error: topLevelError });
    else if (!ranLeftoverTimer(undefined))
      wire.finish({ type: topLevel === "settled" ? "testsDone" : "neverSettles" });
  }

  async function runTopLevel(evaluate: () => Promise<unknown>): Promise<void> {
    try {
      await evaluate();
      endTopLevel();
    } catch (error) {
      endTopLevel(describeThrown(error));
    }
  }

  loop.handleUncaught((error, owner) => {
    blame(error, owner as Row | undefined);
  });

  return {
    test(name: unknown, body: unknown): void {
      tests[tests.length] = { name: slice(toText(name), 0, LONGEST_NAME), body };
    },
    start: (evaluate: () => Promise<unknown>) => void runTopLevel(evaluate),
    nextTimer: () => (canAdvance ? 0 : loop.nextTimer()),
    runTimer(): void {
      if (canAdvance) advance();
      else loop.runTimer();
    },
    stalled(): void {
      if (row) end(row, { message: "The test waits on a promise that never settles" });
      else if (topLevel === "running") topLevel = "stalled";
      advance();
    },
    unhandled(reason: unknown): void {
      blame(reason, row);
    },
  };
}
