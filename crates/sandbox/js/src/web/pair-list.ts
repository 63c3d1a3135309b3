// The ordered list of names and values behind `URLSearchParams` and `FormData`.

export type Pair<Value> = [name: string, value: Value];

export function valuesNamed<Value>(pairs: Pair<Value>[], name: string): Value[] {
  return pairs.filter((pair) => pair[0] === name).map((pair) => pair[1]);
}

/** The new pair takes the place of the first of that name, and the others go. */
export function withPairSet<Value>(pairs: Pair<Value>[], name: string, value: Value): Pair<Value>[] {
  const first = pairs.findIndex((pair) => pair[0] === name);
  const others = pairs.filter((pair) => pair[0] !== name);
  return others.toSpliced(first < 0 ? others.length : first, 0, [name, value]);
}

/** Reads the list again at each step, since it may be changed on the way. */
export function* iteratePairs<Value>(current: () => Pair<Value>[]): Generator<Pair<Value>> {
  for (let index = 0; ; index++) {
    const pair = current()[index];
    if (!pair) return;
    yield [pair[0], pair[1]];
  }
}

export function byName<Value>([left]: Pair<Value>, [right]: Pair<Value>): number {
  return left < right ? -1 : left > right ? 1 : 0;
}

/** The iteration methods that follow from `entries`. */
export abstract class PairIterable<Value> {
  abstract entries(): Generator<Pair<Value>>;

  *keys(): Generator<string> {
    for (const [name] of this.entries()) yield name;
  }

  *values(): Generator<Value> {
    for (const [, value] of this.entries()) yield value;
  }

  forEach(callback: (value: Value, name: string, parent: this) => void, thisArg?: unknown): void {
    if (typeof callback !== "function")
      throw new TypeError('The "callback" argument must be of type function');
    for (const [name, value] of this.entries()) callback.call(thisArg, value, name, this);
  }

  [Symbol.iterator](): Generator<Pair<Value>> {
    return this.entries();
  }
}
