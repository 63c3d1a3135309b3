import { createStore } from "../store";
import { ApiError, stream } from "./client";

export type Topic = "setup" | "runs" | "executions" | "health" | "incidents";

/** A topic's mark differs once it has changed on the server. */
export const marks = createStore<Partial<Record<Topic, string>>>({});
export const connection = createStore<"connecting" | "live" | "lost" | "signed_out">("connecting");

/** Raised to make every view read again. */
export const epoch = createStore(0);
export const readAgain = () => epoch.set(epoch.get() + 1);

const RETRY_MS = 1000;

async function follow(signal: AbortSignal) {
  const onEvent = (_: string, now: unknown) => {
    if (connection.get() === "lost") readAgain();
    marks.set(now as Record<Topic, string>);
    connection.set("live");
  };
  while (!signal.aborted) {
    try {
      await stream("GET /api/changes", {}, undefined, { signal, onEvent });
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof ApiError && error.code === "unauthenticated") return connection.set("signed_out");
      connection.set("lost");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/** A hidden tab lets go of its stream, since a browser gives all tabs six connections between them. */
export function followChanges() {
  let following = new AbortController();
  const update = () => {
    following.abort();
    following = new AbortController();
    if (!document.hidden) void follow(following.signal);
  };
  document.addEventListener("visibilitychange", update);
  update();
  return () => {
    document.removeEventListener("visibilitychange", update);
    following.abort();
  };
}
