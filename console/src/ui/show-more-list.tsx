import { useState, type ReactNode } from "react";
import { Button } from "./controls";

const BATCH_SIZE = 100;

/** Renders the first items of a long list, with a button that shows more. */
export function ShowMoreList<T>({ items, children }: { items: T[]; children(item: T, index: number): ReactNode }) {
  const [shown, setShown] = useState(BATCH_SIZE);
  return (
    <>
      {items.slice(0, shown).map((item, index) => children(item, index))}
      {items.length > shown && (
        <Button onClick={() => setShown(shown + BATCH_SIZE)}>
          Show more ({(items.length - shown).toLocaleString("en")} left)
        </Button>
      )}
    </>
  );
}
