import type { UrlParts } from "../host";
import { host } from "../link";
import { toUsvString, withCode } from "../web/webidl";

export function parseAbsoluteUrl(input: unknown): UrlParts {
  const text = toUsvString(input);
  const parts = host.parseUrl(text, undefined);
  if (parts !== undefined) return JSON.parse(parts) as UrlParts;
  throw new TypeError(`Failed to parse URL from ${text}`, {
    cause: withCode(new TypeError("Invalid URL"), "ERR_INVALID_URL"),
  });
}

export function withoutFragment(href: string): string {
  return href.replace(/#.*/, "");
}
