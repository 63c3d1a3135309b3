import { useState, type ReactNode } from "react";

interface Props {
  summary: ReactNode;
  open?: boolean;
  onOpen?(): void;
  children: ReactNode;
}

/** A folding part of a form. Once opened, its fields stay in the form, and it opens again to show an invalid one. */
export function FormSection({ summary, open = false, onOpen, children }: Props) {
  const [hasOpened, setHasOpened] = useState(open);
  const [opensAtFirst] = useState(open);
  return (
    <details
      open={opensAtFirst}
      onInvalidCapture={({ currentTarget }) => (currentTarget.open = true)}
      onToggle={({ currentTarget }) => {
        if (!currentTarget.open) return;
        setHasOpened(true);
        onOpen?.();
      }}
    >
      <summary>{summary}</summary>
      {hasOpened && <div className="collapsible-content">{children}</div>}
    </details>
  );
}
