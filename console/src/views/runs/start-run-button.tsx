import { api } from "../../api/client";
import { href, navigate } from "../../router";
import { ActionButton } from "../../ui/controls";

interface Props {
  connector?: string;
  /** Runs only the scenario with this name, with the connector's setup and cleanup. */
  scenario?: string;
  draft?: boolean;
  primary?: boolean;
}

export function StartRunButton({ connector, scenario, draft, primary = true }: Props) {
  async function start() {
    const { id } = await api(
      "POST /api/runs",
      {},
      { connectors: connector ? [connector] : undefined, scenario, draft },
    );
    navigate(href(["runs", id]));
  }
  const fullCheck = connector ? "Run full check" : "Check all connectors";
  return (
    <ActionButton primary={primary} action={start}>
      {scenario === undefined ? fullCheck : "Run scenario"}
    </ActionButton>
  );
}
