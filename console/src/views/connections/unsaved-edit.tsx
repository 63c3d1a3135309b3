import { useState } from "react";
import type { Api } from "../../api/client";
import { asText, canonicalJson } from "../../format";
import { getKept } from "../../kept-state";
import { merge, type Conflict } from "../../merge";
import { ActionButton, Button } from "../../ui/controls";
import { CodeBlock } from "../../ui/data-display";
import { describeSaved } from "./saving";

/** An edited value, and the stored value that the edit began with. */
export interface Edit<T> {
  value: T;
  base: T;
}

interface Options<T> {
  key: string;
  state: readonly [Edit<T> | undefined, (edit?: Edit<T>) => void];
  stored: T;
  update(change: (latest: T) => T): Promise<Api["Saved"]>;
}

class ConflictError extends Error {}

/** Shows the stored value until it is edited. Saving merges the edit with what others have saved since. */
export function useUnsavedEdit<T>({ key, state: [edit, setEdit], stored, update }: Options<T>) {
  const [conflicts, setConflicts] = useState<Conflict[]>([]);
  const { value, base } = edit ?? { value: stored, base: stored };

  /** Only the conflicts that are on the screen can be overwritten. */
  async function save(overwritten: Conflict[] = []) {
    const saved = await update((latest) => {
      const merged = merge(base, value, latest);
      if (merged.conflicts.length === 0 || canonicalJson(merged.conflicts) === canonicalJson(overwritten))
        return merged.value as T;
      setConflicts(merged.conflicts);
      throw new ConflictError();
    }).catch((error: unknown) => (error instanceof ConflictError ? undefined : Promise.reject(error)));
    if (!saved) return undefined;
    const typedMeanwhile = getKept<Edit<T>>(key);
    setEdit(typedMeanwhile && typedMeanwhile !== edit ? { ...typedMeanwhile, base: value } : undefined);
    setConflicts([]);
    return describeSaved(saved);
  }
  function discard() {
    setEdit(undefined);
    setConflicts([]);
  }
  const isEdited = canonicalJson(value) !== canonicalJson(base);
  const change = (value: T) => setEdit({ value, base });
  return { value, change, isEdited, conflicts, save, discard };
}

type UnsavedEdit = Pick<ReturnType<typeof useUnsavedEdit>, "isEdited" | "conflicts" | "save" | "discard">;

export function DiscardButton({ edit }: { edit: UnsavedEdit }) {
  if (!edit.isEdited) return null;
  return (
    <Button className="compact" onClick={() => confirm("Discard unsaved changes?") && edit.discard()}>
      Discard changes
    </Button>
  );
}

export function ConflictNote({ edit }: { edit: UnsavedEdit }) {
  if (edit.conflicts.length === 0) return null;
  return (
    <div role="alert" className="note warning">
      <p>
        <strong>Not saved: somebody else has changed the same part.</strong> Your text is unchanged. If you save it,
        theirs stays in the list of versions.
      </p>
      {edit.conflicts.map(({ path, theirs }) => (
        <figure key={path}>
          <figcaption>Their {path.slice(1)}</figcaption>
          <CodeBlock>{asText(theirs ?? "(removed)")}</CodeBlock>
        </figure>
      ))}
      <div className="row">
        <ActionButton action={() => edit.save(edit.conflicts)}>Save mine</ActionButton>
      </div>
    </div>
  );
}
