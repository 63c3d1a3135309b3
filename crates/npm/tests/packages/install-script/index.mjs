import { readdirSync } from "node:fs";

export const files = { description: "Lists its own files", execute: () => readdirSync(import.meta.dirname).sort() };
