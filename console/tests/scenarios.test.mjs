import { checkAccessibility } from "./support/accessibility.mjs";
import { mcp, textResult } from "./support/mock.mjs";
import { card, clickButton, clickLink, expect, field, test } from "./support/test.mjs";

const create = { tool: "create_note", capture: { id: "$.id" } };
const remove = { tool: "delete_note", args: { id: "{{id}}" } };
const read = (text) => ({ tool: "get_note", args: { id: "{{id}}" }, select: "$.text", expect: { equals: text } });

const FIXTURES = {
  setup: [{ label: "make a first note", ...create, capture: { first: "$.id" } }],
  calls: [
    { tool: "count_notes", as: "anonymous", expect: { at_least: 1 } },
    { label: "count twice", together: [{ tool: "count_notes" }, { tool: "count_notes" }] },
    { label: "count a million notes", tool: "count_notes", skip: "It is too slow" },
  ],
  scenarios: [
    { name: "a note is read", tags: ["notes"], steps: [create, read("hello")], cleanup: [remove] },
    { name: "a note is read in Norwegian", steps: [create, read("hei"), { tool: "count_notes" }], cleanup: [remove] },
    { name: "a note is shared", skip: "Sharing is not released", steps: [create], cleanup: [remove] },
    { name: "a table", each: [{ word: "hello" }], steps: [create, read("{{word}}")], cleanup: [remove] },
  ],
  cleanup: [{ ...remove, args: { id: "{{first}}" } }],
};

/** Saves the connector `notes`, and returns the ids of the notes that its server holds. */
async function addNotes(server, serve, query = "") {
  const notes = new Set();
  let created = 0;
  const json = (value) => textResult(JSON.stringify(value));
  const tools = [
    { name: "create_note", answer: () => notes.add(++created) && json({ id: created }) },
    { name: "get_note", answer: ({ id }) => json({ id, text: "hello" }) },
    { name: "delete_note", answer: ({ id }) => json({ deleted: notes.delete(id) }) },
    { name: "count_notes", answer: () => json(notes.size) },
  ];
  const definition = { url: await serve(mcp(tools)), vars: { city: "Oslo" }, fixtures: FIXTURES };
  await server.api(`PUT /api/connectors/notes${query}`, definition);
  return notes;
}

const group = (within, name) => within.getByRole("group", { name, exact: true });
const lines = (within) => within.locator("summary").filter({ has: within.page().locator(".status") });

test("scenarios are shown with their setup and cleanup, and one is run alone", async ({ page, server, serve }) => {
  const notes = await addNotes(server, serve);
  await page.goto("/connections/notes");
  await clickLink(page, "4 scenarios");
  await expect(card(page, "Setup")).toContainText("make a first note");
  await expect(card(page, "Final cleanup")).toContainText("delete_note");
  await expect(card(page, "a note is shared")).toContainText("Sharing is not released");
  await expect(card(page, "a note is shared").getByRole("button")).toHaveCount(0);
  await card(page, "a table").getByText("Values").click();
  await expect(card(page, "a table")).toContainText("word: hello");
  const scenario = card(page, "a note is read");
  await expect(scenario).toContainText("2 steps · tags: notes");
  await expect(group(scenario, "Cleanup")).toContainText("delete_note");
  await scenario.getByText("get_note").click();
  await expect(scenario).toContainText("equals: hello");
  await checkAccessibility(page);

  // The scenario that fails has a name that starts with this one's.
  await clickButton(scenario, "Run scenario");
  await expect(field(page, "Verdict")).toHaveText("Passed");
  await expect(page.getByRole("definition").filter({ hasText: 'the scenario "a note is read"' })).toBeVisible();
  await expect(lines(group(page, "Fixture call"))).toHaveText([/Setup/, /a note is read 2 steps/, /Final cleanup/]);
  expect(notes.size).toBe(0);

  await clickLink(page, "Runs");
  await expect(page.getByText('Only the scenario "a note is read"')).toBeVisible();
  await clickLink(page, "Overview");
  await server.api("POST /api/runs", { wait: true });
  await expect(page.locator(".run-history a")).toHaveAccessibleName(/^Failed/);
});

test("a scenario of a connector that is only a draft can be run", async ({ page, server, serve }) => {
  await addNotes(server, serve, "?draft=true");
  await page.goto("/connections/notes/scenarios");
  await clickButton(card(page, "a table"), "Run scenario");
  await expect(field(page, "Verdict")).toHaveText("Passed");
});

test("a run's checks are grouped by scenario", async ({ page, server, serve }) => {
  await addNotes(server, serve);
  await page.goto(`/runs/${(await server.api("POST /api/runs", { wait: true })).id}`);
  const failed = group(page, "a note is read in Norwegian");
  await expect(lines(failed)).toHaveText([
    /^Failed a note is read in Norwegian/,
    /^Passed create_note/,
    /^Failed get_note/,
    /^Not run count_notes/,
    /^Passed delete_note/,
  ]);
  await expect(lines(group(failed, "Cleanup"))).toHaveText([/delete_note/]);
  await checkAccessibility(page);

  await lines(failed).first().click();
  await expect(lines(group(page, "Fixture call"))).toHaveText([
    "Passed Setup 1 step",
    "Failed a note is read in Norwegian 3 steps",
    "Skipped count a million notes It is too slow",
    "Skipped a note is shared 1 step · Sharing is not released",
    "Passed count_notes as anonymous",
    "Passed count twice",
    "Passed a note is read 2 steps",
    "Passed a table [word=hello] 2 steps",
    "Passed Final cleanup 1 step",
  ]);
});

test("saving fixtures keeps the scenarios, and the steps that the form has no fields for", async ({
  page,
  server,
  serve,
}) => {
  await addNotes(server, serve);
  const stored = async () => (await server.api("GET /api/connectors/notes")).definition;
  const expected = await stored();
  await server.api("POST /api/runs", { wait: true });

  await page.goto("/connections/notes");
  const form = card(page, "Fixtures");
  await expect(lines(form)).toHaveText([/^Passed count_notes/, /^Passed count twice/, /^Skipped count a million/]);
  await lines(form).first().click();
  await field(form, "label").fill("anyone can count");
  expected.fixtures.scenarios.push({ name: "pushed during the edit", steps: [{ tool: "count_notes" }] });
  await server.api("PUT /api/connectors/notes", expected);
  await clickButton(form, "Save fixtures");
  await expect(form.getByRole("status")).toContainText("Saved");
  expected.fixtures.calls[0].label = "anyone can count";
  expect(await stored()).toEqual(expected);

  // The same tool and arguments under another identity, or skipped, are not this call's fixture.
  await page.goto("/workbench/notes");
  await clickLink(page, "count_notes");
  await clickButton(page, "Call");
  await clickButton(page, "Save as fixture");
  await expect(page.getByText("Saved in version")).toBeVisible();
  expected.fixtures.calls.push(expect.objectContaining({ tool: "count_notes" }));
  expect(await stored()).toEqual(expected);

  await page.goto("/connections/notes/definition");
  await clickButton(card(page, "Definition"), "Save");
  await expect(card(page, "Definition").getByRole("status")).toContainText("Saved");
  expect(await stored()).toEqual(expected);
});

test("a cancelled run does its cleanup, and leaves the connector's verdict as it was", async ({
  page,
  server,
  serve,
}) => {
  const notes = await addNotes(server, serve);
  const { definition } = await server.api("GET /api/connectors/notes");
  const wait = { ...read("never"), until: { every: "200ms", for: "10m" }, repeatable: true };
  const fixtures = { scenarios: [{ name: "endless", steps: [create, wait], cleanup: [remove] }] };
  await server.api("PUT /api/connectors/notes", { ...definition, fixtures });
  await page.goto("/connections/notes");
  await clickButton(page, "Run full check");
  await expect.poll(() => notes.size).toBe(1);
  await clickButton(page, "Cancel run");
  await expect(field(page, "Verdict")).toHaveText("Could not run");
  await expect(card(page, "notes")).toContainText("The run was cancelled");
  await expect(card(page, "notes")).not.toContainText("left behind");
  expect(notes.size).toBe(0);
  expect((await server.api("GET /api/connectors/notes")).lastRun).toBeNull();
  expect((await server.api("GET /api/runs")).data).toHaveLength(1);
});
