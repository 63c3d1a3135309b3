import { createContext, useContext, useId, useRef, useState, type ReactNode } from "react";
import { asArray, asRecord, asText, isRecord } from "../format";
import { Button, SegmentedControl } from "../ui/controls";
import { JsonInput } from "./json-input";
import { ScalarInput, type ValueProps } from "./scalar-input";
import { allowedValues, initialValue, matches, variantLabel, variantsOf, type Schema } from "./schema";

type Props = ValueProps & { root: Schema };

/** Renders values to choose from below a field. `isUsed` is true once that field has had the focus. */
export const SuggestionsContext = createContext<((name: string, isUsed: boolean) => ReactNode) | undefined>(undefined);

/** Edits an object as fields or as JSON. Put it inside a `form`, which validates the fields. */
export function SchemaForm({ label, schema, value, onChange }: ValueProps & { label: string }) {
  const [mode, setMode] = useState<"Form" | "JSON">("Form");
  const [firstVariant = {}, secondVariant] = variantsOf(schema, schema);
  const shared = { root: schema, value, onChange };
  let fields: ReactNode = <p className="muted">The schema has no fields. To send values anyway, switch to JSON.</p>;
  if (secondVariant) fields = <Field {...shared} schema={schema} name={label} required />;
  else if (Object.keys({ ...asRecord(firstVariant.properties), ...asRecord(value) }).length)
    fields = <ObjectFields {...shared} schema={firstVariant} />;
  const container = useRef<HTMLDivElement>(null);
  /** JSON that does not parse has no place in the other mode, and would be lost. */
  function switchTo(next: typeof mode) {
    const invalid = container.current?.querySelector<HTMLTextAreaElement>("textarea[aria-invalid=true]");
    if (invalid) invalid.reportValidity();
    else setMode(next);
  }
  return (
    <div className="stack" ref={container}>
      <div className="row">
        <h3 className="grow">{label}</h3>
        <SegmentedControl options={["Form", "JSON"] as const} value={mode} onChange={switchTo} />
      </div>
      {mode === "JSON" ? <JsonInput aria-label={`${label} as JSON`} value={value} onValue={onChange} /> : fields}
    </div>
  );
}

export const initialValues = (schema: Schema) => asRecord(initialValue(variantsOf(schema, schema)[0] ?? {}, schema));

/** A value that the schema does not name gets a field too, so that nothing is sent unseen. */
function ObjectFields({ schema, root, value, onChange }: Props) {
  const fields = asRecord(value);
  const properties = asRecord(schema.properties);
  const extras = Object.keys(fields).filter((name) => !Object.hasOwn(properties, name) && fields[name] !== undefined);
  const remove = (name: string) => onChange(Object.fromEntries(Object.entries(fields).filter(([key]) => key !== name)));
  return [...Object.keys(properties), ...extras].map((name) => (
    <Field
      key={name}
      name={name}
      schema={
        extras.includes(name)
          ? { description: "An extra field. It is included until you remove it." }
          : asRecord(properties[name])
      }
      root={root}
      required={asArray(schema.required).includes(name)}
      value={Object.hasOwn(fields, name) ? fields[name] : undefined}
      onChange={(next) => onChange({ ...fields, [name]: next })}
      onRemove={extras.includes(name) ? () => remove(name) : undefined}
    />
  ));
}

function ArrayItems({ schema, root, value, onChange, name }: Props & { name: string }) {
  const items = asArray(value);
  const schemaAt = (index: number) => asRecord(asArray(schema.prefixItems ?? schema.items)[index] ?? schema.items);
  const add = () => onChange([...items, initialValue(variantsOf(schemaAt(items.length), root)[0] ?? {}, root)]);
  return (
    <>
      {items.map((item, index) => (
        <Field
          key={index}
          name={`${name} ${index + 1}`}
          schema={schemaAt(index)}
          root={root}
          required
          value={item}
          onChange={(next) => onChange(items.with(index, next))}
          onRemove={() => onChange(items.toSpliced(index, 1))}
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
  const id = useId();
  const suggestions = useContext(SuggestionsContext);
  const [isUsed, setUsed] = useState(false);
  const fieldVariants = variantsOf(props.schema, root);
  const [selected, setSelected] = useState<number>();
  const matching = value === undefined ? 0 : fieldVariants.findIndex((variant) => matches(variant, value));
  const index = selected ?? Math.max(0, matching);
  const schema = fieldVariants[index] ?? {};
  const isGroup =
    !allowedValues(schema).length &&
    (schema.type === "array" || (schema.type === "object" && isRecord(schema.properties)));
  const remove =
    onRemove ??
    (!required && value !== undefined && (isGroup || value === null) ? () => selectVariant(0, false) : undefined);
  function selectVariant(next: number, isSent = true) {
    setSelected(next);
    onChange(isSent ? initialValue(fieldVariants[next] ?? {}, root) : undefined);
  }
  const description = asText(props.schema.description ?? schema.description);
  const header = (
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
      <small className="grow">
        {[fieldVariants.length === 1 && variantLabel(schema), required && !onRemove && "required"]
          .filter(Boolean)
          .join(", ")}
      </small>
      {fieldVariants.length > 1 && (
        <select
          className="compact"
          aria-label={`Type of ${name}`}
          value={index}
          onChange={({ target }) => selectVariant(Number(target.value))}
        >
          {fieldVariants.map((variant, index) => (
            <option key={index} value={index}>
              {variantLabel(variant)}
            </option>
          ))}
        </select>
      )}
      {remove && (
        <Button className="compact" aria-label={`Remove ${name}`} onClick={remove}>
          Remove
        </Button>
      )}
      {isGroup && value === undefined && (
        <Button className="compact" aria-label={`Set ${name}`} onClick={() => selectVariant(index)}>
          Set
        </Button>
      )}
    </div>
  );
  const inner = { ...props, schema };
  return (
    <div
      className="field"
      role={isGroup ? "group" : undefined}
      aria-labelledby={isGroup ? id : undefined}
      onFocus={suggestions && (() => setUsed(true))}
    >
      {header}
      {!isGroup && <ScalarInput id={id} required={required} schema={schema} value={value} onChange={onChange} />}
      {schema.type === "string" && suggestions?.(name, isUsed)}
      {description && <small>{description}</small>}
      {isGroup && value !== undefined && (
        <div className="nested">
          {schema.type === "array" ? <ArrayItems {...inner} name={name} /> : <ObjectFields {...inner} />}
        </div>
      )}
    </div>
  );
}
