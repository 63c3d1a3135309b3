import { useState } from "react";
import { asText } from "../format";
import { readNumber } from "../json";
import { JsonInput } from "./json-input";
import { allowedValues, type Schema } from "./schema";

export interface ValueProps {
  schema: Schema;
  value: unknown;
  /** `undefined` omits the field. */
  onChange(value: unknown): void;
}

type Props = ValueProps & { id: string; required: boolean };

export function ScalarInput(props: Props) {
  const { schema, value, onChange, id, required } = props;
  const options = schema.type === "boolean" && !allowedValues(schema).length ? [true, false] : allowedValues(schema);
  const placeholder = schema.default == null ? undefined : `Default: ${asText(schema.default)}`;
  if (options.length) {
    const index = options.findIndex((option) => JSON.stringify(option) === JSON.stringify(value));
    return (
      <select
        id={id}
        required={required}
        value={index < 0 ? "" : index}
        onChange={({ target }) => onChange(target.value ? options[Number(target.value)] : undefined)}
      >
        <option value="">{required ? "Choose…" : (placeholder ?? "Not sent")}</option>
        {options.map((option, index) => (
          <option key={index} value={index}>
            {option === null ? "null" : asText(option)}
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
      className={schema.contentMediaType ? "text code" : "text"}
      rows={Math.min(8, asText(value).split("\n").length)}
      spellCheck={false}
      required={required && value === undefined}
      placeholder={placeholder ?? asText(schema.format)}
      value={asText(value)}
      onChange={({ target }) => onChange(target.value || (required ? "" : undefined))}
    />
  );
}

function NumberInput({ schema, value, onChange, ...rest }: Props & { placeholder?: string }) {
  // "1." and "-0" are partly typed numbers, and must not be rewritten.
  const [typed, setTyped] = useState("");
  const parse = (source: string) => (source === "" ? undefined : readNumber(source));
  const usableLimit = (limit: unknown) => (typeof limit === "number" && Math.abs(limit) < 1e15 ? limit : undefined);
  return (
    <input
      {...rest}
      type="number"
      step={schema.type === "integer" ? 1 : "any"}
      min={usableLimit(schema.minimum)}
      max={usableLimit(schema.maximum)}
      value={asText(parse(typed)) === asText(value) ? typed : asText(value)}
      onChange={({ target }) => {
        setTyped(target.value);
        onChange(parse(target.value));
      }}
    />
  );
}
