import { useMutation } from "@tanstack/react-query";
import type { Api } from "../../api/client";
import { asText } from "../../format";
import { Button } from "../../ui/controls";
import { ErrorMessage } from "../../ui/page";
import { CopyYamlButton } from "../../ui/yaml";
import {
  escapeBraces,
  escapeCall,
  findFixture,
  fixtureCalls,
  unescapeBraces,
  updateCalls,
  type Fixture,
} from "../connections/fixture-calls";
import { StartRunButton } from "../runs/start-run-button";
import type { Call, CompletedCall } from "./capabilities";

const storedScript = (connector: Api["Connector"], call: Call) =>
  asText(findFixture(fixtureCalls(connector), escapeCall(call))?.test);

/** The script of the call's fixture, for the workbench, which runs scripts without filling placeholders. */
export const savedScript = (connector: Api["Connector"], call: Call) => unescapeBraces(storedScript(connector, call));

interface Props {
  connector: Api["Connector"];
  completed: CompletedCall;
  script: string;
}

export function SaveFixture({ connector, completed, script }: Props) {
  const { name } = connector;
  const stored = storedScript(connector, completed.call);
  // A script that was not edited may have real placeholders, which must not be escaped.
  const test = script === unescapeBraces(stored) ? stored : escapeBraces(script);
  const fixture: Fixture = {
    ...escapeCall(completed.call),
    expect_error: completed.response.isError || undefined,
    test: test.trim() ? test : undefined,
  };

  /** If the call already has a fixture, only its test script is replaced. */
  async function save() {
    const { version } = await updateCalls(name, (calls) => {
      const existing = findFixture(calls, fixture);
      return existing
        ? calls.map((call) => (call === existing ? { ...existing, test: fixture.test } : call))
        : [...calls, fixture];
    });
    return { version, script };
  }
  const saving = useMutation({ mutationFn: save });
  if (completed.response.isError && !completed.response.isFairRefusal)
    return (
      <p className="item muted">
        The tool failed instead of rejecting the arguments, so this call cannot be saved as a fixture.
      </p>
    );
  const isSaved = saving.data?.script === script;
  return (
    <div className="item">
      <div className="row">
        <Button requiredRole="editor" disabled={saving.isPending} onClick={() => saving.mutate()}>
          Save as fixture
        </Button>
        <CopyYamlButton value={[fixture]} />
        {isSaved && <StartRunButton connector={name} primary={false} />}
      </div>
      {isSaved && (
        <p role="status" className="muted">
          Saved in version {saving.data?.version}
          {fixture.test && ", with its test"}.
        </p>
      )}
      <ErrorMessage error={saving.error} />
    </div>
  );
}
