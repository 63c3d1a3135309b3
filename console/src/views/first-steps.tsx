import { href, Link } from "../router";
import { Card } from "../ui/page";

export function FirstSteps() {
  return (
    <>
      <div className="thirds">
        <Card title="1. Connect" about="An MCP server by its URL or command, an npm package, or your client's config.">
          <div className="row">
            <Link className="button primary" to={href(["connections"])}>
              Add a connector
            </Link>
            <Link className="button" to={href(["editor"])}>
              Write a tool
            </Link>
          </div>
        </Card>
        <Card
          title="2. Prove"
          about="Make a call in the workbench, say what a right answer is, and keep it as a fixture."
        />
        <Card
          title="3. Watch"
          about="Switch on the nightly check. This page then shows what is failing, and since when."
        />
      </div>
      <p className="muted">
        To look around first, start <code>toolvouch serve --demo</code>.
      </p>
    </>
  );
}
