/** Turns a call that was made into a fixture. */

import { asText } from "../../../format";
import { escapeBraces, escapeCall, unescapeBraces, type Fixture } from "../../connections/fixture-calls";
import { isCompleted, type CompletedCall, type MadeCall } from "../calls";
import { proposeJudgement, type Captured } from "./proposal";

/** The keys that say what the answer must be. */
const JUDGING_KEYS = ["expect", "expect_error", "select", "checks", "golden"];

/** An error that is not a refusal of the arguments fails every fixture. */
export const canBeSaved = (made: MadeCall): made is CompletedCall =>
  isCompleted(made) && (!made.response.isError || made.response.isFairRefusal);

export const isJudged = (fixture: Fixture) =>
  Object.entries(fixture).some(([key, value]) => value && ["test", ...JUDGING_KEYS].includes(key));

/** A stored fixture keeps its expectations, unless they are for the other of a refusal and a success. */
export function fixtureOf(
  completed: CompletedCall,
  script: string,
  stored: Fixture = {},
  captured?: Captured,
): Fixture {
  const { call, timeout, response, checks = [], capture = {} } = completed;
  const { isError } = response;
  const isOutdated = stored.expect_error !== "optional" && Boolean(stored.expect_error) !== isError;
  const keptEntries = Object.entries(stored).filter(([key]) => !isOutdated || !JUDGING_KEYS.includes(key));
  const kept: Fixture = Object.fromEntries(keptEntries);
  // A script that was not edited may have real placeholders, which must not be escaped.
  const test = script === unescapeBraces(asText(stored.test)) ? asText(stored.test) : escapeBraces(script);
  const hasJudgement = test.trim() || checks.length > 0 || JUDGING_KEYS.some((key) => key in kept);
  const expectError = (isOutdated ? undefined : stored.expect_error) ?? (isError || undefined);
  const { args = {}, sample, ...target } = escapeCall(call, expectError === true);
  const otherChecks = (kept.checks ?? []).filter(({ select }) => !checks.some((check) => check.select === select));
  return {
    ...kept,
    ...(keptEntries.length === 0 && target),
    ...(Object.keys(args).length > 0 && { args }),
    ...(sample && { sample }),
    ...(timeout && { timeout }),
    ...(!hasJudgement && proposeJudgement(response, captured)),
    ...(checks.length > 0 && { checks: [...otherChecks, ...checks] }),
    ...(Object.keys(capture).length > 0 && { capture: { ...kept.capture, ...capture } }),
    expect_error: expectError,
    test: test.trim() ? test : undefined,
  };
}
