export interface CheckOptions {
  /** Suite files, folders, a server's URL, a JavaScript tool or `npm:PACKAGE`. The default is `toolvouch.yaml`. */
  suite?: string | string[];
  /** The command of a stdio server, to check it with no suite. */
  command?: string[];
  /** Only the connectors with these names. */
  only?: string[];
  /** Only the fixtures and scenarios whose name, label or target contains this text. */
  filter?: string;
  tags?: string[];
  skipTags?: string[];
  /** Fail on a warning, a flaky pass or a connector with no fixtures. */
  strict?: boolean;
  /** The values of `{{NAME}}` in the suite. */
  vars?: Record<string, string>;
  /** Variables that are added to this process's, for `${NAME}` in the suite. */
  env?: Record<string, string>;
  cwd?: string;
  /** Any other flags of `toolvouch check`, such as `["--html", "report.html"]`. */
  flags?: string[];
  /** Stops the run, as Ctrl-C does. */
  signal?: AbortSignal;
}

/** The arguments of `toolvouch`. `own` are the flags that choose what it prints. */
export function argumentsOf(options: CheckOptions, own: string[]): string[] {
  const each = (flag: string, values: string[] = []) => values.map((value) => `--${flag}=${value}`);
  return [
    "check",
    ...[options.suite ?? []].flat().map((suite) => suite.replace(/^-/, "./-")),
    ...own,
    ...each("only", options.only),
    ...each("filter", [options.filter ?? []].flat()),
    ...each("tag", options.tags),
    ...each("skip-tag", options.skipTags),
    ...each("var", Object.entries(options.vars ?? {}).map((pair) => pair.join("="))),
    ...(options.strict ? ["--strict"] : []),
    ...(options.flags ?? []),
    ...(options.command ? ["--", ...options.command] : []),
  ];
}
