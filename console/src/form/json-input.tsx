import { useState, type ComponentProps } from "react";
import { parseJson, pretty } from "../format";

type Props = { value: unknown; onValue(value: unknown): void } & Omit<ComponentProps<"textarea">, "value">;

/** Text that is not JSON stays as it was typed, and keeps its form from being sent. */
export function JsonInput({ value, onValue, ...rest }: Props) {
  const show = (shown: unknown) => (shown === undefined ? "" : pretty(shown));
  const [typed, setTyped] = useState({ source: show(value), meaning: show(value), problem: "" });
  const { source, problem } = typed.meaning === show(value) ? typed : { source: show(value), problem: "" };
  function change(source: string) {
    try {
      const parsed = parseJson(source, "This");
      setTyped({ source, meaning: show(parsed), problem: "" });
      onValue(parsed);
    } catch (error) {
      setTyped({ source, meaning: show(value), problem: (error as Error).message });
    }
  }
  return (
    <>
      <textarea
        ref={(element) => element?.setCustomValidity(problem)}
        rows={Math.min(18, Math.max(2, source.split("\n").length))}
        placeholder="JSON"
        spellCheck={false}
        aria-invalid={Boolean(problem)}
        {...rest}
        value={source}
        onChange={(event) => change(event.target.value)}
      />
      {problem && <small className="wrong">{problem}</small>}
    </>
  );
}
