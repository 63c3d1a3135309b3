import { getKept, setKept, useKeptState } from "../kept-state";
import { invalidateTopics } from "./query-client";
import { TOPICS } from "./topics";

/** A result can have megabytes, so only the most recent ones are kept. */
const MAX_FINISHED = 30;
let finished: string[] = [];

interface TaskState<Data, Variables, Progress> {
  controller: AbortController;
  variables: Variables;
  isPending: boolean;
  progress?: Progress;
  data?: Data;
  error?: Error;
}

export interface TaskContext<Progress> {
  signal: AbortSignal;
  report(update: (earlier?: Progress) => Progress): void;
}

/** A request that goes on, and keeps its result, when its view is left. Only `cancel` aborts it. */
export function useTask<Data, Variables, Progress = never>(
  key: string,
  request: (variables: Variables, context: TaskContext<Progress>) => Promise<Data>,
) {
  type State = TaskState<Data, Variables, Progress>;
  const [state] = useKeptState<State>(key);
  async function start(variables: Variables) {
    if (getKept<State>(key)?.isPending) return;
    const controller = new AbortController();
    let current: State = { controller, variables, isPending: true };
    function update(changes: Partial<State>) {
      current = { ...current, ...changes };
      setKept(key, current);
    }
    finished = finished.filter((other) => other !== key);
    update({});
    const report: TaskContext<Progress>["report"] = (next) => update({ progress: next(current.progress) });
    try {
      update({ data: await request(variables, { signal: controller.signal, report }), isPending: false });
    } catch (error) {
      update({ error: error as Error, isPending: false });
    }
    finished.push(key);
    for (const old of finished.splice(0, finished.length - MAX_FINISHED)) setKept(old, undefined);
    invalidateTopics(TOPICS);
  }
  const isCancelled = state?.error !== undefined && state.controller.signal.aborted;
  return {
    start: (variables: Variables) => void start(variables),
    cancel: () => state?.controller.abort(),
    data: state?.data,
    variables: state?.variables,
    progress: state?.progress,
    isPending: state?.isPending ?? false,
    isCancelled,
    error: isCancelled ? undefined : state?.error,
  };
}
