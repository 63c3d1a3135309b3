import assert from "node:assert/strict";
import { after, test } from "node:test";
import { journey, launchBrowser } from "./harness.mjs";
import { listen } from "./peers.mjs";

const browser = await launchBrowser();
after(() => browser.close());

test("a failure is compared with a success, its version is rolled back, and it is run again", () =>
  journey(browser, async ({ page, server, press, follow, sees, region }) => {
    let failure;
    for (const code of ["const execute = () => 'fine'", "const execute = () => { throw new Error('regressed') }"]) {
      await server.ask("PUT /api/connectors/tool", { code });
      failure = (await server.ask("POST /api/connectors/tool/call", { tool: "tool" })).executionId;
    }
    await page.goto(`/logs/${failure}`);
    await follow("Compare with the last success");
    await sees("fine", region("From the success to this one"));

    await page.goto("/editor/tool");
    await press("Compare");
    await sees("regressed", region("Versions"));
    await press("Restore as draft");
    await sees("fine", page.getByRole("textbox", { name: "Code" }));
    await press("Activate");
    await sees("Active", page.getByRole("row", { name: /^3 / }));
    await page.goto(`/logs/${failure}`);
    await press("Run again");
    await sees("fine", region("Result"));
  }));

test("secrets, tokens, channels and workspaces are managed", (t) =>
  journey(browser, async ({ page, server, press, follow, fill, sees, region }) => {
    await page.goto("/settings");
    await fill("Name", "SHOP_KEY");
    await fill("Value", "a value to keep");
    await fill("Only to hosts", "shop.example.com");
    await press("Save secret");
    await sees("shop.example.com", region("Secrets"));

    await follow("Alert channels");
    await fill("Name", "on-call");
    await fill("URL", await listen(t, (_, response) => response.end()));
    await press("Save channel");
    await press("Send a test");
    await sees("Delivered");

    await follow("Workspace");
    await fill("Retention in days", "7");
    await press("Save");
    await sees("7 days");
    await fill("Name", "other");
    await press("Create workspace");
    await follow("other");
    await sees("operator in other");
    await follow("Settings");
    await sees("No secrets yet");

    await follow("Tokens");
    await fill("Name", "reader");
    await press("Create token");
    const token = await page.getByLabel("New token").innerText();
    await press("Sign out");
    await fill("Token", token);
    await press("Sign in");
    await sees("viewer in other");
    await follow("Connections");
    assert(await page.getByRole("button", { name: "Add connector" }).isDisabled());
    assert.equal((await server.ask("GET /api/settings")).retentionDays, 7);
  }));
