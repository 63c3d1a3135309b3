// Redraws docs/images from the debug binary: `serve --demo`, with server-everything added.
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { launchOptions } from "./tests/support/browser.mjs";
import { ROOT, Server } from "./tests/support/server.mjs";
import { card, expect, follow, press, write } from "./tests/support/test.mjs";

const SCRIPT = `test("it names the sky", () => {
  expect(res.body.conditions).to.exist;
});
test("it is dry", () => {
  expect(res.body.humidity).to.be.below(50);
});`;

const server = await new Server().start(["--demo"]);
const browser = await chromium.launch(launchOptions);
try {
  const page = await browser.newPage({ baseURL: server.url, viewport: { width: 1360, height: 800 } });
  const save = (name) => page.screenshot({ path: join(ROOT, "docs/images", name) });
  await page.goto(server.link);
  await expect(card(page, "Open incidents")).toContainText("Ledger");
  await expect(page.getByRole("link", { name: "Passed, " })).toHaveCount(3);
  await expect(page.getByRole("figure", { name: "Calls" }).locator("strong")).toHaveText(/\d/);
  await save("overview.png");

  await server.api("PUT /api/connectors/everything", { command: "mcp-server-everything stdio" });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto("/workbench/everything");
  await follow(page, "get-structured-content");
  await press(page, "Call");
  await card(page, "Wire transcript").waitFor();
  await press(page, "Tests");
  await write(page, "Test script", SCRIPT);
  await press(page, "Run tests");
  await page.getByText("1 of 2 tests passed").waitFor();
  await save("workbench.png");
} finally {
  await browser.close();
  await server.remove();
}
