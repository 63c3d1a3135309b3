import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api } from "../../../api/client";
import { asRecord, asText } from "../../../format";
import { Button } from "../../../ui/controls";
import type { Capability } from "../capabilities";
import type { Session } from "./state";

const TYPING_PAUSE_MS = 150;

export const canComplete = (session: Session, { kind }: Capability) =>
  kind !== "tool" && ("completions" in asRecord(session.capabilities) || session.protocolVersion === "2024-11-05");

interface Props {
  session: Session;
  capability: Capability;
  args: Record<string, unknown>;
  argument: string;
  isUsed: boolean;
  onPick(value: string): void;
}

/** The values that the server suggests for an argument of a prompt or a resource template. */
export function Completions({ session: { id }, capability: { kind, name }, args, argument, isUsed, onPick }: Props) {
  const value = asText(args[argument]);
  const others = Object.entries(args).filter(([key, other]) => key !== argument && typeof other === "string" && other);
  const body = { [kind]: name, argument, value, args: Object.fromEntries(others) as Record<string, string> };
  const completions = useQuery({
    queryKey: ["completions", id, body],
    async queryFn({ signal }) {
      // The next keystroke aborts this query.
      await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
      return api("POST /api/sessions/{id}/completions", { id }, body, signal);
    },
    enabled: isUsed,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const values = [...new Set(completions.data?.values)].filter((suggested) => suggested !== value);
  return (
    <div className="suggestions" role="group" aria-label={`Suggestions for ${argument}`}>
      {completions.error && <small>No suggestions: {completions.error.message}</small>}
      {values.map((suggested) => (
        <Button key={suggested} className="compact" onClick={() => onPick(suggested)}>
          {suggested}
        </Button>
      ))}
    </div>
  );
}
