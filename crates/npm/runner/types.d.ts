// The runner's types. `src/run/protocol.rs` is the other side of `Job` and of what is sent.

interface Job {
  mark: string;
  modules: Module[];
  env: [string, string][];
  declaredEnv: string[];
  names: string[] | null;
  call: Call | null;
  proxy: { port: number; credentials: string | null };
  consoleEntries: number;
  consoleBytes: number;
}

interface Module {
  /** Empty for the main module. */
  subpath: string;
  specifier: string;
}

interface Call {
  tool: string;
  params: unknown;
  timeoutMs: number;
  resultBytes: number;
  isMocked: boolean;
}

interface Mocked {
  refused?: string;
  error?: "network" | "timeout";
  status: number;
  headers: Record<string, string>;
  body: string;
  delayMs: number;
}

interface Thrown {
  type: string;
  message: string;
  stack?: string;
}

interface Failure {
  stage: string;
  error: Thrown;
}

interface Listed {
  name: string;
  description?: string;
  inputSchema?: object;
  failure?: Failure;
}

interface Tool {
  name?: unknown;
  type?: unknown;
  description?: unknown;
  inputSchema?: Schema | (() => Schema);
  input_schema?: Schema;
  parameters?: Schema;
  schema?: Schema;
  execute?(params: unknown, options: object): unknown;
  invoke?(...values: unknown[]): unknown;
}

/** What Zod, the AI SDK and Standard Schema may have. */
interface Schema {
  _zod?: object;
  _def?: object;
  jsonSchema?: unknown;
  toJSONSchema?(options: object): unknown;
  safeParseAsync?(value: unknown): Promise<Parsed>;
  validate?(value: unknown): Parsed | Promise<Parsed>;
  "~standard"?: { validate(value: unknown): Parsed | Promise<Parsed>; jsonSchema?: { input(options: object): unknown } };
}

interface Parsed {
  success?: boolean;
  data?: unknown;
  value?: unknown;
  issues?: Issue[];
  error?: { issues?: Issue[] };
}

interface Issue {
  path?: unknown[];
  message: string;
}

interface NodeAgent {
  protocol: string;
  addRequest(request: import("node:http").ClientRequest, target: import("node:net").TcpNetConnectOpts, ...rest: unknown[]): void;
  createConnection(target: import("node:net").TcpNetConnectOpts, done: (error: unknown, socket?: import("node:net").Socket) => void): void;
}

/** The part of Deno that the runner uses. */
declare const Deno: {
  stdin: { readSync(buffer: Uint8Array): number | null };
  stdout: { writeSync(bytes: Uint8Array): number };
  env: {
    has(name: string): boolean;
    set(name: string, value: string): void;
    delete(name: string): void;
    toObject(): Record<string, string>;
  };
  exit(code?: number): never;
  unrefTimer(id: number): void;
};
