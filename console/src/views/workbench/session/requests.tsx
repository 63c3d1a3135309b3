/** The server's requests that wait for an answer: input, sampling and roots. */

import { useEffect, useRef, type ReactNode } from "react";
import { api } from "../../../api/client";
import { initialValues, SchemaForm } from "../../../form/schema-form";
import { asArray, asRecord, asText, isWebAddress, splitLines } from "../../../format";
import { useKeptState } from "../../../kept-state";
import { ActionButton, Form, TextArea } from "../../../ui/controls";
import { Collapsible, JsonTree, LongText } from "../../../ui/data-display";
import { Card } from "../../../ui/page";
import { ContentBlock } from "../content-block";
import { showSession, type ServerRequest, type Session } from "./state";

interface Props {
  params: Record<string, unknown>;
  /** Names the answer that is being typed. */
  draftKey: string;
  answer(answer: unknown): Promise<void>;
}

export function Requests({ session }: { session: Session }) {
  return session.requests.map((request) => <Request key={request.id} session={session} request={request} />);
}

function Request({ session: { id }, request }: { session: Session; request: ServerRequest }) {
  const container = useRef<HTMLDivElement>(null);
  // The call waits, so the request must not go unseen.
  useEffect(() => void container.current?.scrollIntoView({ block: "nearest" }), []);
  async function answer(answer: unknown) {
    await api("POST /api/sessions/{id}/answers", { id }, { request: request.id, answer });
    if (request.method === "roots/list") showSession(await api("GET /api/sessions/{id}", { id }));
  }
  const params = asRecord(request.params);
  const forms = { "sampling/createMessage": Sampling, "roots/list": Roots };
  const Answer = forms[request.method as keyof typeof forms] ?? (params.url ? PageToOpen : Elicitation);
  return (
    <div className="request" ref={container}>
      <Answer params={params} draftKey={`answer ${id} ${request.id}`} answer={answer} />
    </div>
  );
}

function InputCard({
  title,
  params,
  answer,
  children,
}: Props & { title: string; children(refusals: ReactNode): ReactNode }) {
  return (
    <Card title={title}>
      <p className="description">
        <LongText>{asText(params.message)}</LongText>
      </p>
      {children(
        <>
          <ActionButton action={() => answer({ action: "decline" })}>Decline</ActionButton>
          <ActionButton action={() => answer({ action: "cancel" })}>Dismiss</ActionButton>
        </>,
      )}
    </Card>
  );
}

/** The user sees what is sent, so an optional field starts with its default too. */
function defaultsOf(schema: Record<string, unknown>) {
  const defaults = Object.entries(asRecord(schema.properties)).map(([name, field]) => [name, asRecord(field).default]);
  return { ...Object.fromEntries(defaults), ...initialValues(schema) };
}

function Elicitation(props: Props) {
  const schema = asRecord(props.params.requestedSchema);
  const [content = defaultsOf(schema), setContent] = useKeptState<unknown>(props.draftKey);
  return (
    <InputCard {...props} title="The server asks for input">
      {(refusals) => (
        <Form submitLabel="Answer" actions={refusals} onSubmit={() => props.answer({ action: "accept", content })}>
          <SchemaForm label="Fields" schema={schema} value={content} onChange={(value) => setContent(value ?? {})} />
        </Form>
      )}
    </InputCard>
  );
}

function PageToOpen(props: Props) {
  const url = asText(props.params.url);
  return (
    <InputCard {...props} title="The server asks you to open a page">
      {(refusals) => (
        <Form submitLabel="Accept" actions={refusals} onSubmit={() => props.answer({ action: "accept" })}>
          {/* The address comes from an untrusted server, so it is shown whole. */}
          <p>
            {isWebAddress(url) ? (
              <a href={url} target="_blank" rel="noreferrer">
                {url}
              </a>
            ) : (
              <code>{url}</code>
            )}
          </p>
        </Form>
      )}
    </InputCard>
  );
}

function Sampling({ params, draftKey, answer }: Props) {
  const [text = "", setText] = useKeptState<string>(draftKey);
  const system = params.systemPrompt ? [{ role: "system", content: { text: asText(params.systemPrompt) } }] : [];
  return (
    <Card title="The server asks a model" description="No model is called. Write the answer that it should get.">
      {[...system, ...asArray(params.messages).map(asRecord)].map(({ role, content }, index) => (
        <figure key={index}>
          <figcaption>{asText(role)}</figcaption>
          {[content].flat().map((block, index) => (
            <ContentBlock key={index} block={asRecord(block)} />
          ))}
        </figure>
      ))}
      <Collapsible summary="Raw request">
        <JsonTree value={params} />
      </Collapsible>
      <Form
        submitLabel="Answer"
        actions={<ActionButton action={() => answer(null)}>Decline</ActionButton>}
        onSubmit={() => answer(text)}
      >
        <TextArea label="The model's answer" value={text} onChange={({ target }) => setText(target.value)} />
      </Form>
    </Card>
  );
}

function Roots({ draftKey, answer }: Props) {
  const [text = "", setText] = useKeptState<string>(draftKey);
  return (
    <Card title="The server asks for roots" description="Roots are the folders in which the server may work.">
      <Form submitLabel="Answer" onSubmit={() => answer(splitLines(text))}>
        <TextArea
          label="Folders"
          hint="One path on each line. Leave it empty to give none."
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
      </Form>
    </Card>
  );
}
