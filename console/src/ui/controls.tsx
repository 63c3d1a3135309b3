import { useMutation } from "@tanstack/react-query";
import { useId, useState, type ComponentProps, type MouseEvent, type ReactNode } from "react";
import { useHasRole, type Role } from "../api/identity";
import { ErrorMessage } from "./page";

type ButtonProps = { primary?: boolean; requiredRole?: Role } & ComponentProps<"button">;

/** A quick action has ended before the second click of a double click, which would repeat it. */
export const isSecondClick = (event: MouseEvent) => event.detail > 1;

export function Button({ primary, requiredRole = "viewer", disabled, onClick, ...rest }: ButtonProps) {
  const isForbidden = !useHasRole(requiredRole) && requiredRole !== "viewer";
  const title = isForbidden ? `Requires the ${requiredRole} role` : undefined;
  return (
    <button
      type="button"
      className={primary ? "primary" : undefined}
      title={title}
      disabled={disabled || isForbidden}
      onClick={(event) => (rest.type === "submit" && isSecondClick(event) ? event.preventDefault() : onClick?.(event))}
      {...rest}
    />
  );
}

/** A button that runs an asynchronous action, and shows the error if it fails. */
export function ActionButton({
  action,
  confirm,
  ...rest
}: { action(): Promise<unknown>; confirm?: string } & ButtonProps) {
  const mutation = useMutation({ mutationFn: () => action() });
  function start(event: MouseEvent) {
    if (!isSecondClick(event) && (!confirm || window.confirm(confirm))) mutation.mutate();
  }
  return (
    <>
      <Button requiredRole="editor" {...rest} disabled={mutation.isPending || rest.disabled} onClick={start} />
      <ErrorMessage error={mutation.error} />
    </>
  );
}

export function CopyButton({ label = "Copy", value }: { label?: string; value(): Promise<string> | string }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    const text = await value();
    // The Clipboard API is available only on HTTPS and on localhost.
    if (!isSecureContext) return void prompt("Copy this:", text);
    await navigator.clipboard.writeText(text);
    setCopied(true);
  }
  return (
    <ActionButton requiredRole="viewer" action={copy} onBlur={() => setCopied(false)}>
      {copied ? "Copied" : label}
    </ActionButton>
  );
}

export function OneTimeSecret({ label, value }: { label: string; value: string }) {
  return (
    <div className="note warning" role="status">
      <p>Copy this {label} now. It will not be shown again.</p>
      <div className="row">
        <output aria-label={`New ${label}`}>
          <code>{value}</code>
        </output>
        <CopyButton value={() => value} />
      </div>
    </div>
  );
}

function LabelledField({ label, hint, children }: { label: string; hint?: string; children(id: string): ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children(id)}
      {hint && <small>{hint}</small>}
    </div>
  );
}

type FieldProps<Tag extends "input" | "select" | "textarea"> = { label: string; hint?: string } & ComponentProps<Tag>;

export function Input({ label, hint, ...rest }: FieldProps<"input">) {
  return (
    <LabelledField label={label} hint={hint}>
      {(id) => <input id={id} autoComplete="off" spellCheck={false} {...rest} />}
    </LabelledField>
  );
}

export function TextArea({ label, hint, ...rest }: FieldProps<"textarea">) {
  return (
    <LabelledField label={label} hint={hint}>
      {(id) => <textarea id={id} rows={4} spellCheck={false} {...rest} />}
    </LabelledField>
  );
}

export function Select({
  label,
  hint,
  options,
  ...rest
}: FieldProps<"select"> & { options: (string | [string, string])[] }) {
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  return (
    <LabelledField label={label} hint={hint}>
      {(id) => (
        <select id={id} {...rest}>
          {pairs.map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      )}
    </LabelledField>
  );
}

export function SearchBox({ label, value, onChange }: { label: string; value: string; onChange(text: string): void }) {
  return (
    <input
      className="picker"
      type="search"
      aria-label={label}
      placeholder="Search"
      value={value}
      onChange={({ target }) => onChange(target.value)}
      // Inside a form, Enter would submit it.
      onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
    />
  );
}

export function Checkbox({ label, ...rest }: { label: string } & ComponentProps<"input">) {
  return (
    <label className="checkbox">
      <input type="checkbox" {...rest} />
      {label}
    </label>
  );
}

export function SegmentedControl<T extends string>({
  options,
  value,
  onChange,
  countOf,
}: {
  options: readonly T[];
  countOf?(option: T): number | undefined;
  value: T;
  onChange(value: NoInfer<T>): void;
}) {
  return (
    <div className="segmented-control">
      {options.map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {option}
          {countOf?.(option) ? <small> {countOf(option)?.toLocaleString("en")}</small> : null}
        </button>
      ))}
    </div>
  );
}

interface FormProps {
  submitLabel: string;
  requiredRole?: Role;
  /** Clears the fields after a successful submit. */
  resetOnSuccess?: boolean;
  /** Further buttons, beside the one that submits. */
  actions?: ReactNode;
  /** The returned value is shown below the form. */
  onSubmit(field: (name: string) => string): Promise<ReactNode> | Promise<void>;
  children: ReactNode;
}

export function Form({ submitLabel, requiredRole = "editor", resetOnSuccess, actions, onSubmit, children }: FormProps) {
  const mutation = useMutation({
    async mutationFn(form: HTMLFormElement) {
      const fields = new FormData(form);
      const message = await onSubmit((name) => String(fields.get(name) ?? ""));
      if (resetOnSuccess) form.reset();
      return message ?? null;
    },
  });
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        mutation.mutate(event.currentTarget);
      }}
    >
      <div className="fields">{children}</div>
      <ErrorMessage error={mutation.error} />
      <div className="row">
        <Button type="submit" primary requiredRole={requiredRole} disabled={mutation.isPending}>
          {submitLabel}
        </Button>
        {actions}
        {typeof mutation.data === "string" && (
          <span role="status" className="muted">
            {mutation.data}
          </span>
        )}
      </div>
      {typeof mutation.data !== "string" && mutation.data}
    </form>
  );
}
