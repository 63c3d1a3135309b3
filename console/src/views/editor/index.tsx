import { skipToken, useQuery } from "@tanstack/react-query";
import { allPagesQuery, apiQuery } from "../../api/queries";
import { href, Link, navigate, useRoute } from "../../router";
import { EmptyState, Page, QueryResult } from "../../ui/page";
import { ToolForm } from "./tool-form";

export function ToolEditor() {
  const [, name] = useRoute().segments;
  const tools = useQuery(allPagesQuery("GET /api/connectors", {})).data?.filter(({ kind }) => kind === "code");
  const connector = useQuery(apiQuery("GET /api/connectors/{name}", name ? { name, draft: true } : skipToken));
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
        <QueryResult query={connector}>
          {(connector) =>
            connector.kind === "code" ? (
              <ToolForm key={name} connector={connector} />
            ) : (
              <EmptyState title={`${name} is not a JavaScript tool`}>
                It has no code to edit here. Change it on its{" "}
                <Link to={href(["connections", name, "definition"])}>definition page</Link>.
              </EmptyState>
            )
          }
        </QueryResult>
      ) : (
        <ToolForm />
      )}
    </Page>
  );
}
