import type { ComponentType } from "react";
import { useHasRole, type Role } from "../../api/identity";
import { href, useRoute } from "../../router";
import { EmptyState, Page, TabLinks } from "../../ui/page";
import { AuditLog } from "./audit-log";
import { Channels } from "./channels";
import { Deliveries } from "./deliveries";
import { Secrets } from "./secrets";
import { Shares } from "./shares";
import { TestAccounts } from "./test-accounts";
import { Tokens } from "./tokens";
import { Workspace } from "./workspace";

const TABS = [
  ["secrets", "Secrets", "admin", Secrets],
  ["tokens", "Tokens", "admin", Tokens],
  ["alerts", "Alert channels", "admin", Channels],
  ["deliveries", "Sent alerts", "viewer", Deliveries],
  ["accounts", "Test accounts", "viewer", TestAccounts],
  ["shares", "Shared reports", "viewer", Shares],
  ["workspace", "Workspace", "viewer", Workspace],
  ["audit", "Audit log", "admin", AuditLog],
] as const satisfies [string, string, Role, ComponentType][];

export function Settings() {
  const [, requestedPath] = useRoute().segments;
  const isAdmin = useHasRole("admin");
  const usable = TABS.filter(([, , role]) => isAdmin || role === "viewer");
  const tab = TABS.find(([path]) => path === requestedPath) ?? usable[0] ?? TABS[0];
  const [, , requiredRole, Content] = tab;
  return (
    <Page title="Settings">
      <TabLinks
        links={usable.map(([path, label]) => [label, href(["settings", path])])}
        current={usable.indexOf(tab)}
      />
      {useHasRole(requiredRole) ? (
        <Content />
      ) : (
        <EmptyState title="Requires the admin role">Sign in with an admin token to see this page.</EmptyState>
      )}
    </Page>
  );
}
