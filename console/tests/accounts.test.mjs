import assert from "node:assert/strict";
import { after, test } from "node:test";
import { journey, launchBrowser } from "./harness.mjs";
import { storefront } from "./peers.mjs";

const browser = await launchBrowser();
after(() => browser.close());

const calls = [{ tool: "get_order_status", args: { order_number: "AB-77" }, expect: { contains: "shipped" } }];

test("a test account's password shows once, a credential in a fixture is refused, and the check signs in", (t) =>
  journey(browser, async ({ page, server, press, follow, fill, sees, region }) => {
    const shop = await storefront(t);
    await follow("Connections");
    await fill("Name", "shop");
    await fill("URL", `${shop.shopUrl}/mcp`);
    await press("Add connector");
    await fill("Account name", "customer");
    await fill("Username", "test-customer-1");
    await fill("Scopes", "orders.read");
    await press("Set up account");
    const password = await page.getByLabel("New password").innerText();
    await shop.set({ password });
    await page.reload();
    await sees("Password made", region("Test account"));
    assert(!(await page.content()).includes(password));

    await press("JSON");
    await fill("Checks as JSON", JSON.stringify({ calls: [{ tool: "list_orders", args: { password } }] }));
    await press("Save fixtures");
    await sees(/credential/, region("Fixtures").getByRole("alert"));
    await fill("Checks as JSON", JSON.stringify({ calls }));
    await press("Save fixtures");
    await sees("Saved as version");
    await press("Run full check");
    await sees("Passed", page.getByLabel("Verdict"));
    await sees("Passed", page.getByRole("group", { name: "Auth" }));

    await page.goBack();
    await page.getByRole("switch", { name: "Auto-check nightly" }).click();
    await sees("The next check is at");
    assert((await server.ask("GET /api/connectors/shop/monitoring")).autoCheck);
  }));

test("consent is given at the provider", (t) =>
  journey(browser, async ({ page, server, origins, press, fill, sees, region }) => {
    const shop = await storefront(t);
    origins.push(shop.issuer);
    await server.ask("PUT /api/connectors/shop", { url: `${shop.shopUrl}/mcp`, fixtures: { calls } });
    await page.goto("/connections/shop");
    await fill("Account name", "customer");
    await page.getByLabel("Signs in with").selectOption("oauth");
    await press("Set up account");
    await press("Give consent");
    await fill("Username", "test-customer-1");
    await fill("Password", "open-sesame");
    await press("Sign in");
    await press("Allow");
    await sees("has consent");
    await page.goto("/connections/shop");
    await sees("Given", region("Test account"));
  }));
