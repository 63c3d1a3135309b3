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
  return (
    <Card
      title="The server asked for input"
      description="The request was declined. If you answer it, the whole call runs again."
    >
      <p>
        {asText(request.message)} {request.url ? <code>{asText(request.url)}</code> : null}
      </p>
      <Form
        submitLabel="Call again with this answer"
        onSubmit={async () => onAnswer({ ...call, respond: [...answered, { action: "accept", content }] })}
      >
        <SchemaForm label="Answer" schema={schema} value={content} onChange={setContent} />
      </Form>
    </Card>
  );
}
