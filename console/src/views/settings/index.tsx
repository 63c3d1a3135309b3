import type { ComponentType } from "react";
import { useHasRole, type Role } from "../../api/identity";
import { href, useRoute } from "../../router";
import { EmptyState, Page, TabLinks } from "../../ui/page";
import { AuditLog } from "./audit-log";
import { Channels } from "./channels";
import { Secrets } from "./secrets";
import { Shares } from "./shares";
import { Tokens } from "./tokens";
import { Workspace } from "./workspace";

const TABS = [
  ["secrets", "Secrets", "admin", Secrets],
  ["tokens", "Tokens", "admin", Tokens],
  ["alerts", "Alert channels", "admin", Channels],
  ["shares", "Shared reports", "viewer", Shares],
  ["workspace", "Workspace", "viewer", Workspace],
  ["audit", "Audit log", "admin", AuditLog],
] as const satisfies [string, string, Role, ComponentType][];

export function Settings() {
  const [, requestedPath] = useRoute().segments;
  const tab = TABS.find(([path]) => path === requestedPath) ?? TABS[0];
  const [, , requiredRole, Content] = tab;
  return (
    <Page title="Settings">
      <TabLinks links={TABS.map(([path, label]) => [label, href(["settings", path])])} current={TABS.indexOf(tab)} />
      {useHasRole(requiredRole) ? (
        <Content />
      ) : (
        <EmptyState title="Requires the admin role">Sign in with an admin token to see this page.</EmptyState>
      )}
    </Page>
  );
}
