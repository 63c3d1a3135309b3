import type { ComponentType } from "react";
import { useMay, type Rank } from "../../api/identity";
import { href, useRoute } from "../../router";
import { Empty, Page, Sections } from "../../ui/page";
import { Audit } from "./audit";
import { Channels } from "./channels";
import { Secrets } from "./secrets";
import { Shares } from "./shares";
import { Tokens } from "./tokens";
import { Workspace } from "./workspace";

const PARTS = [
  ["secrets", "Secrets", "admin", Secrets],
  ["tokens", "Tokens", "admin", Tokens],
  ["alerts", "Alert channels", "admin", Channels],
  ["shares", "Shared reports", "viewer", Shares],
  ["workspace", "Workspace", "viewer", Workspace],
  ["audit", "Audit log", "admin", Audit],
] as const satisfies [string, string, Rank, ComponentType][];

export function Settings() {
  const [, asked] = useRoute().segments;
  const part = PARTS.find(([path]) => path === asked) ?? PARTS[0];
  const [, , needs, Part] = part;
  return (
    <Page title="Settings">
      <Sections links={PARTS.map(([path, label]) => [label, href(["settings", path])])} current={PARTS.indexOf(part)} />
      {useMay(needs) ? <Part /> : <Empty title="This is for admins">Sign in with an admin's token to see it.</Empty>}
    </Page>
  );
}
