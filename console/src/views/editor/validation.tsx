import { useEffect, useState } from "react";
import { api, type Api } from "../../api/client";
import { useMay } from "../../api/identity";
import type { Mark } from "../../editor/code-mirror";
import { Prose } from "../../ui/page";
import { Status } from "../../ui/status";

const PAUSE_IN_TYPING_MS = 350;

export function useValidation(code: string) {
  const [validation, setValidation] = useState<Api["Validation"]>();
  const mayAsk = useMay("editor");
  useEffect(() => {
    if (!mayAsk) return;
    const asking = new AbortController();
    const forget = () => asking.signal.aborted || setValidation(undefined);
    const ask = () => api("POST /api/execution/validate", {}, { code }, asking.signal).then(setValidation, forget);
    const timer = setTimeout(ask, PAUSE_IN_TYPING_MS);
    return () => {
      clearTimeout(timer);
      asking.abort();
    };
  }, [code, mayAsk]);
  return validation;
}

export const marksOf = (validation?: Api["Validation"]): Mark[] => [
  ...(validation?.errors ?? []).map((remark) => ({ ...remark, severity: "error" as const })),
  ...(validation?.warnings ?? []).map((remark) => ({ ...remark, severity: "warning" as const })),
];

export function Remarks({ validation }: { validation?: Api["Validation"] }) {
  const marks = marksOf(validation);
  return (
    <div className="stack remarks" role="status" aria-label="Validation">
      {validation && marks.length === 0 && (
        <p>
          <Status of="passed" label="Valid" />
        </p>
      )}
      {marks.map(({ severity, line, message }, at) => (
        <p key={at}>
          <Status of={severity} /> {line && `Line ${line}: `}
          <Prose>{message}</Prose>
        </p>
      ))}
      {validation?.suggestions.map((suggestion) => (
        <small key={suggestion}>
          <Prose>{suggestion}</Prose>
        </small>
      ))}
    </div>
  );
}
