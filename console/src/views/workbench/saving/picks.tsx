/** Expectations and captures for a value that the user picks in a result. */

import { useState } from "react";
import { asRecord, asText, prettyJson } from "../../../format";
import { Button } from "../../../ui/controls";
import type { JsonPath } from "../../../ui/data-display";
import { escapeValue } from "../../connections/fixture-calls";
import { updateCall, type CompletedCall } from "../calls";
import { bodyOf, fieldName, freeName, regexFor, selectorOf, UNUSABLE } from "./body";

/** Selected text has no path. */
export interface Picked {
  path?: JsonPath;
  value: unknown;
}

interface Props {
  connector: string;
  completed: CompletedCall;
}

export function PickedValue({
  connector,
  completed,
  picked: { path, value },
  onDone,
}: Props & { picked: Picked; onDone(): void }) {
  const { id, response, checks = [], capture = {} } = completed;
  const select = path && escapeValue(selectorOf(path));
  const regex = path ? undefined : regexFor(asText(bodyOf(response)), asText(value));
  const source = select ?? (regex && { regex });
  const [name, setName] = useState(freeName(path ? fieldName(path) : "", Object.keys(capture)));
  const isComparable = !UNUSABLE.test(asText(value));
  function expect(expectation: Record<string, unknown>) {
    const others = checks.filter((check) => !select || check.select !== select);
    updateCall(connector, id, { checks: [...others, { ...(select && { select }), expect: escapeValue(expectation) }] });
    onDone();
  }
  return (
    <form
      className="note"
      aria-label="Picked value"
      onSubmit={(event) => {
        event.preventDefault();
        if (source) updateCall(connector, id, { capture: { ...capture, [name]: source } });
        onDone();
      }}
    >
      <code className="truncated">{path ? `${selectorOf(path)} is ${prettyJson(value)}` : asText(value)}</code>
      <div className="row">
        {isComparable && (
          <Button
            className="compact"
            autoFocus={path !== undefined}
            onClick={() => expect(path ? { equals: value } : { contains: value })}
          >
            {path ? "Expect this value" : "Expect this text"}
          </Button>
        )}
        {path && (
          <Button className="compact" onClick={() => expect({ exists: true })}>
            Expect it to exist
          </Button>
        )}
        {source && (
          <>
            <Button className="compact" type="submit">
              Capture as
            </Button>
            <input
              className="compact"
              aria-label="Name of the capture"
              required
              pattern="(?!(uuid|timestamp|tmp|port)$)[A-Za-z]\w*"
              title="Letters, digits and _. The names uuid, timestamp, tmp and port are built in."
              value={name}
              onChange={({ target }) => setName(target.value)}
            />
          </>
        )}
        <Button className="compact" onClick={onDone}>
          Close
        </Button>
      </div>
    </form>
  );
}

export function Picks({ connector, completed: { id, checks = [], capture = {} } }: Props) {
  const rows = [
    ...checks.map((check, index) => ({
      text: `Expects ${check.select ?? "the text"} ${JSON.stringify(check.expect)}`,
      without: { checks: checks.toSpliced(index, 1) },
    })),
    ...Object.entries(capture).map(([name, source]) => ({
      text: `Captures ${asText(asRecord(source).regex ?? source)} as ${name}`,
      without: { capture: Object.fromEntries(Object.entries(capture).filter(([other]) => other !== name)) },
    })),
  ];
  return rows.map(({ text, without }, index) => (
    <div key={index} className="row">
      <code className="grow truncated">{text}</code>
      <Button className="compact" aria-label={`Remove: ${text}`} onClick={() => updateCall(connector, id, without)}>
        Remove
      </Button>
    </div>
  ));
}
