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
import { showSaved } from "./saving";

interface Props {
  connector: Api["Connector"];
  /** The page has changes that are in no version. */
  hasUnsavedChanges?: boolean;
  onRestored?(): void;
}

function describeActivation({ activeVersion, run }: Api["Activated"]) {
  if (run.verdict === "passed") return `Version ${activeVersion} is active. Its fixtures passed.`;
  if (run.verdict === "reachable_only")
    return `Version ${activeVersion} is active, but no fixture was run, so it is not known to work. To add one, save a call in the workbench.`;
  return `Version ${activeVersion} is active, although its run did not pass. ${run.summary}`;
}

export function Versions({ connector, hasUnsavedChanges, onRestored }: Props) {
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
    await showSaved(saved, true);
    onRestored?.();
  };
  function activate(force: boolean) {
    const question = `Your unsaved changes are not part of version ${draftVersion}. Activate that version without them?`;
    if (!hasUnsavedChanges || confirm(question)) activation.mutate({ force });
  }
  return (
    <Card
      title="Versions"
      description="Activating a draft runs its fixtures first. Without fixtures, nothing shows that it works."
    >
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
                <Button primary requiredRole="editor" disabled={activation.isPending} onClick={() => activate(false)}>
                  Activate
                </Button>
              )}
              {version !== latestVersion && <Button onClick={() => setFrom(version)}>Compare</Button>}
              {version !== latestVersion && (
                <ActionButton
                  confirm={hasUnsavedChanges ? `Replace your unsaved changes with version ${version}?` : undefined}
                  action={() => restore(version)}
                >
                  Restore as draft
                </ActionButton>
              )}
            </div>
          ),
        }}
      />
      {activation.data && (
        <p role="status" className={activation.data.run.verdict === "passed" ? "note success" : "note warning"}>
          {describeActivation(activation.data)}
        </p>
      )}
      <ErrorMessage error={activation.error} />
      {isRefused && (
        <div className="row">
          <Button requiredRole="editor" onClick={() => activate(true)}>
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
