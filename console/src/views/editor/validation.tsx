import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api, type Api } from "../../api/client";
import { useHasRole } from "../../api/identity";
import type { Diagnostic } from "../../editor/code-mirror";
import { MessageText } from "../../ui/page";
import { StatusBadge } from "../../ui/status-badge";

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
    enabled: useHasRole("editor"),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return validation.data;
}

export const diagnosticsOf = (validation?: Api["Validation"]): Diagnostic[] => [
  ...(validation?.errors ?? []).map((diagnostic) => ({ ...diagnostic, severity: "error" as const })),
  ...(validation?.warnings ?? []).map((diagnostic) => ({ ...diagnostic, severity: "warning" as const })),
];

export function ValidationMessages({ validation }: { validation?: Api["Validation"] }) {
  const diagnostics = diagnosticsOf(validation);
  return (
    <div className="stack validation" role="status" aria-label="Validation">
      {validation && diagnostics.length === 0 && (
        <p>
          <StatusBadge status="passed" label="Valid" />
        </p>
      )}
      {diagnostics.map(({ severity, line, message }, index) => (
        <p key={index}>
          <StatusBadge status={severity} /> {line && `Line ${line}: `}
          <MessageText>{message}</MessageText>
        </p>
      ))}
      {validation?.suggestions.map((suggestion) => (
        <small key={suggestion}>
          <MessageText>{suggestion}</MessageText>
        </small>
      ))}
    </div>
  );
}
