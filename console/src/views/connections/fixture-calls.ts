import { api, type Api } from "../../api/client";
import { isRecord } from "../../format";
import { readJson } from "../../json";

export type Fixture = NonNullable<Api["Fixtures"]["calls"]>[number];

const sortKeys = (_: string, value: unknown) =>
  isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b))) : value;
const callKey = ({ tool, prompt, resource, args, respond, mocks }: Fixture) =>
  JSON.stringify([tool, prompt, resource, args ?? {}, [respond ?? []].flat(), mocks], sortKeys);

/** In a fixture, `{{` starts a placeholder and `{{{{` is a literal `{{`. */
export const escapeBraces = (text: string) => text.replaceAll("{{", "{{{{");
export const unescapeBraces = (text: string) => text.replaceAll("{{{{", "{{");
export const escapeCall = <Call>(call: Call): Call => readJson(escapeBraces(JSON.stringify(call))) as Call;

export const fixtureCalls = ({ definition }: Api["Connector"]) => definition.fixtures?.calls ?? [];

/** The fixture that makes the same call, whatever it expects. */
export const findFixture = (calls: Fixture[], call: Fixture) =>
  calls.find((fixture) => callKey(fixture) === callKey(call));

/** Fetches the connector first, so that fixtures that others have saved in the meantime are not lost. */
export async function updateCalls(name: string, change: (calls: Fixture[]) => Fixture[]) {
  const latest = await api("GET /api/connectors/{name}", { name });
  const fixtures = { ...latest.definition.fixtures, calls: change(fixtureCalls(latest)) };
  return api("PUT /api/connectors/{name}/fixtures", { name, draft: latest.activeVersion == null }, fixtures);
}
