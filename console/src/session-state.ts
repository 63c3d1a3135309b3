import { useState } from "react";
import { readJson } from "./json";

/** State that lasts until the browser tab is closed. It may contain arguments, so it is not stored for longer. */
export function useSessionState<T>(key: string, initial: T) {
  const [value, setValue] = useState<T>(() => (readJson(sessionStorage.getItem(key) ?? "null") as T | null) ?? initial);
  function store(next: T) {
    setValue(next);
    try {
      sessionStorage.setItem(key, JSON.stringify(next));
    } catch {
      // The value is too large to store. It is still in memory.
    }
  }
  return [value, store] as const;
}
