import { api, type Api } from "../../api/client";
import { useAction } from "../../api/hooks";
import { isRecord, text } from "../../format";
import { Button, Copy } from "../../ui/controls";
import { Problem } from "../../ui/page";
import { StartRun } from "../runs";
import type { Made } from "./bench";
import type { Call } from "./capabilities";

type Fixture = NonNullable<Api["Fixtures"]["calls"]>[number];

const inOrder = (_: string, value: unknown) =>
  isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b))) : value;
const identity = ({ tool, prompt, resource, args, respond, mocks }: Fixture) =>
  JSON.stringify([tool, prompt, resource, args ?? {}, [respond ?? []].flat(), mocks], inOrder);

const fixtureOf = ({ definition }: Api["Connector"], call: Call) =>
  definition.fixtures?.calls?.find((fixture) => identity(fixture) === identity(call));

export const savedScript = (connector: Api["Connector"], call: Call) => text(fixtureOf(connector, call)?.test);

export function Keep({ connector, made, script }: { connector: Api["Connector"]; made: Made; script: string }) {
  const saving = useAction<{ version: number; script: string }>();
  const { name } = connector;
  const fixture: Fixture = {
    ...made.call,
    expect_error: made.called.isError || undefined,
    test: script.trim() ? script : undefined,
  };

  /** The same call's fixture is updated, and keeps what else it expects. */
  async function save() {
    const now = await api("GET /api/connectors/{name}", { name });
    const [fixtures, old] = [now.definition.fixtures, fixtureOf(now, made.call)];
    const calls = fixtures?.calls ?? [];
    const next = old ? calls.map((one) => (one === old ? { ...old, test: fixture.test } : one)) : [...calls, fixture];
    const { version } = await api(
      "PUT /api/connectors/{name}/fixtures",
      { name, draft: now.activeVersion == null },
      { ...fixtures, calls: next },
    );
    return { version, script };
  }
  const isSaved = saving.data?.script === script;
  return (
    <div className="item">
      <div className="row">
        <Button needs="editor" disabled={saving.busy} onClick={() => saving.run(save)}>
          Save as fixture
        </Button>
        <Copy label="Copy as YAML" value={async () => (await import("yaml")).stringify([fixture])} />
        {isSaved && <StartRun connector={name} primary={false} />}
      </div>
      {isSaved && (
        <p role="status" className="muted">
          Saved in version {saving.data?.version}
          {fixture.test && ", with its test"}.
        </p>
      )}
      <Problem error={saving.error} />
    </div>
  );
}
