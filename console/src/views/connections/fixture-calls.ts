import type { Api } from "../../api/client";
import { asArray, asRecord, asText, canonicalJson } from "../../format";
import { readJson } from "../../json";
import { updateFixtures } from "./saving";

export type Fixture = NonNullable<Api["Fixtures"]["calls"]>[number];

/** With one of these keys, a fixture does not make the single, plain call that its target and arguments describe. */
const SPECIAL_KEYS = ["as", "each", "skip", "sample", "until", "all_pages", "expect_status"] as const;

export function callKey(fixture: Fixture) {
  const { tool, prompt, resource, args, respond, mocks } = fixture;
  const special = SPECIAL_KEYS.map((key) => fixture[key]);
  return canonicalJson([tool, prompt, resource, args ?? {}, [respond ?? []].flat(), mocks, special]);
}

/** What a step does, in a few words. */
export function actionOf(step: Record<string, unknown>): string {
  if (step.run !== undefined) return `run ${[step.run].flat().map(asText).join(" ")}`;
  if (step.restart !== undefined) return "restart";
  if (step.complete !== undefined) return `complete ${asText(asRecord(step.complete).argument)}`;
  if (step.together !== undefined) return asArray(step.together).map(asRecord).map(actionOf).join(" + ");
  return asText(step.tool ?? step.prompt ?? step.resource);
}

/** In a fixture, `{{` starts a placeholder and `{{{{` is a literal `{{`. */
export const escapeBraces = (text: string) => text.replaceAll("{{", "{{{{");
export const unescapeBraces = (text: string) => text.replaceAll("{{{{", "{{");
export const escapeValue = <T>(value: T): T => readJson(escapeBraces(JSON.stringify(value))) as T;

/** With `expect_error: true`, a suite refuses an argument that is one `${NAME}`, and reads `$${NAME}` as that text. */
export function escapeCall(call: Fixture, isRefused: boolean): Fixture {
  const escaped = escapeValue(call);
  if (!isRefused || !escaped.args) return escaped;
  const escape = (value: unknown) => (typeof value === "string" && /^\$\{\w+\}$/.test(value) ? `$${value}` : value);
  const args = Object.entries(asRecord(escaped.args)).map(([name, value]) => [name, escape(value)]);
  return { ...escaped, args: Object.fromEntries(args) };
}

export const fixtureCalls = ({ definition }: Api["Connector"]) => definition.fixtures?.calls ?? [];

/** The fixture that makes the same call, whatever it expects. */
export const findFixture = (calls: Fixture[], call: Fixture) =>
  calls.find((fixture) => callKey(fixture) === callKey(call));

export const updateCalls = (name: string, change: (calls: Fixture[]) => Fixture[]) =>
  updateFixtures(name, (fixtures) => ({ ...fixtures, calls: change(fixtures.calls ?? []) }));
