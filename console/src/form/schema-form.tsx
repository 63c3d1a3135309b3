import { useId, useState, type ReactNode } from "react";
import { isRecord, list, record, text } from "../format";
import { Button, Choice } from "../ui/controls";
import { JsonInput } from "./json-input";
import { Scalar, type ValueProps } from "./scalar";
import { choices, fits, nameOf, start, variants, type Schema } from "./schema";

type Props = ValueProps & { root: Schema };

/** The fields of an object, or its JSON. It belongs inside a `form`, which then checks them. */
export function SchemaForm({ label, schema, value, onChange }: ValueProps & { label: string }) {
  const [mode, setMode] = useState<"Form" | "JSON">("Form");
  const [only = {}, other] = variants(schema, schema);
  const shared = { root: schema, value, onChange };
  let fields: ReactNode = <p className="muted">It declares no fields. To send some anyway, use JSON.</p>;
  if (other) fields = <Field {...shared} schema={schema} name={label} required />;
  else if (Object.keys(record(only.properties)).length) fields = <Properties {...shared} schema={only} />;
  return (
    <div className="stack">
      <div className="row">
        <h3 className="grows">{label}</h3>
        <Choice of={["Form", "JSON"] as const} value={mode} onChange={setMode} />
      </div>
      {mode === "JSON" ? <JsonInput aria-label={`${label} as JSON`} value={value} onValue={onChange} /> : fields}
    </div>
  );
}

export const startOf = (schema: Schema) => record(start(variants(schema, schema)[0] ?? {}, schema));

function Properties({ schema, root, value, onChange }: Props) {
  const fields = record(value);
  return Object.entries(record(schema.properties)).map(([name, field]) => (
    <Field
      key={name}
      name={name}
      schema={record(field)}
      root={root}
      required={list(schema.required).includes(name)}
      value={Object.hasOwn(fields, name) ? fields[name] : undefined}
      onChange={(next) => onChange({ ...fields, [name]: next })}
    />
  ));
}

function Items({ schema, root, value, onChange, name }: Props & { name: string }) {
  const items = list(value);
  const schemaAt = (at: number) => record(list(schema.prefixItems ?? schema.items)[at] ?? schema.items);
  const add = () => onChange([...items, start(variants(schemaAt(items.length), root)[0] ?? {}, root)]);
  return (
    <>
      {items.map((item, at) => (
        <Field
          key={at}
          name={`${name} ${at + 1}`}
          schema={schemaAt(at)}
          root={root}
          required
          value={item}
          onChange={(next) => onChange(items.with(at, next))}
          onRemove={() => onChange(items.toSpliced(at, 1))}
        />
      ))}
      <div>
        <Button onClick={add}>Add to {name}</Button>
      </div>
    </>
  );
}

function Field({ name, required, onRemove, ...props }: Props & { name: string; required: boolean; onRemove?(): void }) {
  const { root, value, onChange } = props;
  const [id, forms] = [useId(), variants(props.schema, root)];
  const [picked, setPicked] = useState<number>();
  const at =
    picked ??
    (value === undefined
      ? 0
      : Math.max(
          0,
          forms.findIndex((form) => fits(form, value)),
        ));
  const schema = forms[at] ?? {};
  const isGroup =
    !choices(schema).length && (schema.type === "array" || (schema.type === "object" && isRecord(schema.properties)));
  const remove =
    onRemove ?? (!required && value !== undefined && (isGroup || value === null) ? () => pick(0, false) : undefined);
  function pick(next: number, isSent = true) {
    setPicked(next);
    onChange(isSent ? start(forms[next] ?? {}, root) : undefined);
  }
  const description = text(props.schema.description ?? schema.description);
  const head = (
    <div className="row">
      {isGroup ? (
        <span className="name" id={id}>
          {name}
        </span>
      ) : (
        <label className="name" htmlFor={id}>
          {name}
        </label>
      )}
      <small className="grows">
        {[forms.length === 1 && nameOf(schema), required && !onRemove && "required"].filter(Boolean).join(", ")}
      </small>
      {forms.length > 1 && (
        <select
          className="slim"
          aria-label={`Type of ${name}`}
          value={at}
          onChange={({ target }) => pick(Number(target.value))}
        >
          {forms.map((form, at) => (
            <option key={at} value={at}>
              {nameOf(form)}
            </option>
          ))}
        </select>
      )}
      {remove && (
        <Button className="slim" aria-label={`Remove ${name}`} onClick={remove}>
          Remove
        </Button>
      )}
      {isGroup && value === undefined && (
        <Button className="slim" aria-label={`Set ${name}`} onClick={() => pick(at)}>
          Set
        </Button>
      )}
    </div>
  );
  const inner = { ...props, schema };
  return (
    <div className="field" role={isGroup ? "group" : undefined} aria-labelledby={isGroup ? id : undefined}>
      {head}
      {!isGroup && <Scalar id={id} required={required} schema={schema} value={value} onChange={onChange} />}
      {description && <small>{description}</small>}
      {isGroup && value !== undefined && (
        <div className="nested">
          {schema.type === "array" ? <Items {...inner} name={name} /> : <Properties {...inner} />}
        </div>
      )}
    </div>
  );
}
