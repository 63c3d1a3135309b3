import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Ajv } from "ajv";
import { journey, launchBrowser } from "./harness.mjs";
import { mcpServer, saying } from "./peers.mjs";

const browser = await launchBrowser();
after(() => browser.close());

const REAL = {
  everything: ["mcp-server-everything", "stdio"],
  files: ["mcp-server-filesystem", "."],
  time: ["mcp-server-time", "--local-timezone", "UTC"],
  duck: ["mcp-server-motherduck", "--db-path", ":memory:", "--read-write"],
};

test("the form makes valid arguments for every tool of the real servers", (t) =>
  journey(browser, async ({ page, server, follow, region }) => {
    const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false });
    // Only the request is wanted: some of these tools would reach out to the network.
    await page.route("**/call?*", (route) => route.abort());
    let tried = 0;
    for (const [name, command] of Object.entries(REAL)) {
      await server.ask(`PUT /api/connectors/${name}`, { command, env: { FASTMCP_CHECK_FOR_UPDATES: "off" } });
      const listing = page.waitForResponse("**/capabilities?*");
      await page.goto(`/workbench/${name}`);
      const { tools } = await (await listing).json();
      assert(tools.length > 1);
      for (const tool of tools) {
        await follow(tool.name);
        const form = region(tool.name);
        await form.waitFor();
        for (const add of await form.getByRole("button", { name: /^Add to / }).all()) await add.click();
        for (const field of await form.locator("textarea[required]").elementHandles()) await field.fill("1");
        for (const field of await form.locator("input[required]").all())
          await field.fill((await field.getAttribute("min")) ?? "1");
        const sending = page.waitForRequest("**/call?*");
        await form.getByRole("button", { name: "Call", exact: true }).click();
        const { args } = (await sending).postDataJSON();
        assert(ajv.validate(tool.inputSchema, args), `${tool.name}: ${ajv.errorsText()} in ${JSON.stringify(args)}`);
        tried += 1;
      }
    }
    t.diagnostic(`${tried} tools`);
  }));

const shape = (kind, size) => ({
  type: "object",
  required: ["kind", size],
  properties: { kind: { const: kind }, [size]: { type: "number" } },
});
const inputSchema = {
  type: "object",
  required: ["zip", "tree", "shape", "note"],
  properties: {
    zip: { type: "string" },
    tree: { $ref: "#/$defs/Node" },
    shape: { oneOf: [shape("circle", "radius"), shape("square", "side")] },
    note: { type: ["string", "null"] },
    limit: { anyOf: [{ type: "null" }, { type: "integer" }], default: null },
    level: { allOf: [{ $ref: "#/$defs/Level" }] },
    emptied: { type: "string" },
    untouched: { type: "boolean", default: true },
  },
  $defs: {
    Level: { enum: [1, "2"] },
    Node: {
      type: "object",
      required: ["label"],
      properties: { label: { type: "string" }, children: { type: "array", items: { $ref: "#/$defs/Node" } } },
    },
  },
};

test("the form follows $ref, unions and nulls, and sends only what was filled in", (t) =>
  journey(browser, async ({ page, server, press, fill, sees }) => {
    const calls = [];
    const url = await mcpServer(t, [{ name: "draw", inputSchema }], (params) =>
      saying(`call ${calls.push(params.arguments)}`),
    );
    await server.ask("PUT /api/connectors/peer", { url });
    await page.goto("/workbench/peer");
    await fill("zip", "01234");
    await fill("label", "root");
    await press("Set children");
    await press("Add to children");
    await page.getByLabel("label", { exact: true }).nth(1).fill("leaf");
    await page.getByLabel("Type of shape").selectOption({ label: "square" });
    await page.getByLabel("side", { exact: true }).pressSequentially("-1.05");
    await page.getByLabel("Type of note").selectOption({ label: "null" });
    await fill("limit", "7");
    await page.getByLabel("level", { exact: true }).selectOption({ label: "2" });
    await fill("emptied", "x");
    await fill("emptied", "");
    await press("Call");
    await sees("call 1");

    await press("JSON");
    await fill("Arguments as JSON", '{ "zip": ');
    await press("Call");
    await sees("must be JSON");
    await fill("Arguments as JSON", '{ "zip": 5 }');
    await press("Call");
    await sees("call 2");
    const tree = { label: "root", children: [{ label: "leaf" }] };
    assert.deepEqual(calls, [
      { zip: "01234", tree, shape: { kind: "square", side: -1.05 }, note: null, limit: 7, level: "2" },
      { zip: 5 },
    ]);
  }));
