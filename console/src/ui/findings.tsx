import type { Api } from "../api/client";
import { Fix } from "./evidence";
import { Prose } from "./page";
import { Some } from "./show-more-list";
import { Status } from "./status";
import { Fold } from "./value";
import { CopyYaml, Yaml } from "./yaml";

const isError = (finding: Api["Finding"]) => finding.severity === "error";

export function Findings({ of }: { of: Api["Finding"][] }) {
  const errorsFirst = of.toSorted((a, b) => Number(isError(b)) - Number(isError(a)));
  return <Some of={errorsFirst}>{(finding, at) => <Finding key={at} finding={finding} />}</Some>;
}

function Finding({ finding }: { finding: Api["Finding"] }) {
  const { severity, id, message, pointer, fix, fixture } = finding;
  return (
    <div className="item" role="group" aria-label={id}>
      <div className="row">
        <Status of={severity} />
        <span className="name">{id}</span>
        {finding.accepted && <span className="muted">accepted</span>}
        {pointer && <code className="muted grows">{pointer}</code>}
      </div>
      <p>
        <Prose>{message}</Prose>
      </p>
      <Fix>{fix}</Fix>
      {fixture != null && (
        <Fold open={isError(finding)} summary="The call that showed it, as a fixture">
          <Yaml value={[fixture]} />
          <div className="row">
            <CopyYaml value={[fixture]} />
          </div>
        </Fold>
      )}
    </div>
  );
}
