import { words } from "../format";
import { Icon, type IconName } from "./icon";

/** Each tone has one meaning, and a shape of its own for those who cannot tell the colours apart. */
const TONES = {
  good: ["check", "passed", "success", "healthy", "given", "active"],
  bad: ["cross", "failed", "error", "timeout", "broken", "revoked", "tool_broken", "alternating"],
  blocked: ["warning", "could_not_run", "needs configuration", "needed", "warning", "flaky"],
  partial: ["half", "reachable_only", "refused the input", "draft"],
  busy: ["clock", "running", "queued"],
} satisfies Record<string, [IconName, ...string[]]>;

const WORST_FIRST = ["failed", "could_not_run", "nothing_checked", "reachable_only", undefined, "passed"];
export const worstFirst = (a?: string, b?: string) => WORST_FIRST.indexOf(a) - WORST_FIRST.indexOf(b);

export function toneOf(status: string): [string, IconName] {
  const found = Object.entries(TONES).find(([, [, ...members]]) => members.includes(status.toLowerCase()));
  return found ? [found[0], found[1][0]] : ["quiet", "dash"];
}

export function Status({ of, label }: { of: string; label?: string }) {
  const [tone, icon] = toneOf(of);
  return (
    <span className={`status ${tone}`}>
      <Icon name={icon} />
      {label ?? words(of.toLowerCase())}
    </span>
  );
}
