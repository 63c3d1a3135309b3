// Runs a copy of examples/storefront, which is its working folder. Each message changes its settings.
import { pathToFileURL } from "node:url";

const { startStorefront } = await import(pathToFileURL("storefront.mjs"));
const settings = { password: "open-sesame" };
const { shopUrl, issuer } = await startStorefront(settings);
process.on("message", (changes) => process.send(Object.assign(settings, changes)));
process.send({ shopUrl, issuer });
