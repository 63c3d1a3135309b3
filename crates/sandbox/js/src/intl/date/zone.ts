// Time zones: their offsets, which the host knows, and their names, which CLDR does.

import type { Host, ZoneState } from "../../host";
import { localeData, sharedData, type ZoneNameData } from "../data";
import type { Locale } from "../locale";
import { unsupported } from "../options";
import type { Field } from "./pattern";

export interface Zone {
  /** What `resolvedOptions` reports. */
  name: string;
  /** What CLDR files its names under. */
  id: string;
  fixedOffset?: number;
}

export type Offset = Pick<ZoneState, "offsetSeconds" | "isDst">;

const UTC: Zone = { name: "UTC", id: "Etc/UTC", fixedOffset: 0 };
/** The last whole year that the pinned CLDR release knows about. */
const CLDR_YEAR = 2025;
const YEAR_9999 = Date.UTC(9999, 0);

export function resolveZone(host: Host, name: string | undefined): Zone {
  const lower = name?.toLowerCase() ?? "utc";
  if (["utc", "gmt", "gmt0", "gmt+0", "gmt-0", "etc/utc", "etc/gmt"].includes(lower)) return UTC;

  const [, sign, hours, minutes = "00"] = /^([+-])([01]\d|2[0-3])(?::?([0-5]\d))?$/.exec(lower) ?? [];
  if (hours) {
    const seconds = (Number(hours) * 60 + Number(minutes)) * 60;
    if (seconds === 0) return { name: "+00:00", id: "Etc/GMT", fixedOffset: 0 };
    const id = `${sign ?? ""}${hours}:${minutes}`;
    return { name: id, id, fixedOffset: sign === "-" ? -seconds : seconds };
  }

  const ids = sharedData(host, "zone-ids");
  const id = Object.hasOwn(ids, lower) ? ids[lower] : undefined;
  if (id === "Etc/UTC" || id === "Etc/GMT") return { ...UTC, id };
  if (id) return { name: id, id };
  // ICU also has Java's old abbreviations, such as PST and IST.
  if (/^([a-z]{2}t|systemv\/.*|factory)$/.test(lower)) {
    throw unsupported(`The time zone "${name ?? ""}"`, 'Use an IANA name such as "America/Los_Angeles"');
  }
  throw new RangeError(`Invalid time zone specified: ${name ?? ""}`);
}

export function offsetAt(host: Host, zone: Zone, epochMs: number): Offset {
  if (zone.fixedOffset !== undefined) return { offsetSeconds: zone.fixedOffset, isDst: false };
  // Builds of the tz database disagree about the years before 1970.
  if (epochMs < 0 || epochMs >= YEAR_9999)
    throw unsupported(`A date before 1970 or after 9998 in the time zone ${zone.name}`);
  const state = host.timeZone(zone.id, epochMs);
  if (state === undefined) throw unsupported(`The time zone "${zone.name}"`);
  return JSON.parse(state) as ZoneState;
}

export function zoneName(
  host: Host,
  locale: Locale,
  zone: Zone,
  epochMs: number,
  offset: Offset,
  field: Field,
): string {
  const data = localeData(host, "zones", locale);
  const width = field.length === 4 ? "long" : "short";
  if (field.letter === "O") return offsetName(data, offset.offsetSeconds, width);
  const period =
    zone === UTC
      ? undefined
      : sharedData(host, "metazones")[zone.id]?.find(
          ({ from = 0, to = YEAR_9999 }) => from <= epochMs && epochMs < to,
        );
  // A zone that stays on daylight time for good keeps that name, though the tz database calls it standard.
  const daylight =
    offset.isDst || (period?.to === undefined && period?.daylightOffset === offset.offsetSeconds);
  if (period && !daylight && hasMovedSinceCldr(host, zone, epochMs, offset)) {
    throw unsupported(
      `The name of the time zone ${zone.name} at this date`,
      'Use timeZoneName: "shortOffset"',
    );
  }
  const names = [zone.id, period?.name ?? ""].map((owner) => data[width][owner]?.[daylight ? 1 : 0]);
  return names.find(Boolean) ?? offsetName(data, offset.offsetSeconds, width);
}

/** The host's tz database can be newer than the names, and the old name would then mean the wrong hour. */
function hasMovedSinceCldr(host: Host, zone: Zone, epochMs: number, offset: Offset): boolean {
  if (epochMs < Date.UTC(CLDR_YEAR + 1, 0)) return false;
  const seasons = [0, 6].map((month) => offsetAt(host, zone, Date.UTC(CLDR_YEAR, month)).offsetSeconds);
  return offset.offsetSeconds !== Math.min(...seasons);
}

/** "GMT+05:30" when long, and "GMT+5:30" or "GMT-8" when short. */
function offsetName(data: ZoneNameData, offsetSeconds: number, width: "long" | "short"): string {
  const format = data.hourFormat.split(";")[offsetSeconds < 0 ? 1 : 0] ?? "";
  const total = Math.abs(offsetSeconds);
  const units = [Math.floor(total / 3600), Math.floor(total / 60) % 60, total % 60];
  while (units.length > (width === "long" ? 2 : 1) && units.at(-1) === 0) units.pop();
  const digits = units.map((unit, index) =>
    String(unit).padStart(index === 0 && width === "short" ? 1 : 2, "0"),
  );
  return data.gmtFormat.replace(
    "{0}",
    format.replace(/H+(.*)mm/, (_, separator: string) => digits.join(separator)),
  );
}
