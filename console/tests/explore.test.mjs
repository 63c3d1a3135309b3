import { inspect } from "./support/inspect.mjs";
import { mcp, says } from "./support/mock.mjs";
import { card, expect, field, follow, press, row, test } from "./support/test.mjs";

const order = { type: "string", description: "An order number", examples: ["AB-77"] };
const inputSchema = { type: "object", properties: { order }, required: ["order"] };
const refuses = (text) => ({ ...says(text), isError: true });

test("fixtures are generated, faults are found, and drift is accepted", async ({ page, server, serve }) => {
  const status = {
    name: "order_status",
    description: "Says where an order is",
    inputSchema,
    annotations: { readOnlyHint: true },
    answer: ({ order }) =>
      typeof order === "string"
        ? says("shipped")
        : refuses("TypeError: Cannot read properties of undefined (reading 'trim')"),
  };
  const cancelled = [];
  const tools = [status, { name: "cancel_order", inputSchema, answer: (args) => says(String(cancelled.push(args))) }];
  await server.api("PUT /api/connectors/shop", { url: await serve(mcp(tools)) });
  await page.goto("/connections/shop/drift");
  await expect(card(page, "Drift")).toContainText("There is no snapshot");
  await press(page, "Compare now");
  await expect(card(page, "Drift")).toContainText("Nothing had changed");

  await follow(page, "Explore");
  const [generated, linted, probed] = ["Fixtures from its answers", "Protocol and definitions", "Generated cases"].map(
    (title) => card(page, title),
  );
  await press(page, "Generate fixtures");
  await expect(generated).toContainText("- tool: order_status");
  await expect(field(generated, "Left out")).toContainText("cancel_order");
  await press(page, "Add 1 fixture");
  await expect(generated).toContainText("has a fixture for each");

  await press(page, "Lint");
  await expect(field(linted, "missing-description").filter({ hasText: "cancel_order" })).toContainText(
    "Fix Say what it does",
  );
  await press(page, "Probe");
  await expect(field(probed, "Outcome")).toHaveText("Failed");
  await expect(
    probed
      .getByRole("group")
      .filter({ hasText: "Cannot read properties" })
      .filter({ hasText: "The call that showed it" })
      .first(),
  ).toContainText(/Fix .+tool: order_status/s);
  await expect(field(probed, "Left out")).toContainText("cancel_order");
  await inspect(page);
  expect(cancelled).toEqual([]);
  await press(page, "Run full check");
  await expect(field(page, "Verdict")).toHaveText("Passed");

  status.description = "Says where a parcel is";
  tools[1] = { name: "list_orders", description: "Lists orders" };
  await page.goto("/connections/shop/drift");
  await press(page, "Compare now");
  await expect(field(page, "A breaking change")).toContainText("cancel_order");
  await expect(field(page, "A notable change")).toContainText(/an order is.+a parcel is/);
  await expect(field(page, "A compatible change")).toContainText("list_orders");
  await inspect(page);
  await follow(page, "Overview");
  await follow(row(card(page, "Open incidents"), "Drift"), "shop");
  await press(page, "Accept");
  await expect(card(page, "Drift")).toContainText("Nothing had changed");

  // With no safe tool left, probing proves nothing, and must not look as if it did.
  status.annotations = {};
  await follow(page, "Explore");
  await press(page, "Probe");
  await expect(field(probed, "Outcome")).toHaveText("Nothing checked");
});
