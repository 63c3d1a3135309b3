import { createRequire } from "node:module";
import { URL } from "node:url";

// ESLint is installed with the other test tools, not beside this file.
const require = createRequire(new URL(".tools/node/", import.meta.url));
const globals = require("globals");

const readOnly = (...names) => Object.fromEntries(names.map((name) => [name, "readonly"]));

export default [
  { ignores: ["target/", ".tools/", "console/src/api/schema.d.ts", "packages/npm/src/schemas.ts"] },
  require("@eslint/js").configs.recommended,
  { languageOptions: { globals: globals.nodeBuiltin } },
  ...require("typescript-eslint").configs.strict.map((config) => ({ ...config, files: ["**/*.{ts,mts,tsx}"] })),
  { files: ["console/tests/**/*.mjs"], languageOptions: { globals: globals.browser } },
  { files: ["crates/npm/**/*.mjs"], languageOptions: { globals: readOnly("Deno", "addEventListener") } },
  {
    // Code for the sandbox, which calls `execute` by name.
    files: ["**/*.js"],
    languageOptions: { sourceType: "script", globals: readOnly("test", "expect", "assert", "res", "vars") },
    rules: { "no-unused-vars": ["error", { varsIgnorePattern: "^execute$" }] },
  },
  {
    // These files share one scope, so it is for tsc to say what is undefined.
    files: ["crates/browser/page/*.js"],
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
];
