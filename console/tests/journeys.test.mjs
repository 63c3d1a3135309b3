import assert from "node:assert/strict";
import { after, test } from "node:test";
import { journey, launchBrowser, TOKEN } from "./harness.mjs";
import { gate, mcpServer, saying } from "./peers.mjs";

const browser = await launchBrowser();
after(() => browser.close());

test("a call to server-everything becomes a test that a run uses", () =>
  journey(browser, async ({ page, server, press, follow, fill, sees, write, region }) => {
    await follow("Add a connector");
    await press("Command");
    await fill("Name", "everything");
    await fill("Command", "mcp-server-everything stdio");
    await press("Add connector");
    await follow("Open in workbench");
    await follow("get-sum");
    await fill("a", "2");
    await fill("b", "3");
    await press("Call");
    await sees("The sum of 2 and 3 is 5.", region("Answer"));
    await sees("tools/call", region("Wire transcript"));

    await press("Tests");
    await write("Test script", "res");
    await page.keyboard.type(".getT");
    await page.getByRole("option", { name: /getText/ }).waitFor();
    await write("Test script", 'test("adds", () => expect(res.getText()).to.equal("six"));');
    await press("Run tests");
    await sees('"six"', page.getByRole("figure", { name: "Expected" }));
    await sees("is 5.", page.getByRole("figure", { name: "Actual" }));
    await write("Test script", 'test("adds", () => expect(res.getText()).to.include("is 5"));');
    await press("Run tests");
    await sees("1 of 1 test passed");
    assert.equal((await server.ask("GET /api/executions?source=console")).data.length, 1);

    await press("Save as fixture");
    await press("Run full check");
    await sees("Passed", page.getByLabel("Verdict"));
    await page.getByRole("group", { name: "Fixture call" }).locator("summary").first().click();
    await sees("Passed", page.getByRole("group", { name: "adds", exact: true }));
    await page.goBack();
    assert.equal(await page.getByLabel("b", { exact: true }).inputValue(), "3");
  }));

test("a long call shows progress and is cancelled, and a request for input becomes a form", () =>
  journey(browser, async ({ page, server, press, follow, fill, sees, region }) => {
    await server.ask("PUT /api/connectors/everything", { command: "mcp-server-everything stdio" });
    await page.goto("/workbench/everything?tool=trigger-long-running-operation");
    await fill("duration", "200");
    await fill("steps", "1000");
    await press("Call");
    await sees(/\d+ of 1000/);
    await press("Cancel");
    await follow("trigger-elicitation-request");
    await press("Call");
    await region("The server asked for input").getByLabel("name", { exact: true }).fill("tester");
    await press("Call again with this answer");
    await sees("Name: tester", region("Answer"));
    await follow("Execution logs");
    await sees(/cancel|left/i, page.getByRole("row", { name: /trigger-long-running-operation/ }));
  }));

test("a JavaScript tool is written, tried, activated and found in the logs", (t) =>
  journey(browser, async ({ page, server, press, follow, fill, sees, write, region }) => {
    const held = await gate(t);
    await follow("Tool editor");
    await write("Code", "async function execute() {\n  return eval('1');\n}");
    await page.locator(".cm-lintRange-error").waitFor();
    await sees("Line 2", page.getByLabel("Validation"));
    await write(
      "Code",
      `async function execute({ name }) {\n  console.log("waiting for", name);\n  await fetch("${held.url}");\n  return "done " + name;\n}`,
    );
    await fill("name", "007");
    await press("Run Test");
    await sees("waiting for 007", region("Output"));
    await sees("Running", region("Output"));
    held.open();
    await sees('"done 007"', region("Output"));

    await fill("Tool name", "waiter");
    await press("Save draft");
    await press("Activate");
    await region("Versions").getByText("Active", { exact: true }).waitFor();
    assert.equal((await server.ask("GET /api/connectors/waiter")).activeVersion, 1);
    await follow("Workbench");
    await fill("name", "008");
    await press("Call");
    await sees("done 008");
    await follow("Execution logs");
    await fill("Text", "008");
    await press("Filter");
    await follow("waiter");
    await sees("waiting for 008");
  }));

test("a run's steps arrive unasked", (t) =>
  journey(browser, async ({ page, server, requests, press, sees }) => {
    const { promise: released, resolve: release } = Promise.withResolvers();
    const url = await mcpServer(t, [{ name: "orders" }], () => released.then(() => saying("AB-77")));
    await server.ask("PUT /api/connectors/shop", {
      url,
      fixtures: { calls: [{ tool: "orders", expect: { contains: "AB-77" } }] },
    });
    await page.goto("/connections/shop");
    await press("Run full check");
    await sees("Running", page.getByRole("group", { name: "Fixture call" }));
    await sees("Done", page.getByRole("group", { name: "Tools list" }));
    release();
    await sees("Passed", page.getByLabel("Verdict"));
    assert.equal(requests.filter((url) => url.endsWith("/events")).length, 1);
    // It is read on opening, and once at most for each of: queued, running, finished, and the stream's end.
    assert(requests.filter((url) => /\/api\/runs\/[^/]+$/.test(url)).length <= 6);
  }));

test("giving an unrecognised error a category changes health", () =>
  journey(
    browser,
    async ({ page, press, follow, fill, sees, region }) => {
      await follow("Health");
      const invoices = region("Tools").getByRole("row", { name: /invoices/ });
      await sees("Broken", invoices);
      await page
        .getByRole("row", { name: /Ledger 2041/ })
        .getByRole("button")
        .click();
      await fill("Rule name", "sealed-ledger");
      await press("Preview");
      await sees("from broken to config");
      await sees("Broken", invoices);
      await press("Save rule");
      await sees("Needs configuration", invoices);
      await sees("Every stored error has a category");
    },
    { flags: ["--demo"] },
  ));

test("a shared report opens signed out, and the console does not", () =>
  journey(
    browser,
    async ({ page, press, follow, fill, sees }) => {
      await page
        .getByRole("row", { name: /order-status/ })
        .getByRole("link", { name: "Fixture call" })
        .click();
      await press("Share");
      const link = await page.getByLabel("New link").innerText();
      await press("Sign out");
      await sees("Sign in to toolvouch");
      await page.goto(link);
      await sees("AB-77 has shipped");
      await page.goto("/runs");
      await fill("Token", TOKEN);
      await press("Sign in");
      await follow("Settings");
      await follow("Shared reports");
      await press("Revoke");
      await sees("Nothing is shared");
      assert.equal((await fetch(link)).status, 404);
    },
    { flags: ["--demo"] },
  ));

test("a pasted client config adds its servers", () =>
  journey(browser, async ({ server, press, follow, fill, sees }) => {
    await follow("Connections");
    await press("Client config");
    await fill(
      "Config",
      '{ // a comment\n "servers": { "files": { "command": "serve", "args": ["${env:FOLDER}", "${MODE:-read}"] } } }',
    );
    await press("Add its servers");
    await sees("Added 1 connector.");
    assert.deepEqual((await server.ask("GET /api/connectors/files")).definition, {
      command: ["serve", "${FOLDER}", "${MODE:-read}"],
    });
    await fill("Config", "{}");
    await press("Add its servers");
    await sees("lists no MCP servers");
  }));
