import { useEffect, useRef, useState } from "react";
import { epoch, marks, readAgain, type Topic } from "./changes";
import { api, type Params, type Reply, type Route } from "./client";

export interface Loading<T> {
  data?: T;
  error?: Error;
}

/** Reads a route, and again when one of `topics` changes. With no topics it is read once. Null params read nothing. */
export function useApi<R extends Route>(
  route: R,
  params: Params<R> | null,
  topics: Topic[] = ["setup"],
): Loading<Reply<R>> {
  const key = JSON.stringify([route, params]);
  const [now, round] = [marks.use(), epoch.use()];
  const version = topics.map((topic) => `${round}${now[topic]}`).join();
  const [state, setState] = useState<Loading<Reply<R>> & { key?: string; order: number }>({ order: 0 });
  const asked = useRef(0);
  const wanted = useRef<AbortController>(null);
  useEffect(() => {
    const own = (wanted.current = new AbortController());
    return () => own.abort();
  }, [key]);
  // A change does not abort the read before it, or a busy workspace would never be shown.
  useEffect(() => {
    if (params === null) return;
    const [order, signal] = [++asked.current, wanted.current?.signal];
    const settle = (outcome: Loading<Reply<R>>) =>
      signal?.aborted ||
      setState((old) =>
        old.order > order ? old : { data: old.key === key ? old.data : undefined, ...outcome, key, order },
      );
    api(route, params, undefined, signal).then(
      (data) => settle({ data }),
      (error: Error) => settle({ error }),
    );
  }, [key, version]);
  return state.key === key ? state : {};
}

/** Something that a person sets off. It is aborted by `cancel`, by the next one, and by leaving the view. */
export function useAction<T = unknown>() {
  const [state, setState] = useState<Loading<T> & { busy?: boolean; cancelled?: boolean }>({});
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);
  async function run(work: (signal: AbortSignal) => Promise<T>) {
    running.current?.abort();
    const { signal } = (running.current = new AbortController());
    setState({ busy: true });
    try {
      const data = await work(signal);
      if (!signal.aborted) setState({ data });
    } catch (error) {
      if (!signal.aborted) setState({ error: error as Error });
    }
    readAgain();
  }
  function cancel() {
    running.current?.abort();
    setState({ cancelled: true });
  }
  return { ...state, run, cancel };
}

/** State that lasts as long as the browser's tab. It may hold arguments, so it is not kept for longer. */
export function useRemembered<T>(key: string, initial: T) {
  const [value, setValue] = useState<T>(() => JSON.parse(sessionStorage.getItem(key) ?? "null") ?? initial);
  function remember(next: T) {
    setValue(next);
    try {
      sessionStorage.setItem(key, JSON.stringify(next));
    } catch {
      // It is too large to keep, and still works.
    }
  }
  return [value, remember] as const;
}
