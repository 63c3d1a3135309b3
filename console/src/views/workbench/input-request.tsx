import { useState } from "react";
import { SchemaForm, startOf } from "../../form/schema-form";
import { record, text } from "../../format";
import { Form } from "../../ui/controls";
import { Card } from "../../ui/page";
import type { Call, Made } from "./capabilities";

/** A request comes as a message of its own, or from 2026-07-28 on inside a result. */
function requestsIn(transcript: unknown[]) {
  const received = transcript
    .map(record)
    .filter(({ kind }) => kind === "received")
    .map(({ content }) => record(content));
  return received
    .flatMap((message) => [message, ...Object.values(record(record(message.result).inputRequests)).map(record)])
    .filter(({ method }) => method === "elicitation/create")
    .map(({ params }) => record(params));
}

/** The first request that the call had no answer for. */
export function InputRequest({ made: { call, called }, onAnswer }: { made: Made; onAnswer(call: Call): void }) {
  const answered = call.respond ?? [];
  const request = requestsIn(called.transcript ?? [])[answered.length];
  const schema = record(request?.requestedSchema);
  const [content, setContent] = useState<unknown>(startOf(schema));
  if (!request) return null;
  return (
    <Card title="The server asked for input" about="It was declined this time. Answering makes the whole call again.">
      <p>
        {text(request.message)} {request.url ? <code>{text(request.url)}</code> : null}
      </p>
      <Form
        submit="Call again with this answer"
        onSubmit={async () => onAnswer({ ...call, respond: [...answered, { action: "accept", content }] })}
      >
        <SchemaForm label="Answer" schema={schema} value={content} onChange={setContent} />
      </Form>
    </Card>
  );
}
