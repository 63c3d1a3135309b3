import { api, type Api } from "../../api/client";
import { commaList } from "../../format";
import { Input } from "../../ui/controls";
import { Exploration, Report } from "./exploration";
import { Proposals } from "./proposals";

const RISK = "Only tools that are known to be safe are called. One named here is called for real, whatever it changes.";

export function Explore({ connector }: { connector: Api["Connector"] }) {
  const which = { name: connector.name, draft: connector.activeVersion == null };
  return (
    <>
      <Exploration
        title="Fixtures from its answers"
        about="Calls each safe capability twice, and proposes what stayed the same. Nothing is saved until you add them."
        submit="Generate fixtures"
        options={<Input label="Also call these tools" name="tools" hint={RISK} />}
        start={(field, signal) =>
          api("POST /api/connectors/{name}/init", which, { tools: commaList(field("tools")) }, signal)
        }
      >
        {(report) => <Proposals connector={connector} report={report} />}
      </Exploration>
      <Exploration
        title="Protocol and definitions"
        about="Looks for what clients and models trip over. It calls no tool, so it cannot say that one works."
        submit="Lint"
        start={(_, signal) => api("POST /api/connectors/{name}/lint", which, {}, signal)}
      >
        {(report) => <Report report={report} />}
      </Exploration>
      <Exploration
        title="Generated cases"
        about="Calls each safe tool with valid, invalid and odd arguments, and looks for crashes, hangs and leaks."
        submit="Probe"
        options={
          <>
            <Input label="Only these tools" name="tools" hint={RISK} />
            <Input
              label="Seed"
              name="seed"
              type="number"
              min={0}
              placeholder="0"
              hint="The same seed gives the same cases."
            />
          </>
        }
        start={(field, signal) =>
          api(
            "POST /api/connectors/{name}/probe",
            which,
            { tools: commaList(field("tools")), seed: Number(field("seed")) },
            signal,
          )
        }
      >
        {(report) => <Report report={report} />}
      </Exploration>
    </>
  );
}
