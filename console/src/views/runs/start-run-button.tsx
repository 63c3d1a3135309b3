import { api } from "../../api/client";
import { href, navigate } from "../../router";
import { Action } from "../../ui/controls";

export function StartRun({ connector, primary = true }: { connector?: string; primary?: boolean }) {
  async function start() {
    const { id } = await api("POST /api/runs", {}, { connectors: connector ? [connector] : undefined });
    navigate(href(["runs", id]));
  }
  return (
    <Action primary={primary} run={start}>
      {connector ? "Run full check" : "Check everything"}
    </Action>
  );
}
