import { api } from "../../api/client";
import { href, navigate } from "../../router";
import { ActionButton } from "../../ui/controls";

export function StartRunButton({ connector, primary = true }: { connector?: string; primary?: boolean }) {
  async function start() {
    const { id } = await api("POST /api/runs", {}, { connectors: connector ? [connector] : undefined });
    navigate(href(["runs", id]));
  }
  return (
    <ActionButton primary={primary} action={start}>
      {connector ? "Run full check" : "Check all connectors"}
    </ActionButton>
  );
}
