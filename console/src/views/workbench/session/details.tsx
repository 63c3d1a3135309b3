/** What each side of a session says about itself. */

import { asRecord, asText, splitLines } from "../../../format";
import { useSessionState } from "../../../kept-state";
import { Checkbox, Form, TextArea } from "../../../ui/controls";
import { CodeBlock, JsonTree } from "../../../ui/data-display";
import { DescriptionList } from "../../../ui/page";
import { changeSettings, clientCapabilitiesKey, type ClientCapabilities, type Session } from "./state";

export function ServerDetails({ session }: { session: Session }) {
  const { serverInfo, capabilities, instructions, protocolVersion, transport } = session;
  const { name, title, version } = asRecord(serverInfo);
  return (
    <>
      <DescriptionList
        items={{
          Name: asText(title ?? name),
          Version: asText(version),
          Revision: protocolVersion,
          Transport: transport,
        }}
      />
      {instructions && (
        <figure>
          <figcaption>Instructions</figcaption>
          <CodeBlock>{instructions}</CodeBlock>
        </figure>
      )}
      <JsonTree value={{ capabilities, serverInfo }} />
    </>
  );
}

export function ClientSettings({ session, isOpen }: { session: Session; isOpen: boolean }) {
  const [declared = {}, setDeclared] = useSessionState<ClientCapabilities>(clientCapabilitiesKey(session.connector));
  async function setRoots(field: (name: string) => string) {
    await changeSettings(session, { roots: splitLines(field("roots")) });
    return "The roots are set.";
  }
  const roots = session.roots.join("\n");
  return (
    <>
      {isOpen && (
        <Form submitLabel="Set roots" onSubmit={setRoots}>
          <TextArea
            key={roots}
            label="Roots"
            name="roots"
            rows={2}
            defaultValue={roots}
            hint="The folders in which the server may work, one on each line."
          />
        </Form>
      )}
      <div className="row">
        {(["sampling", "roots"] as const).map((capability) => (
          <Checkbox
            key={capability}
            label={`Declare ${capability}`}
            checked={declared[capability] ?? true}
            onChange={({ target }) => setDeclared({ ...declared, [capability]: target.checked })}
          />
        ))}
      </div>
      <small>A server may list other tools for a client that lacks these. A change applies after Restart.</small>
    </>
  );
}
