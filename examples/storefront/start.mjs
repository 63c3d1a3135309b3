// npm start [-- --wrong-order | --leak]
import process from "node:process";
import { startStorefront } from "./storefront.mjs";

const { shopUrl, issuer } = await startStorefront({
  shopPort: 4100,
  providerPort: 4101,
  password: process.env.SHOP_PASSWORD ?? "open-sesame",
  wrongOrder: process.argv.includes("--wrong-order"),
  leak: process.argv.includes("--leak"),
});
console.log(`The shop is at ${shopUrl}/mcp, and its provider at ${issuer}`);
