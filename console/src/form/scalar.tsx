import { useState } from "react";
import { text } from "../format";
import { JsonInput } from "./json-input";
import { choices, type Schema } from "./schema";

export interface ValueProps {
  schema: Schema;
  value: unknown;
  /** Undefined leaves it out. */
  onChange(value: unknown): void;
}

type Props = ValueProps & { id: string; required: boolean };

export function Scalar(props: Props) {
  const { schema, value, onChange, id, required } = props;
  const options = schema.type === "boolean" && !choices(schema).length ? [true, false] : choices(schema);
  const placeholder = schema.default == null ? undefined : `Default: ${text(schema.default)}`;
  if (options.length) {
    const at = options.findIndex((option) => JSON.stringify(option) === JSON.stringify(value));
    return (
      <select
        id={id}
        required={required}
        value={at < 0 ? "" : at}
        onChange={({ target }) => onChange(target.value ? options[Number(target.value)] : undefined)}
      >
        <option value="">{required ? "Choose…" : (placeholder ?? "Not sent")}</option>
        {options.map((option, at) => (
          <option key={at} value={at}>
            {option === null ? "null" : text(option)}
          </option>
        ))}
      </select>
    );
  }
  if (schema.type === "null") return <input id={id} readOnly value="null" />;
  if (schema.type === "number" || schema.type === "integer")
    return <NumberInput {...props} placeholder={placeholder} />;
  if (schema.type !== "string") return <JsonInput id={id} required={required} value={value} onValue={onChange} />;
  return (
    <textarea
      id={id}
      className="text"
      rows={Math.min(8, text(value).split("\n").length)}
      spellCheck={false}
      required={required && value === undefined}
      placeholder={placeholder ?? text(schema.format)}
      value={text(value)}
      onChange={({ target }) => onChange(target.value || (required ? "" : undefined))}
    />
  );
}

function NumberInput({ schema, value, onChange, ...rest }: Props & { placeholder?: string }) {
  // "1." and "-0" are on their way to a number, and must not be rewritten.
  const [typed, setTyped] = useState("");
  const read = (source: string) => (source === "" ? undefined : Number(source));
  const bound = (limit: unknown) => (typeof limit === "number" && Math.abs(limit) < 1e15 ? limit : undefined);
  return (
    <input
      {...rest}
      type="number"
      step={schema.type === "integer" ? 1 : "any"}
      min={bound(schema.minimum)}
      max={bound(schema.maximum)}
      value={read(typed) === value ? typed : text(value)}
      onChange={({ target }) => {
        setTyped(target.value);
        onChange(read(target.value));
      }}
    />
  );
}
