import { MutationCache, notifyManager, QueryCache, QueryClient, type Query } from "@tanstack/react-query";
import { isUnauthenticated } from "./client";
import { connection } from "./connection";
import { TOPICS, type Topic } from "./topics";

declare module "@tanstack/react-query" {
  interface Register {
    queryMeta: { topics: Topic[] };
  }
}

// The default scheduler is a timer, and browsers delay timers in background tabs.
notifyManager.setScheduler(queueMicrotask);

export const queryClient = new QueryClient({
  queryCache: new QueryCache({
    onError(error) {
      if (isUnauthenticated(error)) connection.set("signed_out");
    },
  }),
  // The change feed reports the same change, but up to half a second later.
  mutationCache: new MutationCache({ onSettled: () => invalidateTopics(TOPICS) }),
  defaultOptions: {
    queries: {
      // A server on this machine can be reached while the browser is offline.
      networkMode: "always",
      // The change feed invalidates queries after it reconnects, and when the tab is shown again.
      retry: false,
      refetchOnWindowFocus: false,
      // Structural sharing would copy a long integer (see json.ts) into a plain object.
      structuralSharing: false,
    },
    mutations: { networkMode: "always" },
  },
});

export function invalidateTopics(topics: readonly Topic[]) {
  const predicate = (query: Query) => query.meta?.topics.some((topic) => topics.includes(topic)) ?? false;
  for (const query of queryClient.getQueryCache().findAll({ predicate })) void invalidate(query);
}

async function invalidate(query: Query) {
  // A request in progress may be older than the change, so a second one follows it. It is not cancelled,
  // because in a busy workspace a slow request would then never finish.
  if (query.state.fetchStatus === "fetching") await Promise.allSettled([query.promise]);
  const filters = { queryKey: query.queryKey, exact: true };
  // Unused data is removed, so that a view never opens with data that is known to be stale.
  if (query.getObserversCount() === 0) queryClient.removeQueries(filters);
  else await queryClient.invalidateQueries(filters, { cancelRefetch: false });
}
