import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, ApiError, type Api } from "../../api/client";
import { FormSection } from "../../form/form-section";
import { JsonInput } from "../../form/json-input";
import { asText, canonicalJson } from "../../format";
import { Button } from "../../ui/controls";
import { ErrorMessage, WarningMessage } from "../../ui/page";
import { CopyYamlButton, YamlBlock } from "../../ui/yaml";
import {
  escapeBraces,
  escapeCall,
  fixtureCalls,
  unescapeBraces,
  updateCalls,
  type Fixture,
} from "../connections/fixture-calls";
import { StartRunButton } from "../runs/start-run-button";
import type { CompletedCall } from "./capabilities";
import { proposeExpectation } from "./proposal";
import { fixtureFor } from "./use-script";

/** The keys that say what the answer must be. */
const JUDGING_KEYS = ["expect", "expect_error", "select", "checks", "golden"];

/** A stored fixture keeps its expectations, unless they are for the other of a refusal and a success. */
function fixtureOf({ call, timeout, response }: CompletedCall, script: string, stored: Fixture = {}): Fixture {
  const { isError } = response;
  const isOutdated = stored.expect_error !== "optional" && Boolean(stored.expect_error) !== isError;
  const kept = Object.entries(stored).filter(([key]) => !isOutdated || !JUDGING_KEYS.includes(key));
  // A script that was not edited may have real placeholders, which must not be escaped.
  const test = script === unescapeBraces(asText(stored.test)) ? asText(stored.test) : escapeBraces(script);
  const isJudged = test.trim() || kept.some(([key]) => JUDGING_KEYS.includes(key));
  const expectError = (isOutdated ? undefined : stored.expect_error) ?? (isError || undefined);
  const { args = {}, ...target } = escapeCall(call, expectError === true);
  const isStored = kept.length > 0;
  return {
    ...Object.fromEntries(kept),
    ...(!isStored && target),
    ...(Object.keys(args).length > 0 && { args }),
    ...(timeout && { timeout }),
    ...(!isJudged && { expect: proposeExpectation(response) }),
    expect_error: expectError,
    test: test.trim() ? test : undefined,
  };
}

interface Props {
  connector: Api["Connector"];
  kind: Api["Kind"];
  completed: CompletedCall;
  script: string;
}

export function SaveFixture({ connector, kind, completed, script }: Props) {
  const { call, response } = completed;
  const stored = fixtureFor(fixtureCalls(connector), call);
  const [edited, setEdited] = useState<{ expect: unknown }>();
  const fixture = { ...fixtureOf(completed, script, stored), ...edited } as Fixture;

  async function requireUsableScript() {
    if (!fixture.test || fixture.test === stored?.test) return;
    const result = response.result ?? { content: [] };
    const { error, tests } = await api("POST /api/tests/run", {}, { test: script, kind, result });
    if (error && (response.result != null || error.type === "SyntaxError"))
      throw new ApiError({ message: `The test script does not run. ${error.message}`, fix: "Correct it under Tests." });
    if (!error && tests.length === 0)
      throw new ApiError({ message: "The script has no test", fix: "Add a `test(...)` under Tests, or clear it." });
  }
  async function save() {
    await requireUsableScript();
    const { version } = await updateCalls(connector.name, (calls) => {
      const existing = fixtureFor(calls, call);
      if (canonicalJson(existing) !== canonicalJson(stored))
        throw new ApiError({ message: "This call's fixture has just been changed", fix: "Read it, and save again." });
      return existing ? calls.map((other) => (other === existing ? fixture : other)) : [...calls, fixture];
    });
    return { version, json: canonicalJson(fixture) };
  }
  const saving = useMutation({ mutationFn: save });
  if (response.isError && !response.isFairRefusal)
    return (
      <p className="card muted">
        The tool failed instead of rejecting the arguments, so this call cannot be saved as a fixture.
      </p>
    );
  const isSaved = saving.data?.json === canonicalJson(fixture);
  const isJudged = Object.entries(fixture).some(([key, value]) => value && ["test", ...JUDGING_KEYS].includes(key));
  return (
    <form
      className="card"
      aria-label="Fixture"
      onSubmit={(event) => {
        event.preventDefault();
        saving.mutate();
      }}
    >
      <figure>
        <figcaption>{stored ? "This call has a fixture. Saving makes it:" : "The fixture for this call:"}</figcaption>
        <YamlBlock value={[fixture]} />
      </figure>
      <WarningMessage>
        {isJudged ? undefined : "This fixture would pass on any answer. Add an expectation or a test."}
      </WarningMessage>
      <FormSection summary="Change the expectation">
        <JsonInput
          aria-label="Expectation"
          placeholder='{ "contains": "…" }'
          value={fixture.expect}
          onValue={(expect) => setEdited({ expect })}
        />
        <small>Leave out what differs from call to call, such as a time or an id.</small>
      </FormSection>
      <div className="row">
        <Button type="submit" requiredRole="editor" disabled={saving.isPending}>
          Save as fixture
        </Button>
        <CopyYamlButton value={[fixture]} />
        {isSaved && <StartRunButton connector={connector.name} primary={false} />}
      </div>
      {isSaved && (
        <p role="status" className="muted">
          Saved in version {saving.data?.version}
          {fixture.test && ", with its test"}.
        </p>
      )}
      <ErrorMessage error={saving.error} />
    </form>
  );
}
