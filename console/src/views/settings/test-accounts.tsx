import { useQuery } from "@tanstack/react-query";
import { allPagesQuery } from "../../api/queries";
import { href, Link } from "../../router";
import { Card, EmptyState, QueryResult } from "../../ui/page";
import { AccountSettings } from "../connections/account-settings";

export function TestAccounts() {
  const accounts = useQuery(allPagesQuery("GET /api/test-accounts", {}));
  return (
    <QueryResult query={accounts}>
      {(accounts) =>
        accounts.length === 0 ? (
          <EmptyState title="No test accounts yet">
            Set one up on the page of its <Link to={href(["connections"])}>connector</Link>.
          </EmptyState>
        ) : (
          accounts.map((account) => (
            <Card
              key={account.name}
              title={account.name}
              description={`Used by ${account.connectors.join(", ") || "no connector"}.`}
            >
              <AccountSettings account={account} />
            </Card>
          ))
        )
      }
    </QueryResult>
  );
}
