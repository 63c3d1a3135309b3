/** Signing in to a server with OAuth, under `toolvouch inspect`. */

import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api, ApiError, type Api } from "../../../api/client";
import { apiQuery } from "../../../api/queries";
import { asRecord, asText, formatDuration, humanize, isWebAddress } from "../../../format";
import { CodeBlock, Collapsible } from "../../../ui/data-display";
import { ErrorMessage, MessageText } from "../../../ui/page";
import { restart } from "./state";

const POLL_MS = 500;

export function useSignIn(connector: Api["Connector"], isOffered: boolean) {
  const { name } = connector;
  const progress = useQuery({
    ...apiQuery("GET /api/connectors/{name}/sign-in", isOffered ? { name } : skipToken),
    refetchInterval: ({ state }) => (state.data?.state === "waiting" ? POLL_MS : false),
    refetchIntervalInBackground: true,
  });
  const state = progress.data?.state;
  const [isAwaited, setAwaited] = useState(false);
  const starting = useMutation({
    async mutationFn(tab: Window | null) {
      try {
        const { url } = await api("POST /api/connectors/{name}/sign-in", { name });
        if (!isWebAddress(url)) throw new ApiError({ message: "The provider's sign-in page is not a web address" });
        tab?.location.assign(url);
        return url;
      } catch (error) {
        tab?.close();
        throw error;
      } finally {
        await progress.refetch();
      }
    },
    onSuccess: () => setAwaited(true),
  });
  useEffect(() => {
    if (state === "waiting") setAwaited(true);
    if (state !== "signed_in" || !isAwaited) return;
    setAwaited(false);
    void restart(connector);
  }, [state, isAwaited]);
  function start() {
    // A browser allows a new tab only during the click, and finding the provider takes longer.
    const tab = window.open("", "_blank");
    if (tab) tab.opener = null;
    starting.mutate(tab);
  }
  return { start, isStarting: starting.isPending, url: starting.data, error: starting.error, progress: progress.data };
}

const SUMMARIES: Record<string, string> = {
  waiting: "Waiting for you to sign in",
  signed_in: "Signed in",
  failed: "Signing in failed",
};

export function SignInSteps({ url, error, progress }: ReturnType<typeof useSignIn>) {
  const { state = "none", message, exchanges = [] } = progress ?? {};
  return (
    <>
      <ErrorMessage error={error} />
      {state !== "none" && (
        <Collapsible key={state} open={state !== "signed_in"} summary={SUMMARIES[state]}>
          {message && !error && (
            <p className={state === "failed" ? "note danger" : "note"}>
              <MessageText>{message}</MessageText>
            </p>
          )}
          <Exchanges exchanges={exchanges} />
          {state === "waiting" && url && (
            <p>
              If no tab has opened,{" "}
              <a href={url} target="_blank" rel="noreferrer">
                open the provider's page
              </a>
              .
            </p>
          )}
        </Collapsible>
      )}
    </>
  );
}

export function Exchanges({ exchanges }: { exchanges: unknown[] }) {
  return (
    <ol className="exchanges" aria-label="HTTP requests">
      {exchanges.map(asRecord).map(({ purpose, method, url, status, durationMs, excerpt }, index) => {
        const line = (
          <>
            {humanize(asText(purpose))} <code>{`${asText(method)} ${asText(url)}`}</code>{" "}
            <span className="muted">
              {asText(status ?? "No answer")} · {formatDuration(Number(durationMs))}
            </span>
          </>
        );
        return (
          <li key={index}>
            {excerpt ? (
              <Collapsible summary={line}>
                <CodeBlock>{asText(excerpt)}</CodeBlock>
              </Collapsible>
            ) : (
              line
            )}
          </li>
        );
      })}
    </ol>
  );
}
