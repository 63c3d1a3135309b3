import { href, Link } from "../../router";
import { Card } from "../../ui/page";

export function GettingStarted() {
  return (
    <>
      <div className="three-columns">
        <Card
          title="1. Connect"
          description="Add an MCP server by URL or command, add an npm package, or paste your MCP client's config."
        >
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
          title="2. Test"
          description="Call a tool in the workbench, write a test for the result, and save the call as a fixture."
        />
        <Card
          title="3. Monitor"
          description="Turn on the nightly check. This page then shows what is failing, and since when."
        />
      </div>
      <p className="muted">
        To see an example first, run <code>toolvouch serve --demo</code>.
      </p>
    </>
  );
}
