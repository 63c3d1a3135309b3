// Reads the CLDR JSON packages.

import { createRequire } from "node:module";

export const readPackageFile = createRequire(import.meta.url);

export const supplemental = (file) => readPackageFile(`cldr-core/supplemental/${file}.json`).supplemental;

export const numbersFile = (id, file) =>
  readPackageFile(`cldr-numbers-full/main/${id}/${file}.json`).main[id].numbers;

export const datesFile = (id, file) =>
  readPackageFile(`cldr-dates-full/main/${id}/${file}.json`).main[id].dates;

export const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
