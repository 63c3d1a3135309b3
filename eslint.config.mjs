import { createRequire } from "node:module";

// ESLint is installed with the other test tools, not beside this file.
const js = createRequire(new URL(".tools/node/", import.meta.url))("@eslint/js");

export default [{ ignores: ["target/", ".tools/"] }, js.configs.recommended, { languageOptions: { globals: { URL: "readonly" } } }];
