import type { Api } from "../../api/client";
import { asRecord, canonicalJson } from "../../format";
import { readJson } from "../../json";
import { updateFixtures } from "./saving";

export type Fixture = NonNullable<Api["Fixtures"]["calls"]>[number];

export const callKey = ({ tool, prompt, resource, args, respond, mocks }: Fixture) =>
  canonicalJson([tool, prompt, resource, args ?? {}, [respond ?? []].flat(), mocks]);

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
