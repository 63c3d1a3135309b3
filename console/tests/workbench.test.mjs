import { mcp, says } from "./support/mock.mjs";
import { card, expect, field, follow, press, row, test, write } from "./support/test.mjs";

const EVERYTHING = { command: "mcp-server-everything stdio" };

test("a call to server-everything becomes a test that the full check runs", async ({ page, context }) => {
  await follow(page, "Add a connector");
  await press(page, "Command");
  await field(page, "Name").fill("everything");
  await field(page, "Command").fill(EVERYTHING.command);
  await press(page, "Add connector");
  await follow(page, "Open in workbench");
  await follow(page, "get-sum");
  await field(page, "a").fill("2");
  await field(page, "b").fill("3");
  await press(page, "Call");
  await expect(card(page, "Answer").getByText("The sum of 2 and 3 is 5.")).toBeInViewport();
  await expect(card(page, "Wire transcript").getByText("sent tools/call")).toBeInViewport();
  await expect(field(page, "a")).toBeInViewport();

  await press(page, "Tests");
  await write(page, "Test script", "res.");
  await page.keyboard.type("getT");
  await expect(page.getByRole("option", { name: /getText/ })).toBeVisible();
  const script = (sum) =>
    `console.log("looking");\ntest("it adds", () => expect(res.getText()).to.equal("The sum of 2 and 3 is ${sum}."));`;
  await write(page, "Test script", script(6));
  await press(page, "Run tests");
  const [expected, actual] = ["Expected", "Actual"].map((name) => page.getByRole("figure", { name }));
  await expect(expected).toContainText("is 6.");
  await expect(actual).toContainText("is 5.");
  expect((await expected.boundingBox()).y).toBe((await actual.boundingBox()).y);
  await expect(page.getByRole("log")).toContainText("looking");
  await write(page, "Test script", script(5));
  await press(page, "Run tests");
  await expect(page.getByText("1 of 1 test passed")).toBeVisible();

  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await press(page, "Copy as YAML");
  await expect(page.getByRole("button", { name: "Copied" })).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain(
    "- tool: get-sum\n  args:\n    a: 2\n    b: 3\n  test: ",
  );
  await press(page, "Save as fixture");
  await press(page, "Run full check");
  await expect(field(page, "Verdict")).toHaveText("Passed");
  await page.locator("summary", { hasText: "get-sum" }).click();
  await expect(page.getByRole("group", { name: "it adds" })).toContainText("Passed");

  // Two scripts were tried, and the tool was called once by hand and once by the run.
  await follow(page, "Execution logs");
  await expect(row(page, "get-sum")).toHaveCount(2);
  await page.goto("/workbench/everything?tool=get-sum");
  await expect(field(page, "b")).toHaveValue("3");
  await press(page, "Tests");
  await press(page, "Run tests");
  await expect(page.getByText("1 of 1 test passed")).toBeVisible();
  await write(page, "Test script", "// Nothing yet");
  await expect(page.getByText("Edited since")).toBeVisible();
  await press(page, "Run tests");
  await expect(card(page, "Answer").locator(".status")).toHaveText(["Failed"]);
});

test("prompts, resources, images and links are shown", async ({ page, server }) => {
  await server.api("PUT /api/connectors/everything", EVERYTHING);
  await page.goto("/workbench/everything?tool=get-tiny-image");
  await press(page, "Call");
  await expect(page.getByRole("img", { name: "An image in the result" })).toHaveJSProperty("naturalWidth", 20);
  await follow(page, "get-resource-links");
  await press(page, "Call");
  await expect(card(page, "Answer")).toContainText("demo://resource/dynamic/blob/1");

  await field(page, "Show").selectOption("prompt");
  await follow(page, "args-prompt");
  await field(page, "city").fill("Bergen");
  await press(page, "Call");
  await expect(card(page, "Answer")).toContainText("Bergen");

  await field(page, "Show").selectOption("resource");
  await follow(page, "demo://resource/dynamic/text/{resourceId}");
  await field(page, "resourceId").fill("7");
  await press(page, "Call");
  await expect(card(page, "Answer")).toContainText("Resource 7");
});

test("audio gets a player, and JSON a tree", async ({ page, server, serve }) => {
  const content = [
    { type: "audio", mimeType: "audio/wav", data: "UklGRg==" },
    ...says('{"order":{"id":"AB-77"}}').content,
  ];
  await server.api("PUT /api/connectors/mock", {
    url: await serve(mcp([{ name: "both", answer: () => ({ content }) }])),
  });
  await page.goto("/workbench/mock");
  await press(page, "Call");
  await expect(field(page, "Audio in the result")).toHaveAttribute("src", "data:audio/wav;base64,UklGRg==");
  await expect(card(page, "Answer")).toContainText('id: "AB-77"');
  await card(page, "Answer").locator("summary", { hasText: "order" }).click();
  await expect(card(page, "Answer")).not.toContainText("AB-77");
});

test("a long call shows its progress, and can be cancelled", async ({ page, server }) => {
  await server.api("PUT /api/connectors/everything", { ...EVERYTHING, timeout: "10m" });
  await page.goto("/workbench/everything?tool=trigger-long-running-operation");
  await field(page, "duration").fill("500");
  await field(page, "steps").fill("2000");
  await press(page, "Call");
  await expect(card(page, "Answer").getByRole("status")).toContainText(/\d+.+2000/);
  await press(page, "Cancel");
  await expect(card(page, "Answer").getByRole("status")).toHaveText("Cancelled");
  await follow(page, "Execution logs");
  await expect(row(page, "trigger-long-running-operation")).toContainText("The caller left");
});

test("a request for input becomes a form", async ({ page, server }) => {
  await server.api("PUT /api/connectors/everything", EVERYTHING);
  await page.goto("/workbench/everything?tool=trigger-elicitation-request");
  await press(page, "Call");
  await field(card(page, "The server asked for input"), "name").fill("Test Customer");
  await press(page, "Call again with this answer");
  await expect(card(page, "Answer")).toContainText("Name: Test Customer");
});

test("a refusal can be saved as a fixture, and a crash cannot", async ({ page, server }) => {
  await server.api("PUT /api/connectors/orders", {
    code: "const execute = ({ id }) => (id === 'crash' ? null.orders : { error: `Invalid id: ${id}` })",
    parameters: { type: "object", properties: { id: { type: "string" } } },
  });
  await page.goto("/workbench/orders?tool=orders");
  await field(page, "id").fill("crash");
  await press(page, "Call");
  await expect(card(page, "Answer")).toContainText("cannot be saved as a fixture");
  await expect(page.getByRole("button", { name: "Save as fixture" })).toHaveCount(0);

  await field(page, "id").fill("unknown");
  await press(page, "Call");
  await press(page, "Save as fixture");
  await press(page, "Run full check");
  await expect(field(page, "Verdict")).toHaveText("Passed");
});
