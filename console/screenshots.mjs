// Retakes the screenshots in docs/images from the debug binary: `serve --demo`, and `inspect` on server-everything.
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { launchOptions } from "./tests/support/browser.mjs";
import { ROOT, Server } from "./tests/support/server.mjs";
import { card, clickButton, clickLink, expect, field } from "./tests/support/test.mjs";

const server = await new Server().start(["--demo"]);
const inspector = await new Server().inspect(["--", "mcp-server-everything", "stdio"]);
const browser = await chromium.launch(launchOptions);
try {
  const page = await browser.newPage({ baseURL: server.url, viewport: { width: 1360, height: 800 } });
  const save = (name) => page.screenshot({ path: join(ROOT, "docs/images", name) });
  await page.goto(server.link);
  await expect(card(page, "Open incidents")).toContainText("Ledger");
  await expect(page.getByRole("link", { name: "Passed, " })).toHaveCount(3);
  await expect(page.getByRole("figure", { name: "Calls" }).locator("strong")).toHaveText(/\d/);
  await save("overview.png");

  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 1360, height: 1100 });
  await page.goto(inspector.link);
  await clickLink(page, "echo");
  await field(page, "message").fill("Hello");
  await clickButton(page, "Call");
  await clickLink(page, "get-structured-content");
  await clickButton(page, "Call");
  await clickButton(card(page, "Response"), '"Cloudy"');
  await expect(field(page, "Fixture")).toContainText("tool:");
  await page.evaluate("scrollTo(0, 0)");
  await save("workbench.png");
} finally {
  await browser.close();
  await server.remove();
  await inspector.remove();
}
