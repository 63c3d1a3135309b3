import { Blob, File } from "./blob";
import { type Pair, PairIterable, iteratePairs, valuesNamed, withPairSet } from "./pair-list";
import { INSPECT, type Inspect, nameClass, requireArguments, toUsvString } from "./webidl";

export type FormValue = string | File;

function toEntry(args: unknown[]): Pair<FormValue> {
  requireArguments(args, 2);
  const [name, value, filename] = args;
  if (!(value instanceof Blob)) {
    if (args.length > 2) throw new TypeError("A FormData entry with a file name needs a Blob as its value");
    return [toUsvString(name), toUsvString(value)];
  }
  const isFile = value instanceof File;
  if (isFile && filename === undefined) return [toUsvString(name), value];
  const options = { type: value.type, lastModified: isFile ? value.lastModified : undefined };
  return [toUsvString(name), new File([value], filename ?? "blob", options)];
}

export class FormData extends PairIterable<FormValue> {
  #pairs: Pair<FormValue>[] = [];

  constructor(form?: unknown) {
    super();
    if (form !== undefined) throw new TypeError("The FormData constructor takes no argument");
  }

  append(...args: unknown[]): void {
    this.#pairs.push(toEntry(args));
  }

  set(...args: unknown[]): void {
    this.#pairs = withPairSet(this.#pairs, ...toEntry(args));
  }

  delete(name: unknown): void {
    const unwanted = toUsvString(name);
    this.#pairs = this.#pairs.filter((pair) => pair[0] !== unwanted);
  }

  get(name: unknown): FormValue | null {
    return this.getAll(name)[0] ?? null;
  }

  getAll(name: unknown): FormValue[] {
    return valuesNamed(this.#pairs, toUsvString(name));
  }

  has(name: unknown): boolean {
    return this.get(name) !== null;
  }

  entries(): Generator<Pair<FormValue>> {
    return iteratePairs(() => this.#pairs);
  }

  [INSPECT](depth: number, options: object, inspect: Inspect): string {
    const fields = [...this.keys()].map((name) => {
      const values = this.getAll(name);
      return [name, values.length > 1 ? values : values[0]];
    });
    return `FormData ${inspect(Object.fromEntries(fields), { ...options, depth })}`;
  }
}

nameClass(FormData, "FormData");
