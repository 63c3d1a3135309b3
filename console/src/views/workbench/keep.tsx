import { useMutation } from "@tanstack/react-query";
import type { Api } from "../../api/client";
import { text } from "../../format";
import { Button } from "../../ui/controls";
import { Problem } from "../../ui/page";
import { CopyYaml } from "../../ui/yaml";
import { callsOf, changeCalls, escapeCall, findCall, type Fixture } from "../connections/fixture-calls";
import { StartRun } from "../runs/start-run-button";
import type { Call, Made } from "./capabilities";

export const savedScript = (connector: Api["Connector"], call: Call) =>
  text(findCall(callsOf(connector), escapeCall(call))?.test);

export function Keep({ connector, made, script }: { connector: Api["Connector"]; made: Made; script: string }) {
  const { name } = connector;
  const fixture: Fixture = {
    ...escapeCall(made.call),
    expect_error: made.called.isError || undefined,
    test: script.trim() ? script : undefined,
  };

  /** The same call's fixture is updated, and keeps what else it expects. */
  async function save() {
    const { version } = await changeCalls(name, (calls) => {
      const old = findCall(calls, fixture);
      return old ? calls.map((one) => (one === old ? { ...old, test: fixture.test } : one)) : [...calls, fixture];
    });
    return { version, script };
  }
  const saving = useMutation({ mutationFn: save });
  if (made.called.isError && !made.called.isFairRefusal)
    return (
      <p className="item muted">
        This error is a fault, and no refusal of the arguments, so it cannot be saved as a fixture.
      </p>
    );
  const isSaved = saving.data?.script === script;
  return (
    <div className="item">
      <div className="row">
        <Button needs="editor" disabled={saving.isPending} onClick={() => saving.mutate()}>
          Save as fixture
        </Button>
        <CopyYaml value={[fixture]} />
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
