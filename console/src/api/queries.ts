import { infiniteQueryOptions, queryOptions, skipToken, type SkipToken } from "@tanstack/react-query";
import { asArray, asRecord } from "../format";
import { api, type Params, type ResponseBody } from "./client";
import { ROUTE_TOPICS, type QueryRoute, type Topic } from "./topics";

/** Options for `useQuery`. With `skipToken` as the parameters, nothing is requested. */
export function apiQuery<R extends QueryRoute>(route: R, params: Params<R> | SkipToken) {
  const topics: Topic[] = ROUTE_TOPICS[route];
  return queryOptions({
    queryKey: [route, params === skipToken ? null : params] as const,
    queryFn: params === skipToken ? skipToken : ({ signal }) => api(route, params, undefined, signal),
    meta: { topics },
    // Without topics nothing invalidates the data, so it is cached only while a view shows it.
    ...(topics.length === 0 && { staleTime: Infinity, gcTime: 0 }),
  });
}

type CursorRoute = { [R in QueryRoute]: "cursor" extends keyof Params<R> ? R : never }[QueryRoute];

type Item<R extends CursorRoute> = ResponseBody<R> extends { data: (infer T)[] } ? T : never;

/** Options for `useQuery`. Its data is the items of every page. */
export function allPagesQuery<R extends CursorRoute>(route: R, params: Params<R>) {
  const topics: Topic[] = ROUTE_TOPICS[route];
  return queryOptions({
    queryKey: [route, params, "all"] as const,
    async queryFn({ signal }) {
      const items: Item<R>[] = [];
      let cursor: unknown;
      do {
        const page = asRecord(await api(route, { ...params, limit: 1000, cursor }, undefined, signal));
        items.push(...(page.data as Item<R>[]));
        cursor = page.nextCursor;
      } while (cursor);
      return items;
    },
    meta: { topics },
  });
}

/** Options for `useInfiniteQuery`, for a route that has `cursor` and `nextCursor`. */
export function cursorPagesQuery<R extends CursorRoute>(route: R, params: Params<R>) {
  return pagesQuery(route, params, (page) => {
    const { nextCursor } = asRecord(page);
    return nextCursor ? { ...params, cursor: nextCursor } : undefined;
  });
}

/**
 * Options for `useInfiniteQuery`. Its data is the current page alone, so a refetch is always one request.
 * A page parameter lists the request parameters of each page after the first, which gives the way back.
 * It is also stored in the browser's history entry, so that Back returns to the same page of the list.
 */
export function pagesQuery<R extends QueryRoute>(
  route: R,
  params: Params<R>,
  nextParams: (page: ResponseBody<R>, current: Params<R>) => Params<R> | undefined,
) {
  const key = JSON.stringify([route, params]);
  const remembered = () => asArray(asRecord(history.state)[key]) as Params<R>[];
  return infiniteQueryOptions({
    queryKey: [route, params, "pages"] as const,
    queryFn({ pageParam, signal }) {
      if (pageParam.length !== remembered().length)
        history.replaceState({ ...asRecord(history.state), [key]: pageParam }, "");
      return api(route, pageParam.at(-1) ?? params, undefined, signal);
    },
    initialPageParam: remembered(),
    getNextPageParam(page, _pages, visited) {
      const next = nextParams(page, visited.at(-1) ?? params);
      return next === undefined ? undefined : [...visited, next];
    },
    getPreviousPageParam: (_page, _pages, visited) => (visited.length > 0 ? visited.slice(0, -1) : undefined),
    maxPages: 1,
    select: ({ pages }) => pages[0],
    meta: { topics: ROUTE_TOPICS[route] },
    // A link to a list opens its first page.
    gcTime: 0,
  });
}
