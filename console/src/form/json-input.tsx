import { useState, type ComponentProps } from "react";
import { parseJson, prettyJson } from "../format";

type Props = { value: unknown; onValue(value: unknown): void } & Omit<ComponentProps<"textarea">, "value">;

/** Invalid JSON stays as it was typed, and prevents the form from being submitted. */
export function JsonInput({ value, onValue, ...rest }: Props) {
  const serialize = (json: unknown) => (json === undefined ? "" : prettyJson(json));
  const [input, setInput] = useState({ source: serialize(value), serialized: serialize(value), errorMessage: "" });
  const { source, errorMessage } =
    input.serialized === serialize(value) ? input : { source: serialize(value), errorMessage: "" };
  function change(source: string) {
    try {
      const parsed = parseJson(source, "The value");
      setInput({ source, serialized: serialize(parsed), errorMessage: "" });
      onValue(parsed);
    } catch (error) {
      setInput({ source, serialized: serialize(value), errorMessage: (error as Error).message });
    }
  }
  return (
    <>
      <textarea
        ref={(element) => element?.setCustomValidity(errorMessage)}
        rows={Math.min(18, Math.max(2, source.split("\n").length))}
        placeholder="JSON"
        spellCheck={false}
        aria-invalid={Boolean(errorMessage)}
        {...rest}
        value={source}
        onChange={(event) => change(event.target.value)}
      />
      {errorMessage && <small className="text-danger">{errorMessage}</small>}
    </>
  );
}
