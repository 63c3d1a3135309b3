import { card, clickButton, clickLink, expect, field, fillEditor, row, test } from "./support/test.mjs";

test("a JavaScript tool is written, tested, activated and found in the logs", async ({ page, serve }) => {
  const gate = Promise.withResolvers();
  const url = await serve(async (_, response) => response.end(await gate.promise));
  await clickLink(page, "Tool editor");
  await fillEditor(page, "Code", `function execute() {\n  return 1 +;\n}`);
  await expect(field(page, "Validation")).toContainText("Line 2");
  await expect(page.locator(".cm-lintRange-error")).toHaveCount(1);

  await fillEditor(
    page,
    "Code",
    `async function execute({ name }) {
    console.log("asking for", name);
    const reply = await fetch("${url}");
    return { word: await reply.text() };
  }`,
  );
  await expect(field(page, "Validation")).toContainText("Valid");
  await expect(page.locator(".cm-lintRange-error")).toHaveCount(0);
  await field(page, "name").fill("a word");
  await clickButton(page, "Run Test");
  const output = card(page, "Output");
  // The tool cannot end until the gate opens, so this line came while it ran.
  await expect(output.getByRole("log")).toContainText("asking for a word");
  await expect(output.getByRole("status")).toHaveText("Running");
  gate.resolve("teapot");
  await expect(output).toContainText('word: "teapot"');
  await expect(output).toContainText(/Time\d.+Memory\d/);

  await field(page, "Tool name").fill("word");
  await clickButton(page, "Save draft");
  await clickButton(card(page, "Versions"), "Activate");
  await expect(card(page, "Versions").getByText("Active", { exact: true })).toBeVisible();
  await clickLink(page, "Workbench");
  await field(page, "name").fill("another");
  await clickButton(page, "Call");
  await expect(card(page, "Response")).toContainText("teapot");
  await clickLink(page, "Execution logs");
  await clickLink(row(page, "Console"), "word");
  await expect(page.getByRole("log")).toContainText("asking for another");
  await expect(card(page, "Result")).toContainText("teapot");
});

test("test secrets and mocks reach the code, and an error is marked at its line", async ({ page }) => {
  await clickLink(page, "Tool editor");
  await fillEditor(
    page,
    "Code",
    `async function execute(params, config) {
    const { plan } = await (await fetch("http://127.0.0.1:1/plan")).json();
    throw new Error(plan + " is closed to " + config.key + " of length " + config.key.length);
  }`,
  );
  await page.getByText("Test secrets").click();
  await field(page, "Test secrets").fill('{ "key": "hush-hush-hush" }');
  await page.getByText("Mocks", { exact: true }).click();
  await field(page, "Mocks").fill('[{ "url": "http://127.0.0.1:1/*", "json": { "plan": "gold" } }]');
  await clickButton(page, "Run Test");
  await expect(card(page, "Output")).toContainText(/at line 3: gold is closed to .+ of length 14/);
  await expect(card(page, "Output")).not.toContainText("hush-hush-hush");
  await expect(page.locator(".cm-lintRange-error")).toHaveCount(1);
});

test("a draft that fails its fixtures is compared, refused and replaced", async ({ page, server }) => {
  const code = (answer) => `const execute = () => ${answer};`;
  await server.api("PUT /api/connectors/answer", {
    code: code(42),
    fixtures: { calls: [{ tool: "answer", expect: { equals: 42 } }] },
  });
  await page.goto("/editor/answer");
  await fillEditor(page, "Code", code(41));
  await clickButton(page, "Save draft");
  const versions = card(page, "Versions");
  await clickButton(versions, "Compare");
  await expect(versions).toContainText(/42;.+41;/s);
  await clickButton(versions, "Activate");
  await expect(versions.getByRole("alert")).toContainText(/failed/i);
  expect(await server.api("GET /api/connectors/answer")).toMatchObject({ activeVersion: 1, draftVersion: 2 });
  await clickButton(versions, "Activate anyway");
  await expect.poll(() => server.api("GET /api/connectors/answer")).toMatchObject({ activeVersion: 2 });
  const { data: runs } = await server.api("GET /api/runs");
  expect(runs.map(({ connectors }) => connectors[0].draft)).toEqual([true, true]);
  await clickButton(versions, "Restore as draft");
  await expect(page.getByRole("textbox", { name: "Code" })).toHaveText(code(42));
});

test("a result that reports an error is shown as an error", async ({ page }) => {
  await clickLink(page, "Tool editor");
  await fillEditor(page, "Code", `const execute = () => ({ success: false, reason: "no such city" });`);
  await clickButton(page, "Run Test");
  await expect(card(page, "Output").getByRole("status")).toHaveText("Error");
  await expect(card(page, "Output")).toContainText('reason: "no such city"');
});
