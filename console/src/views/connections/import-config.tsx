import { useMutation } from "@tanstack/react-query";
import { api, ApiError, type Api } from "../../api/client";
import { asRecord } from "../../format";
import { Button, Form, TextArea } from "../../ui/controls";
import { ErrorMessage, MessageText } from "../../ui/page";
import { Table } from "../../ui/table";
import { updateDefinition } from "./saving";

/** The keys that a client's config decides. A connector's other keys, such as its fixtures, are kept. */
const CLIENT_KEYS = ["url", "headers", "transport", "command", "env"];

interface Outcome {
  name: string;
  result: "Added" | "Changed" | "Unchanged" | "Left out";
  detail?: string;
  /** For a changed server: what the config now says. It is saved only on request. */
  definition?: Api["Definition"];
}

function withClientKeys(stored: Api["Definition"], pasted: Api["Definition"]) {
  const own = Object.entries(stored).filter(([key]) => !CLIENT_KEYS.includes(key));
  return asRecord({ ...pasted, ...Object.fromEntries(own) });
}

async function importServer({ name, definition }: Api["ClientServer"]): Promise<Outcome> {
  const stored = await api("GET /api/connectors/{name}", { name }).catch((error: unknown) =>
    error instanceof ApiError && error.code === "not_found" ? undefined : Promise.reject(error),
  );
  if (!stored) {
    await api("PUT /api/connectors/{name}", { name, base_version: 0 }, definition);
    return { name, result: "Added" };
  }
  if (stored.kind !== "url" && stored.kind !== "command")
    return { name, result: "Left out", detail: "That name is taken by a connector that is not an MCP server." };
  const params = { name, dry_run: true, draft: stored.activeVersion == null };
  const { changes } = await api("PUT /api/connectors/{name}", params, withClientKeys(stored.definition, definition));
  if (changes.length === 0) return { name, result: "Unchanged" };
  return { name, result: "Changed", detail: changes.map(({ path }) => `\`${path}\``).join(", "), definition };
}

async function importConfig(field: (name: string) => string) {
  const { connectors, skipped, disabled } = await api("POST /api/client-config", {}, { text: field("text") });
  const leftOut = (name: string, detail: string): Outcome => ({ name, result: "Left out", detail });
  const outcomes: Outcome[] = [];
  for (const server of connectors) {
    const refused = (error: unknown) =>
      error instanceof ApiError ? leftOut(server.name, `${error.message}. ${error.fix}`) : Promise.reject(error);
    outcomes.push(await importServer(server).catch(refused));
  }
  outcomes.push(...skipped.map(({ name, message, fix }) => leftOut(name, `${message}. ${fix}`)));
  outcomes.push(...disabled.map((name) => leftOut(name, "It is turned off in the config.")));
  return (
    <div role="status" aria-label="Servers in the config">
      <Table
        rows={outcomes}
        rowKey={({ name }) => name}
        empty={<p className="muted">The config has no servers.</p>}
        columns={{
          Server: ({ name }) => name,
          Result: ({ result }) => result,
          Detail: ({ detail }) => <MessageText>{detail}</MessageText>,
          Actions: ({ name, definition }) => definition && <UpdateButton name={name} definition={definition} />,
        }}
      />
    </div>
  );
}

function UpdateButton({ name, definition }: Api["ClientServer"]) {
  const update = useMutation({
    mutationFn: () => updateDefinition(name, (stored) => withClientKeys(stored, definition)),
  });
  if (update.data) return `Saved as version ${update.data.version}.`;
  return (
    <>
      <Button requiredRole="editor" disabled={update.isPending} onClick={() => update.mutate()}>
        Update
      </Button>
      <ErrorMessage error={update.error} />
    </>
  );
}

export function ImportConfig() {
  return (
    <Form submitLabel="Add servers" onSubmit={importConfig}>
      <TextArea
        label="Config"
        name="text"
        required
        rows={8}
        placeholder='{ "mcpServers": { … } }'
        hint="From Claude, Codex, Cursor, Gemini CLI, VS Code, Windsurf or Zed. Credentials in the config are stored as secrets."
      />
    </Form>
  );
}
