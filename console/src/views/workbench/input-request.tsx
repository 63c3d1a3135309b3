import { useState } from "react";
import { initialValues, SchemaForm } from "../../form/schema-form";
import { asRecord, asText } from "../../format";
import { Form } from "../../ui/controls";
import { Card } from "../../ui/page";
import type { Call, CompletedCall } from "./capabilities";

/** A request is a separate message or, since protocol revision 2026-07-28, part of a result. */
function requestsIn(transcript: unknown[]) {
  const received = transcript
    .map(asRecord)
    .filter(({ kind }) => kind === "received")
    .map(({ content }) => asRecord(content));
  return received
    .flatMap((message) => [message, ...Object.values(asRecord(asRecord(message.result).inputRequests)).map(asRecord)])
    .filter(({ method }) => method === "elicitation/create")
    .map(({ params }) => asRecord(params));
}

/** A form for the first elicitation request that the call did not answer. */
export function InputRequest({
  completed: { call, response },
  onAnswer,
}: {
  completed: CompletedCall;
  onAnswer(call: Call): void;
}) {
  const answered = call.respond ?? [];
  const request = requestsIn(response.transcript ?? [])[answered.length];
  const schema = asRecord(request?.requestedSchema);
  const [content, setContent] = useState<unknown>(initialValues(schema));
  if (!request) return null;
  const url = asText(request.url);
  const answer = url ? { action: "accept" } : { action: "accept", content };
  return (
    <Card
      title={url ? "The server asked you to open a page" : "The server asked for input"}
      description="The request was declined. If you answer it, the whole call runs again."
    >
      <p>{asText(request.message)}</p>
      {url && (
        <p>
          {/* The address comes from an untrusted server, so it is shown whole, and only a web address is a link. */}
          {/^https?:\/\//i.test(url) ? (
            <a href={url} target="_blank" rel="noreferrer">
              {url}
            </a>
          ) : (
            <code>{url}</code>
          )}
        </p>
      )}
      <Form
        submitLabel={url ? "Call again, and accept" : "Call again with this answer"}
        onSubmit={async () => onAnswer({ ...call, respond: [...answered, answer] })}
      >
        {!url && <SchemaForm label="Answer" schema={schema} value={content} onChange={setContent} />}
      </Form>
    </Card>
  );
}
