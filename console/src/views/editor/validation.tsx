import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api, type Api } from "../../api/client";
import { useMay } from "../../api/identity";
import type { Mark } from "../../editor/code-mirror";
import { Prose } from "../../ui/page";
import { Status } from "../../ui/status";

const DEBOUNCE_MS = 350;

function useDebounced(value: string) {
  const [debounced, setDebounced] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setDebounced(value), DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return debounced;
}

export function useValidation(typedCode: string) {
  const code = useDebounced(typedCode);
  const route = "POST /api/execution/validate";
  const validation = useQuery({
    queryKey: [route, { code }],
    queryFn: ({ signal }) => api(route, {}, { code }, signal),
    enabled: useMay("editor"),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return validation.data;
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
