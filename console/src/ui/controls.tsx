import { useMutation } from "@tanstack/react-query";
import { useId, useState, type ComponentProps, type ReactNode } from "react";
import { useMay, type Rank } from "../api/identity";
import { Problem } from "./page";

type ButtonProps = { primary?: boolean; needs?: Rank } & ComponentProps<"button">;

export function Button({ primary, needs = "viewer", disabled, ...rest }: ButtonProps) {
  const isBarred = !useMay(needs) && needs !== "viewer";
  const title = isBarred ? `This needs the role ${needs}` : undefined;
  return (
    <button
      type="button"
      className={primary ? "primary" : undefined}
      title={title}
      disabled={disabled || isBarred}
      {...rest}
    />
  );
}

/** A button that does one thing, and shows its own refusal. */
export function Action({ run, confirm, ...rest }: { run(): Promise<unknown>; confirm?: string } & ButtonProps) {
  const mutation = useMutation({ mutationFn: () => run() });
  const start = () => (!confirm || window.confirm(confirm)) && mutation.mutate();
  return (
    <>
      <Button needs="editor" {...rest} disabled={mutation.isPending || rest.disabled} onClick={start} />
      <Problem error={mutation.error} />
    </>
  );
}

export function Copy({ label = "Copy", value }: { label?: string; value(): Promise<string> | string }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    const text = await value();
    // A page has no clipboard unless it is on HTTPS or loopback.
    if (!isSecureContext) return void prompt("Copy this:", text);
    await navigator.clipboard.writeText(text);
    setCopied(true);
  }
  return (
    <Action needs="viewer" run={copy} onBlur={() => setCopied(false)}>
      {copied ? "Copied" : label}
    </Action>
  );
}

export function ShownOnce({ what, value }: { what: string; value: string }) {
  return (
    <div className="note blocked" role="status">
      <p>Copy this {what} now. It is not shown again.</p>
      <div className="row">
        <output aria-label={`New ${what}`}>
          <code>{value}</code>
        </output>
        <Copy value={() => value} />
      </div>
    </div>
  );
}

function Labelled({ label, hint, children }: { label: string; hint?: string; children(id: string): ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children(id)}
      {hint && <small>{hint}</small>}
    </div>
  );
}

type Named<Tag extends "input" | "select" | "textarea"> = { label: string; hint?: string } & ComponentProps<Tag>;

export function Input({ label, hint, ...rest }: Named<"input">) {
  return (
    <Labelled label={label} hint={hint}>
      {(id) => <input id={id} autoComplete="off" spellCheck={false} {...rest} />}
    </Labelled>
  );
}

export function TextArea({ label, hint, ...rest }: Named<"textarea">) {
  return (
    <Labelled label={label} hint={hint}>
      {(id) => <textarea id={id} rows={4} spellCheck={false} {...rest} />}
    </Labelled>
  );
}

export function Select({
  label,
  hint,
  options,
  ...rest
}: Named<"select"> & { options: (string | [string, string])[] }) {
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  return (
    <Labelled label={label} hint={hint}>
      {(id) => (
        <select id={id} {...rest}>
          {pairs.map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Labelled>
  );
}

export function Check({ label, ...rest }: { label: string } & ComponentProps<"input">) {
  return (
    <label className="check">
      <input type="checkbox" {...rest} />
      {label}
    </label>
  );
}

export function Choice<T extends string>({
  of,
  value,
  onChange,
}: {
  of: readonly T[];
  value: T;
  onChange(value: NoInfer<T>): void;
}) {
  return (
    <div className="choice">
      {of.map((one) => (
        <button key={one} type="button" aria-pressed={one === value} onClick={() => onChange(one)}>
          {one}
        </button>
      ))}
    </div>
  );
}

interface FormProps {
  submit: string;
  needs?: Rank;
  /** It is emptied after a success. */
  resets?: boolean;
  /** What it gives is shown under the form. */
  onSubmit(field: (name: string) => string): Promise<ReactNode> | Promise<void>;
  children: ReactNode;
}

export function Form({ submit, needs = "editor", resets, onSubmit, children }: FormProps) {
  const mutation = useMutation({
    async mutationFn(form: HTMLFormElement) {
      const fields = new FormData(form);
      const message = await onSubmit((name) => String(fields.get(name) ?? ""));
      if (resets) form.reset();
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
      <Problem error={mutation.error} />
      <div className="row">
        <Button type="submit" primary needs={needs} disabled={mutation.isPending}>
          {submit}
        </Button>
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
