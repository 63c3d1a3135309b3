/** State that outlives the view that shows it, so that navigating loses no work. */

import { useSyncExternalStore } from "react";
import { readJson } from "./json";

const values = new Map<string, unknown>();
const listeners = new Set<() => void>();

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export const getKept = <T>(key: string) => values.get(key) as T | undefined;

/** `undefined` removes the value. */
export function setKept(key: string, value: unknown) {
  if (value === undefined) values.delete(key);
  else values.set(key, value);
  listeners.forEach((listener) => listener());
}

/** Lasts until the page is reloaded. It is only in memory, so it may contain a credential. */
export function useKeptState<T>(key: string) {
  const value = useSyncExternalStore(subscribe, () => getKept<T>(key));
  return [value, (next: T | undefined) => setKept(key, next)] as const;
}

/** Also reads what was stored before the page was reloaded. */
export function getStored<T>(key: string) {
  const stored = values.has(key) ? null : sessionStorage.getItem(key);
  if (stored !== null) values.set(key, readJson(stored));
  return getKept<T>(key);
}

/** After a reload, the value is `afterReload`. */
export function setStored<T>(key: string, value: T | undefined, afterReload = value) {
  sessionStorage.removeItem(key);
  setKept(key, value);
  try {
    if (afterReload !== undefined) sessionStorage.setItem(key, JSON.stringify(afterReload));
  } catch {
    // The value is too large to store. It is still in memory.
  }
}

/** Lasts until the browser tab is closed. */
export function useSessionState<T>(key: string) {
  const value = useSyncExternalStore(subscribe, () => getStored<T>(key));
  return [value, (next: T | undefined) => setStored(key, next)] as const;
}
