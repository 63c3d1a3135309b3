import { useMemo } from "react";
import type { Api } from "../../api/client";
import { isRecord, list, record, text } from "../../format";
import { readJson } from "../../json";
import { ConsoleOutput, Fix } from "../../ui/evidence";
import { Findings } from "../../ui/findings";
import { Some } from "../../ui/show-more-list";
import { Block, Fold, LongText, Tree } from "../../ui/value";

export function Result({ called }: { called: Api["Called"] }) {
  const { content, messages, contents, structuredContent } = record(called.result);
  const error = record(called.error);
  return (
    <>
      {called.error != null && (
        <p className="note bad">
          <strong>{text(error.code)}</strong> <LongText>{text(error.message)}</LongText>
        </p>
      )}
      <Fix>{text(error.fix)}</Fix>
      <Some of={[...list(content), ...list(contents)]}>
        {(block, at) => <Content key={at} block={record(block)} />}
      </Some>
      <Some of={list(messages).map(record)}>
        {({ role, content }, at) => (
          <figure key={at}>
            <figcaption>{text(role)}</figcaption>
            <Content block={record(content)} />
          </figure>
        )}
      </Some>
      {structuredContent !== undefined && (
        <Fold open={list(content).length === 0} summary="Structured content">
          <Tree value={structuredContent} />
        </Fold>
      )}
      <Fold summary="As it was sent">
        <Tree value={called.error ?? called.result} />
      </Fold>
      {called.consoleOutput.length > 0 && <ConsoleOutput entries={called.consoleOutput} />}
      <Findings of={called.findings} />
    </>
  );
}

function Content({ block }: { block: Record<string, unknown> }) {
  if (isRecord(block.resource)) return <Content block={block.resource} />;
  const [media, data] = [text(block.mimeType), block.data ?? block.blob];
  const source = typeof data === "string" && /^\w+\/[\w.+-]+$/.test(media) && `data:${media};base64,${data}`;
  if (typeof block.text === "string") return <Text>{block.text}</Text>;
  if (source && media.startsWith("image/")) return <img className="media" alt="An image in the result" src={source} />;
  if (source && media.startsWith("audio/"))
    return <audio className="media" controls aria-label="Audio in the result" src={source} />;
  if (block.type !== "resource_link") return <Tree value={block} />;
  // It is not a link: its address is a server's choice.
  return (
    <p className="note">
      <strong>{text(block.name)}</strong> <code>{text(block.uri)}</code>{" "}
      <span className="line muted">{text(block.description)}</span>
    </p>
  );
}

function Text({ children }: { children: string }) {
  const parsed = useMemo(() => asJson(children), [children]);
  return parsed ? <Tree value={parsed} /> : <Block>{children}</Block>;
}

function asJson(source: string): unknown {
  try {
    return /^\s*[[{]/.test(source) && readJson(source);
  } catch {
    return undefined;
  }
}
