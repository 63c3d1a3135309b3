import assert from "node:assert/strict";
import { after, test } from "node:test";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import axe from "axe-core";
import { journey, launchBrowser, Server, until } from "./harness.mjs";
import { mcpServer, saying } from "./peers.mjs";
import { eachView } from "./views.mjs";

const browser = await launchBrowser();
after(() => browser.close());

test("every view passes axe in light and dark, and fits a phone", () =>
  journey(
    browser,
    async (tools) => {
      const { page } = tools;
      const found = [];
      await page.evaluate(axe.source);
      for await (const view of eachView(tools, true)) {
        for (const [colorScheme, options] of [
          ["light", {}],
          ["dark", { runOnly: ["color-contrast"] }],
        ]) {
          await page.emulateMedia({ colorScheme });
          const { violations } = await page.evaluate(
            (options) => window.axe.run({ ...options, resultTypes: ["violations"] }),
            options,
          );
          const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
          found.push(...serious.map(({ id, nodes }) => `${view}, ${colorScheme}: ${id} at ${nodes[0].html}`));
        }
        const wide = page.viewportSize();
        await page.setViewportSize({ width: 375, height: 700 });
        if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth))
          found.push(`${view} is too wide`);
        await page.setViewportSize(wide);
      }
      assert.deepEqual(found, []);
    },
    { flags: ["--demo"] },
  ));

test("markup from a server or a tool is shown as text", (t) =>
  journey(browser, async ({ page, server, press, follow, sees, write, region }) => {
    const markup = (where) => `<b class=planted>${where}</b>`;
    const shown = async (where, within) => {
      await sees(markup(where), within);
      assert.equal(await page.locator(".planted").count(), 0);
    };
    const url = await mcpServer(t, [{ name: markup("name"), description: markup("description") }], () =>
      saying(markup("result")),
    );
    await server.ask("PUT /api/connectors/peer", { url });
    await page.goto("/workbench/peer");
    await press("Call");
    for (const where of ["name", "description", "result"]) await shown(where);
    await follow("Tool editor");
    await write(
      "Code",
      `function execute() { console.log("${markup("console")}"); throw new Error("${markup("error")}"); }`,
    );
    await press("Run Test");
    for (const where of ["console", "error"]) await shown(where, region("Output"));
    await follow("Execution logs");
    for (const where of ["name", "error"]) await shown(where, page.getByRole("table"));
    assert.doesNotMatch((await fetch(server.base)).headers.get("content-security-policy"), /unsafe/);
  }));

test("a lost connection is shown, and recovers", () =>
  journey(browser, async ({ page, server, sees }) => {
    await sees("Nothing is connected yet");
    await server.stop();
    const banner = page.getByText("The connection to the server is lost");
    await banner.waitFor();
    await server.start();
    await banner.waitFor({ state: "detached" });
    await server.ask("PUT /api/connectors/newcomer", { code: "const execute = () => 1" });
    await sees("newcomer");
  }));

test("the first view needs under 250 kB of compressed script", (t) =>
  journey(browser, async ({ page, sees }) => {
    await sees("Nothing is connected yet");
    const sizes = await page.evaluate(() =>
      performance
        .getEntriesByType("resource")
        .filter(({ name }) => name.endsWith(".js"))
        .map((entry) => entry.encodedBodySize),
    );
    const total = sizes.reduce((sum, size) => sum + size, 0);
    t.diagnostic(`${total} bytes`);
    assert(total > 0 && total < 250_000);
  }));

test("1,000 tools, a 5 MB result and 100,000 logs are drawn in parts", (t) =>
  journey(browser, async ({ page, server, press, follow, fill, sees, region }) => {
    const isSmall = async () => {
      const [elements, characters] = await page.evaluate(() => [
        document.querySelectorAll("*").length,
        document.body.textContent.length,
      ]);
      assert(elements < 3000 && characters < 50_000, `${elements} elements, ${characters} characters`);
    };
    const tools = Array.from({ length: 1000 }, (_, at) => ({ name: `tool-${at}` }));
    const rows = JSON.stringify(Array.from({ length: 50_000 }, (_, id) => ({ id, words: "lorem ipsum ".repeat(7) })));
    const url = await mcpServer(t, tools, ({ name }) => saying(name === "tool-999" ? rows : "small"));
    await server.ask("PUT /api/connectors/peer", { url });
    await page.goto("/workbench/peer");
    await sees("900 left");
    await fill("Search", "999");
    await follow("tool-999");
    await press("Call");
    await sees("49,900 left", region("Answer"));
    await isSmall();

    const { executionId } = await server.ask("POST /api/connectors/peer/call", { tool: "tool-1" });
    const database = new DatabaseSync(join(server.folder, "data/toolvouch.db"));
    database.exec(`PRAGMA busy_timeout = 60000;
      WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 100000)
      INSERT INTO executions (id, workspace, started_at, connector, tool, status, source, words, record)
      SELECT id || n, workspace, started_at + n, connector, tool, status, source, words, replace(record, id, id || n)
      FROM executions, copies WHERE id = '${executionId}'`);
    database.close();
    await follow("Execution logs");
    await press("Next");
    await page.getByRole("button", { name: "Previous", disabled: false }).waitFor();
    await isSmall();
    await fill("Tool", "tool-999");
    await press("Filter");
    await follow("tool-999");
    await sees("Only the start of a large value is kept");
    await follow("Health");
    await sees("tool-0");
    await isSmall();
  }));

test("--open gives the browser a link that signs in, and --demo keeps nothing", () => {
  const server = new Server();
  const opened = join(server.folder, "opened");
  writeFileSync(
    join(server.folder, "xdg-open"),
    `#!/bin/sh\necho "$1" > "${opened}.new" && mv "${opened}.new" "${opened}"\n`,
    { mode: 0o755 },
  );
  return journey(
    browser,
    async ({ page, sees }) => {
      await until("a browser is asked for", () => existsSync(opened));
      await page.context().clearCookies();
      await page.goto(readFileSync(opened, "utf8").trim());
      const verdicts = {
        convert: "Passed",
        "order-status": "Failed",
        greeting: "Could not run",
        clock: "Reachable only",
      };
      for (const [name, verdict] of Object.entries(verdicts)) await sees(verdict, page.getByRole("row", { name }));
      assert(!existsSync(join(server.folder, "data")));
    },
    { server, flags: ["--demo", "--open"] },
  );
});
