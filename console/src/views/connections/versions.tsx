import { skipToken, useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, ApiError, type Api } from "../../api/client";
import { apiQuery, cursorPagesQuery } from "../../api/queries";
import { time } from "../../format";
import { Action, Button } from "../../ui/controls";
import { Card, Loaded, Problem } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { Status } from "../../ui/status";
import { Table } from "../../ui/table";
import { Changes } from "../../ui/value";

export function Versions({
  connector,
  onRestored,
}: {
  connector: Api["Connector"];
  onRestored?(saved: Api["Saved"]): void;
}) {
  const { name, activeVersion, draftVersion, latestVersion } = connector;
  const versions = useInfiniteQuery(cursorPagesQuery("GET /api/connectors/{name}/versions", { name, limit: 10 }));
  const [from, setFrom] = useState<number>();
  const compared = useQuery(
    apiQuery("GET /api/connectors/{name}/compare", from ? { name, from, to: latestVersion } : skipToken),
  );
  const activation = useMutation({
    mutationFn: (options: { force: boolean }) => api("POST /api/connectors/{name}/activate", { name }, options),
  });
  const isRefused = activation.error instanceof ApiError && activation.error.code === "activation_refused";
  const restore = async (version: number) => {
    const saved = await api(
      "POST /api/connectors/{name}/versions/{version}/restore",
      { name, version },
      { draft: true },
    );
    onRestored?.(saved);
  };
  return (
    <Card title="Versions" about="A draft is run before it becomes active.">
      <Table
        rows={versions.data?.data ?? []}
        id={(row) => row.version}
        columns={{
          Version: ({ version }) => (
            <>
              {version} {version === activeVersion && <Status of="active" />}
              {version === draftVersion && <Status of="draft" />}
            </>
          ),
          Saved: ({ createdAt, author }) => (
            <>
              {time(createdAt)} <small className="line">{author}</small>
            </>
          ),
          Actions: ({ version }) => (
            <div className="row">
              {version === draftVersion && (
                <Button
                  primary
                  needs="editor"
                  disabled={activation.isPending}
                  onClick={() => activation.mutate({ force: false })}
                >
                  Activate
                </Button>
              )}
              {version !== latestVersion && <Button onClick={() => setFrom(version)}>Compare</Button>}
              {version !== latestVersion && <Action run={() => restore(version)}>Restore as draft</Action>}
            </div>
          ),
        }}
      />
      <Problem error={activation.error} />
      {isRefused && (
        <div className="row">
          <Button needs="editor" onClick={() => activation.mutate({ force: true })}>
            Force it
          </Button>
        </div>
      )}
      <Pagination query={versions} />
      {from && (
        <h3>
          From version {from} to {latestVersion}
        </h3>
      )}
      {from && <Loaded of={compared}>{({ changes }) => <Changes of={changes} />}</Loaded>}
    </Card>
  );
}
