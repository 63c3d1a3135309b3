import { api, type Api } from "../../api/client";
import { isRecord } from "../../format";
import { readJson } from "../../json";

export type Fixture = NonNullable<Api["Fixtures"]["calls"]>[number];

const inOrder = (_: string, value: unknown) =>
  isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b))) : value;
const identity = ({ tool, prompt, resource, args, respond, mocks }: Fixture) =>
  JSON.stringify([tool, prompt, resource, args ?? {}, [respond ?? []].flat(), mocks], inOrder);

/** In a fixture `{{` starts a placeholder, so a call's own braces are doubled. */
export const escapeCall = <Call>(call: Call): Call => readJson(JSON.stringify(call).replaceAll("{{", "{{{{")) as Call;

export const callsOf = ({ definition }: Api["Connector"]) => definition.fixtures?.calls ?? [];

/** The fixture that makes the same call, whatever it expects. */
export const findCall = (calls: Fixture[], call: Fixture) => calls.find((one) => identity(one) === identity(call));

/** The connector is read anew, so that what others have saved meanwhile is kept. */
export async function changeCalls(name: string, change: (calls: Fixture[]) => Fixture[]) {
  const now = await api("GET /api/connectors/{name}", { name });
  const fixtures = { ...now.definition.fixtures, calls: change(callsOf(now)) };
  return api("PUT /api/connectors/{name}/fixtures", { name, draft: now.activeVersion == null }, fixtures);
}
