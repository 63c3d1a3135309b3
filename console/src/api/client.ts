import { EventSourceParserStream } from "eventsource-parser/stream";
import { list, record, text } from "../format";
import { readJson } from "../json";
import { withQuery } from "../router";
import type { components, paths } from "./schema";

export type Api = components["schemas"];

type Method = "get" | "post" | "put" | "delete";
type Operations = {
  [
    Entry in {
      [P in keyof paths]: { [M in Method]: [`${Uppercase<M>} ${P}`, paths[P][M]] }[Method];
    }[keyof paths] as Entry[1] extends undefined ? never : Entry[0]
  ]: Entry[1];
};
export type Route = keyof Operations;
type Json<T> = T extends { content: { "application/json": infer Value } } ? Value : undefined;
type Given<T> = [NonNullable<T>] extends [never] ? object : NonNullable<T>;
export type Params<R extends Route> = Operations[R] extends { parameters: { path?: infer P; query?: infer Q } }
  ? Given<P> & Given<Q>
  : never;
export type Body<R extends Route> = Operations[R] extends { requestBody?: infer B } ? Json<B> : never;
export type Reply<R extends Route> = Operations[R] extends { responses: { 200: infer Ok } } ? Json<Ok> : undefined;

export class ApiError extends Error {
  readonly code: string;
  readonly fix: string;
  readonly problems: Record<string, unknown>[];

  constructor(sent: unknown) {
    const { message, code, fix, details } = record(sent);
    super(text(message ?? sent));
    this.code = text(code);
    this.fix = text(fix);
    this.problems = list(details).map(record);
  }
}

export const isUnauthenticated = (error: unknown) => error instanceof ApiError && error.code === "unauthenticated";

export function address<R extends Route>(route: R, params: Params<R>): string {
  const given = record(params);
  const path = route
    .replace(/^\w+ /, "")
    .replace(/{(\w+)}/g, (_, key: string) => encodeURIComponent(String(given[key])));
  return withQuery(path, Object.fromEntries(Object.entries(given).filter(([key]) => !route.includes(`{${key}}`))));
}

async function send<R extends Route>(route: R, params: Params<R>, body: unknown, accept: string, signal?: AbortSignal) {
  const response = await fetch(address(route, params), {
    method: route.split(" ")[0],
    headers: { accept, "content-type": "application/json" },
    body: JSON.stringify(body),
    signal,
  }).catch((cause: unknown) => {
    throw signal?.aborted ? cause : new ApiError({ message: "The server cannot be reached" });
  });
  if (response.ok) return response;
  const refusal: unknown = await response.json().catch(() => undefined);
  throw new ApiError(record(refusal).error ?? `The server answered ${response.status}`);
}

export async function api<R extends Route>(route: R, params: Params<R>, body?: Body<R>, signal?: AbortSignal) {
  const response = await send(route, params, body, "application/json", signal);
  return (response.status === 204 ? undefined : readJson(await response.text())) as Reply<R>;
}

interface Listener {
  signal: AbortSignal;
  onEvent(name: string, data: unknown): void;
}

/** Passes each server-sent event on, and gives the data of the last: `result`, or a run's `finished`. */
export async function stream<R extends Route>(route: R, params: Params<R>, body: Body<R> | undefined, to: Listener) {
  const response = await send(route, params, body, "text/event-stream", to.signal);
  const events = response.body
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  for (let next = await events?.read(); next?.value; next = await events?.read()) {
    const { event = "", data } = next.value;
    const parsed = readJson(data);
    if (event === "result" || event === "finished") {
      const { error } = record(parsed);
      if ("code" in record(error) && !("executionId" in record(parsed))) throw new ApiError(error);
      return parsed as Reply<R>;
    }
    to.onEvent(event, parsed);
  }
  throw new ApiError({ message: "The connection to the server was lost" });
}
