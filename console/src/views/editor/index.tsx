import { useApi } from "../../api/hooks";
import { href, navigate, useRoute } from "../../router";
import { Loaded, Page } from "../../ui/page";
import { Tool } from "./tool";

export function ToolEditor() {
  const [, name] = useRoute().segments;
  const tools = useApi("GET /api/connectors", { limit: 1000 }).data?.data.filter(({ kind }) => kind === "code");
  const connector = useApi("GET /api/connectors/{name}", name ? { name, draft: true } : null);
  const picker = (
    <select
      className="picker"
      aria-label="Tool"
      value={name ?? ""}
      onChange={({ target }) => navigate(href(["editor", target.value].filter(Boolean)))}
    >
      <option value="">A new tool</option>
      {tools?.map(({ name }) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
  return (
    <Page
      title="Tool editor"
      about="Write a tool in JavaScript or TypeScript, and try it in the sandbox."
      actions={picker}
    >
      {name ? <Loaded of={connector}>{(connector) => <Tool key={name} connector={connector} />}</Loaded> : <Tool />}
    </Page>
  );
}
