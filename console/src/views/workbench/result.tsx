import { useMemo } from "react";
import type { Api } from "../../api/client";
import { asArray, asRecord, asText, isRecord } from "../../format";
import { readJson } from "../../json";
import { CodeBlock, Collapsible, JsonTree, LongText } from "../../ui/data-display";
import { ConsoleOutput, FixHint } from "../../ui/execution-output";
import { Findings } from "../../ui/findings";
import { ShowMoreList } from "../../ui/show-more-list";

export function Result({ response }: { response: Api["Called"] }) {
  const { content, messages, contents, structuredContent } = asRecord(response.result);
  const error = asRecord(response.error);
  return (
    <>
      {response.error != null && (
        <p className="note danger">
          <strong>{asText(error.code)}</strong> <LongText>{asText(error.message)}</LongText>
        </p>
      )}
      <FixHint>{asText(error.fix)}</FixHint>
      <ShowMoreList items={[...asArray(content), ...asArray(contents)]}>
        {(block, index) => <ContentBlock key={index} block={asRecord(block)} />}
      </ShowMoreList>
      <ShowMoreList items={asArray(messages).map(asRecord)}>
        {({ role, content }, index) => (
          <figure key={index}>
            <figcaption>{asText(role)}</figcaption>
            <ContentBlock block={asRecord(content)} />
          </figure>
        )}
      </ShowMoreList>
      {structuredContent !== undefined && (
        <Collapsible open={asArray(content).length === 0} summary="Structured content">
          <JsonTree value={structuredContent} />
        </Collapsible>
      )}
      <Collapsible summary="Raw response">
        <JsonTree value={response.error ?? response.result} />
      </Collapsible>
      {response.consoleOutput.length > 0 && <ConsoleOutput entries={response.consoleOutput} />}
      <Findings findings={response.findings} />
    </>
  );
}

function ContentBlock({ block }: { block: Record<string, unknown> }) {
  if (isRecord(block.resource)) return <ContentBlock block={block.resource} />;
  const mimeType = asText(block.mimeType);
  const data = block.data ?? block.blob;
  const source = typeof data === "string" && /^\w+\/[\w.+-]+$/.test(mimeType) && `data:${mimeType};base64,${data}`;
  if (typeof block.text === "string") return <TextContent>{block.text}</TextContent>;
  if (source && mimeType.startsWith("image/"))
    return <img className="media" alt="An image in the result" src={source} />;
  if (source && mimeType.startsWith("audio/"))
    return <audio className="media" controls aria-label="Audio in the result" src={source} />;
  if (typeof block.blob === "string")
    return <BlobContent base64={block.blob} uri={asText(block.uri)} mimeType={mimeType} />;
  if (block.type !== "resource_link") return <JsonTree value={block} />;
  // The URI comes from an untrusted server, so it is not shown as a link.
  return (
    <p className="note">
      <strong>{asText(block.name)}</strong> <code>{asText(block.uri)}</code>{" "}
      <span className="line muted">{asText(block.description)}</span>
    </p>
  );
}

function BlobContent({ base64, uri, mimeType }: { base64: string; uri: string; mimeType: string }) {
  const text = useMemo(() => decodeText(base64), [base64]);
  const fileName = /[\w.-]+$/.exec(uri)?.[0] ?? "blob";
  return (
    <>
      {text !== undefined && <TextContent>{text}</TextContent>}
      <p>
        {/* With the server's own media type, a browser might show the file as a page. */}
        <a download={fileName} href={`data:application/octet-stream;base64,${base64}`}>
          Download {fileName}
        </a>{" "}
        <small>{mimeType}</small>
      </p>
    </>
  );
}

/** `undefined` for binary data. */
function decodeText(base64: string) {
  try {
    const binary = atob(base64);
    const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
    return bytes.includes(0) ? undefined : new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

function TextContent({ children }: { children: string }) {
  const parsed = useMemo(() => asJson(children), [children]);
  return parsed ? <JsonTree value={parsed} /> : <CodeBlock>{children}</CodeBlock>;
}

function asJson(source: string): unknown {
  try {
    return /^\s*[[{]/.test(source) && readJson(source);
  } catch {
    return undefined;
  }
}
