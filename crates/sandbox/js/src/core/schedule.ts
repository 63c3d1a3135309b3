// The queue of timers: a binary heap, from which cancelled entries drop when they reach the top.
import { host } from "../link";
import { bare } from "./intrinsics";

/** The test that set a timer, or nothing for any other code. */
export type Owner = object | undefined;

export interface Entry {
  readonly due: number;
  readonly order: number;
  readonly owner: Owner;
  /** Nothing once it has run or been cancelled. */
  run: (() => void) | undefined;
}

const heap = bare<Entry[]>([]);
let lastOrder = 0;
let skippedMs = 0;
let currentOwner: Owner;
let onUncaught: (error: unknown, owner: Owner) => void;

function precedes(left: Entry, right: Entry): boolean {
  return left.due < right.due || (left.due === right.due && left.order < right.order);
}

export function schedule(delayMs: number, run: () => void): Entry {
  const entry = { due: host.now() + skippedMs + delayMs, order: ++lastOrder, owner: currentOwner, run };
  let index = heap.length;
  while (index > 0) {
    const parent = heap[(index - 1) >> 1];
    if (!parent || precedes(parent, entry)) break;
    heap[index] = parent;
    index = (index - 1) >> 1;
  }
  heap[index] = entry;
  return entry;
}

function dropTop(): void {
  const last = heap[heap.length - 1];
  heap.length--;
  if (!last || heap.length === 0) return;
  let index = 0;
  for (;;) {
    const left = heap[2 * index + 1];
    const right = heap[2 * index + 2];
    const child = left && right && precedes(right, left) ? right : left;
    if (!child || precedes(last, child)) break;
    heap[index] = child;
    index = 2 * index + (child === left ? 1 : 2);
  }
  heap[index] = last;
}

function earliest(): Entry | undefined {
  while (heap[0] && !heap[0].run) dropTop();
  return heap[0];
}

export function nextTimer(): number | undefined {
  const entry = earliest();
  return entry && entry.due - skippedMs;
}

export function runTimer(): void {
  const entry = earliest();
  if (!entry?.run) return;
  const { run } = entry;
  entry.run = undefined;
  const outerOwner = currentOwner;
  currentOwner = entry.owner;
  try {
    run();
  } catch (error) {
    reportError(error);
  }
  currentOwner = outerOwner;
}

/** Runs the next timer without waiting. The others move up by as much, so their order holds. */
export function runTimerEarly(): void {
  const waitMs = (nextTimer() ?? 0) - host.now();
  if (waitMs > 0) skippedMs += waitMs;
  runTimer();
}

export function setOwner(owner: Owner): void {
  currentOwner = owner;
}

export function countTimers(owner: Owner): number {
  let count = 0;
  for (let index = 0; index < heap.length; index++) {
    const entry = heap[index];
    if (entry?.run && entry.owner === owner) count++;
  }
  return count;
}

export function cancelTimers(owner: Owner): void {
  for (let index = 0; index < heap.length; index++) {
    const entry = heap[index];
    if (entry && entry.owner === owner) entry.run = undefined;
  }
}

export function handleUncaught(handler: typeof onUncaught): void {
  onUncaught = handler;
}

/** For an exception in a callback, which has no caller to catch it. */
export function reportError(error: unknown): void {
  onUncaught(error, currentOwner);
}
