import type { Api } from "../../api/client";
import { asText } from "../../format";
import { getKept, getStored, useSessionState } from "../../kept-state";
import { callKey, escapeCall, findFixture, fixtureCalls, unescapeBraces } from "../connections/fixture-calls";
import type { CallRequest } from "./calls";
import { capabilityKey, type Call } from "./capabilities";

type Scripts = Record<string, string | undefined>;

/** The key of a script that was written before any call. The next call gets it. */
const UNASSIGNED = "";

/** The fixture that makes this call, whether or not it expects a refusal. */
export function fixtureFor(calls: ReturnType<typeof fixtureCalls>, call: Call) {
  return findFixture(calls, escapeCall(call, false)) ?? findFixture(calls, escapeCall(call, true));
}

/** The script that was typed for a call. */
export const typedScript = (connector: string, request: CallRequest) =>
  getStored<Scripts>(`scripts ${capabilityKey(connector, request)}`)?.[callKey(request.call)] ?? "";

/** Each call has its own test script: the one that was typed for it, or else that of its fixture. */
export function useScripts(key: string, connector: Api["Connector"]) {
  const [scripts = {}, setScripts] = useSessionState<Scripts>(key);
  // The workbench runs scripts without filling placeholders.
  const saved = (call: Call) => unescapeBraces(asText(fixtureFor(fixtureCalls(connector), call)?.test));
  const own = (call: Call) => scripts[callKey(call)] ?? (saved(call) || undefined);
  return {
    of: (call: Call) => scripts[UNASSIGNED] ?? own(call) ?? "",
    set(call: Call, wasMade: boolean, script: string) {
      const isAssigned = scripts[UNASSIGNED] === undefined && (wasMade || own(call) !== undefined);
      setScripts({ ...scripts, [isAssigned ? callKey(call) : UNASSIGNED]: script });
    },
    assignTo(call: Call) {
      const { [UNASSIGNED]: script, ...assigned } = getKept<Scripts>(key) ?? {};
      if (script !== undefined) setScripts(script ? { ...assigned, [callKey(call)]: script } : assigned);
    },
  };
}
