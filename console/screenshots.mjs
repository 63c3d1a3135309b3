// Retakes the screenshots in docs/images from the debug binary: `serve --demo`, with server-everything added.
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { launchOptions } from "./tests/support/browser.mjs";
import { ROOT, Server } from "./tests/support/server.mjs";
import { card, clickButton, clickLink, expect, fillEditor } from "./tests/support/test.mjs";

const SCRIPT = `test("has weather conditions", () => {
  expect(res.body.conditions).to.exist;
});
test("humidity is below 50%", () => {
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
  await clickLink(page, "get-structured-content");
  await clickButton(page, "Call");
  await card(page, "Wire transcript").waitFor();
  await clickButton(page, "Tests");
  await fillEditor(page, "Test script", SCRIPT);
  await clickButton(page, "Run tests");
  await page.getByText("1 of 2 tests passed").waitFor();
  await save("workbench.png");
} finally {
  await browser.close();
  await server.remove();
}
