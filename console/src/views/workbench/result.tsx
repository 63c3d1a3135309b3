import { useMemo, useState } from "react";
import { asArray, asRecord, asText, canonicalJson, prettyJson } from "../../format";
import { CopyButton } from "../../ui/controls";
import { Collapsible, JsonTree, LongText } from "../../ui/data-display";
import { ConsoleOutput, FixHint } from "../../ui/execution-output";
import { Findings } from "../../ui/findings";
import { ShowMoreList } from "../../ui/show-more-list";
import type { CompletedCall } from "./calls";
import { ContentBlock, type Picker } from "./content-block";
import { bodyOf } from "./saving/body";
import { canBeSaved } from "./saving/fixture";
import { PickedValue, Picks, type Picked } from "./saving/picks";

export function Result({ connector, completed }: { connector: string; completed: CompletedCall }) {
  const { response } = completed;
  const { content, messages, contents, structuredContent } = asRecord(response.result);
  const error = asRecord(response.error);
  const [picked, setPicked] = useState<Picked>();
  const body = useMemo(() => bodyOf(response), [response]);
  const isPickable = canBeSaved(completed) && response.result != null;
  const pickValue: Picker["value"] = isPickable ? (path, value) => setPicked({ path, value }) : undefined;
  // A fixture judges the body, so a block that is no part of the body offers nothing.
  const picker = useMemo((): Picker => {
    if (typeof body === "string") return { text: isPickable ? (text) => setPicked({ value: text }) : undefined };
    const isTextTheBody =
      structuredContent === undefined || canonicalJson(bodyOf({ result: { content } })) === canonicalJson(body);
    return { value: isTextTheBody ? pickValue : undefined };
  }, [body]);
  return (
    <>
      {response.error != null && (
        <p className="note danger">
          <strong>{asText(error.code)}</strong> <LongText>{asText(error.message)}</LongText>
        </p>
      )}
      <FixHint>{asText(error.fix)}</FixHint>
      <ShowMoreList items={[...asArray(content), ...asArray(contents)]}>
        {(block, index) => <ContentBlock key={index} block={asRecord(block)} picker={picker} />}
      </ShowMoreList>
      <ShowMoreList items={asArray(messages).map(asRecord)}>
        {({ role, content }, index) => (
          <figure key={index}>
            <figcaption>{asText(role)}</figcaption>
            <ContentBlock block={asRecord(content)} picker={picker} />
          </figure>
        )}
      </ShowMoreList>
      {structuredContent !== undefined && (
        <Collapsible open={!picker.value || asArray(content).length === 0} summary="Structured content">
          <JsonTree value={structuredContent} onPick={pickValue} />
        </Collapsible>
      )}
      {picked ? (
        <PickedValue
          key={canonicalJson(picked)}
          {...{ connector, completed, picked }}
          onDone={() => setPicked(undefined)}
        />
      ) : (
        isPickable &&
        body != null && (
          <small>{typeof body === "string" ? "Select text" : "Click a value"} to expect it, or to capture it.</small>
        )
      )}
      <Picks connector={connector} completed={completed} />
      <Collapsible summary="Raw response">
        <JsonTree value={response.error ?? response.result} />
        <div className="row">
          <CopyButton label="Copy as JSON" value={() => prettyJson(response.error ?? response.result)} />
        </div>
      </Collapsible>
      {response.consoleOutput.length > 0 && <ConsoleOutput entries={response.consoleOutput} />}
      <Findings findings={response.findings} />
    </>
  );
}
