import { datesFile, readPackageFile, supplemental } from "./cldr.mjs";

export function zoneIdData() {
  const ids = {};
  for (const { _alias } of Object.values(readPackageFile("cldr-bcp47/bcp47/timezone.json").keyword.u.tz)) {
    const names = _alias?.split(" ") ?? [];
    if (names[0] === "Etc/Unknown") continue;
    for (const name of names) ids[name.toLowerCase()] = names[0];
  }
  return ids;
}

export function metazoneData() {
  const instant = (text) => text && Date.parse(`${text.replace(" ", "T")}:00Z`);
  const seconds = (offset) => {
    const [hours, minutes = 0] = offset.slice(1).split(":").map(Number);
    return (offset.startsWith("-") ? -60 : 60) * (hours * 60 + minutes);
  };
  const zones = flatten(supplemental("metaZones").metaZones.metazoneInfo.timezone, Array.isArray);
  return Object.fromEntries(
    zones.map(([zone, periods]) => [
      zone,
      periods.map(({ usesMetazone: { _mzone, _from, _to, _dstOffset } }) => ({
        name: _mzone,
        from: instant(_from),
        to: instant(_to),
        daylightOffset: _dstOffset && seconds(_dstOffset),
      })),
    ]),
  );
}

export function zoneNameData(id) {
  const { hourFormat, gmtFormat, zone, metazone } = datesFile(id, "timeZoneNames").timeZoneNames;
  const owners = [...flatten(zone, (node) => node._type === "zone"), ...Object.entries(metazone)];
  const namesOf = (width) =>
    Object.fromEntries(
      owners
        .filter(([, names]) => names[width])
        .map(([owner, names]) => [owner, [names[width].standard ?? "", names[width].daylight ?? ""]]),
    );
  return { hourFormat, gmtFormat, short: namesOf("short"), long: namesOf("long") };
}

/** CLDR nests a zone under each part of its name. */
function flatten(tree, isLeaf, prefix = "") {
  return Object.entries(tree).flatMap(([key, node]) =>
    isLeaf(node) ? [[prefix + key, node]] : flatten(node, isLeaf, `${prefix}${key}/`),
  );
}
