import { inspect } from "./support/inspect.mjs";
import { expect, field, follow, press, test, write } from "./support/test.mjs";

const SETTINGS = ["secrets", "tokens", "alerts", "shares", "workspace", "audit"].map((part) => `/settings/${part}`);
const VIEWS = ["/", "/connections", "/workbench", "/editor", "/runs", "/logs", "/tool-health"];

async function inspectEach(page, paths) {
  for (const path of paths) {
    await page.goto(path);
    await inspect(page);
  }
}

test("the empty views are accessible, and fit a phone", async ({ page }) => {
  await inspectEach(page, [...VIEWS, ...SETTINGS]);
  await press(page, "Sign out");
  await expect(page.getByRole("heading", { name: "Sign in to toolvouch" })).toBeVisible();
  await inspect(page);
});

test.describe(() => {
  test.use({ flags: ["--demo"] });

  test("the full views are accessible, and fit a phone", async ({ page, server }) => {
    const newest = async (list) => (await server.api(`GET /api/${list}`)).data[0].id;
    const details = [
      `/runs/${await newest("runs")}`,
      `/logs/${await newest("executions?status=error")}`,
      `/tool-health/${await newest("tools")}`,
    ];
    await inspectEach(page, [
      ...VIEWS,
      ...details,
      "/connections/convert",
      "/connections/convert/definition",
      "/settings/audit",
    ]);

    await page.goto("/workbench/order-status");
    await field(page, "order").fill("AB-77");
    await press(page, "Call");
    await expect(page.getByText("packing")).toBeVisible();
    await inspect(page);
    await press(page, "Tests");
    await write(page, "Test script", `test("it is the order", () => expect(res.body.order).to.equal("AB-77"));`);
    await press(page, "Run tests");
    await expect(page.getByText("0 of 1 test passed")).toBeVisible();
    await inspect(page);
    await follow(page, "Tool editor");
    await press(page, "Run Test");
    await expect(page.getByText('"Hello, world"')).toBeVisible();
    await inspect(page);
  });
});
