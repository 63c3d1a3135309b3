// Turns the Unicode CLDR packages into the bundles that src/intl loads. src/intl/data.ts describes their shapes.
// Nothing here may use Intl: the result must be the same whichever Node builds it.

import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { URL } from "node:url";
import { dateData } from "./intl/dates.mjs";
import { currencyData, numberData } from "./intl/numbers.mjs";
import { metazoneData, zoneIdData, zoneNameData } from "./intl/zones.mjs";

export default async function writeIntlData(outFolder) {
  const locales = JSON.parse(await readFile(new URL("../src/intl/locales.json", import.meta.url), "utf8"));
  const bundles = { "zone-ids": zoneIdData(), metazones: metazoneData() };
  for (const [tag, id] of Object.entries(locales)) {
    bundles[`numbers-${id}`] = numberData(id);
    bundles[`currencies-${id}`] = currencyData(id);
    bundles[`dates-${id}`] = dateData(id, tag);
    bundles[`zones-${id}`] = zoneNameData(id);
  }
  await mkdir(outFolder, { recursive: true });
  for (const [name, data] of Object.entries(bundles)) {
    const source = `export default () => (${JSON.stringify(data)});\n`;
    await writeFile(join(outFolder, `intl-${name.toLowerCase()}.js`), source);
  }
}
