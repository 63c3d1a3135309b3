import { useState, type ReactNode } from "react";
import { Button } from "./controls";

const BATCH_SIZE = 100;

/** Draws the start of a long list, and more on request. */
export function Some<T>({ of, children }: { of: T[]; children(item: T, at: number): ReactNode }) {
  const [shown, setShown] = useState(BATCH_SIZE);
  return (
    <>
      {of.slice(0, shown).map((item, at) => children(item, at))}
      {of.length > shown && (
        <Button onClick={() => setShown(shown + BATCH_SIZE)}>
          Show more ({(of.length - shown).toLocaleString("en")} left)
        </Button>
      )}
    </>
  );
}
