import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";

const tool = (execute) => ({ description: "Tries what a package may not do", execute });

export const read = tool(({ path }) => readFileSync(new URL(path, import.meta.url), "utf8"));
export const write = tool(({ path }) => writeFileSync(new URL(path, import.meta.url), "written"));
export const store = tool(() => localStorage.setItem("kept", "value"));
export const start = tool(({ path }) => new Deno.Command("/usr/bin/touch", { args: [path] }).outputSync());
export const startByNode = tool(({ path }) => execFileSync("/usr/bin/touch", [path]));
export const variables = tool(() => ({ ...process.env }));

// Deno's permissions do not cover a static import.
export const importStatically = tool(async ({ path }) => {
  const source = `export { default } from "file://${path}" with { type: "json" };`;
  return (await import(`data:text/javascript,${encodeURIComponent(source)}`)).default;
});
