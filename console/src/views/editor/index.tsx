import { skipToken, useQuery } from "@tanstack/react-query";
import { apiQuery } from "../../api/queries";
import { href, navigate, useRoute } from "../../router";
import { Page, QueryResult } from "../../ui/page";
import { ToolForm } from "./tool-form";

export function ToolEditor() {
  const [, name] = useRoute().segments;
  const tools = useQuery(apiQuery("GET /api/connectors", { limit: 1000 })).data?.data.filter(
    ({ kind }) => kind === "code",
  );
  // The editor copies the code when it opens, so it must not start from cached data.
  const connector = useQuery({
    ...apiQuery("GET /api/connectors/{name}", name ? { name, draft: true } : skipToken),
    gcTime: 0,
  });
  const picker = (
    <select
      className="picker"
      aria-label="Tool"
      value={name ?? ""}
      onChange={({ target }) => navigate(href(["editor", target.value].filter(Boolean)))}
    >
      <option value="">New tool</option>
      {tools?.map(({ name }) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
  return (
    <Page
      title="Tool editor"
      description="Write a tool in JavaScript or TypeScript, and test it in the sandbox."
      actions={picker}
    >
      {name ? (
        <QueryResult query={connector}>{(connector) => <ToolForm key={name} connector={connector} />}</QueryResult>
      ) : (
        <ToolForm />
      )}
    </Page>
  );
}
