import { skipToken, useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, ApiError, type Api } from "../../api/client";
import { apiQuery, cursorPagesQuery } from "../../api/queries";
import { formatTime } from "../../format";
import { ActionButton, Button } from "../../ui/controls";
import { ChangeTable } from "../../ui/data-display";
import { Card, ErrorMessage, QueryResult } from "../../ui/page";
import { Pagination } from "../../ui/pagination";
import { StatusBadge } from "../../ui/status-badge";
import { Table } from "../../ui/table";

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
  const comparison = useQuery(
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
    <Card title="Versions" description="A draft is run before it becomes active.">
      <Table
        rows={versions.data?.data ?? []}
        rowKey={(row) => row.version}
        columns={{
          Version: ({ version }) => (
            <>
              {version} {version === activeVersion && <StatusBadge status="active" />}
              {version === draftVersion && <StatusBadge status="draft" />}
            </>
          ),
          Saved: ({ createdAt, author }) => (
            <>
              {formatTime(createdAt)} <small className="line">{author}</small>
            </>
          ),
          Actions: ({ version }) => (
            <div className="row">
              {version === draftVersion && (
                <Button
                  primary
                  requiredRole="editor"
                  disabled={activation.isPending}
                  onClick={() => activation.mutate({ force: false })}
                >
                  Activate
                </Button>
              )}
              {version !== latestVersion && <Button onClick={() => setFrom(version)}>Compare</Button>}
              {version !== latestVersion && (
                <ActionButton action={() => restore(version)}>Restore as draft</ActionButton>
              )}
            </div>
          ),
        }}
      />
      <ErrorMessage error={activation.error} />
      {isRefused && (
        <div className="row">
          <Button requiredRole="editor" onClick={() => activation.mutate({ force: true })}>
            Activate anyway
          </Button>
        </div>
      )}
      <Pagination query={versions} />
      {from && (
        <h3>
          From version {from} to {latestVersion}
        </h3>
      )}
      {from && <QueryResult query={comparison}>{({ changes }) => <ChangeTable changes={changes} />}</QueryResult>}
    </Card>
  );
}
