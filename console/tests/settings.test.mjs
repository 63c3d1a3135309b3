import { text } from "node:stream/consumers";
import { expect, field, follow, press, row, test } from "./support/test.mjs";

test("secrets, alert channels, retention and workspaces are set, and audited", async ({ page, server, serve }) => {
  await follow(page, "Settings");
  await field(page, "Name").fill("SHOP_KEY");
  await field(page, "Value").fill("hush-hush-hush");
  await field(page, "Only for connectors").fill("shop");
  await press(page, "Save secret");
  await expect(row(page, "SHOP_KEY")).toContainText("shop");
  await expect(field(page, "Value")).toHaveValue("");

  const heard = [];
  const url = await serve(async (request, response) => response.end(String(heard.push(await text(request)))));
  await follow(page, "Alert channels");
  await field(page, "URL").fill(url);
  await field(page, "Name").fill("on-call");
  await press(page, "Save channel");
  await expect(field(page, "New signing secret")).toContainText("whsec_");
  await press(page, "Send a test");
  await expect(row(page, "on-call")).toContainText("Delivered");
  expect(heard).toHaveLength(1);

  await follow(page, "Workspace");
  await field(page, "Retention in days").fill("7");
  await press(page, "Save");
  await expect(row(page, "default")).toContainText("7 days");
  expect((await server.api("GET /api/settings")).retentionDays).toBe(7);
  await follow(page, "Audit log");
  await expect(row(page, "SHOP_KEY")).toContainText("secret.");

  await follow(page, "Workspace");
  await field(page, "Name").fill("other");
  await press(page, "Create workspace");
  await follow(page, "other");
  await expect(page.getByText("operator in other")).toBeVisible();
  await follow(page, "Settings");
  await expect(page.getByText("No secrets yet")).toBeVisible();
});

test("a viewer's token signs in, is offered no change, and is signed out once revoked", async ({ page, server }) => {
  await page.goto("/settings/tokens");
  await field(page, "Name").fill("reader");
  await press(page, "Create token");
  const token = await field(page, "New token").textContent();
  await press(page, "Sign out");
  await field(page, "Token").and(page.getByRole("textbox")).fill("not-a-token");
  await press(page, "Sign in");
  await expect(page.getByRole("alert")).toBeVisible();
  await field(page, "Token").fill(token);
  await press(page, "Sign in");
  await follow(page, "Connections");
  await expect(page.getByRole("button", { name: "Add connector" })).toBeDisabled();
  const [{ id }] = (await server.api("GET /api/tokens")).data;
  await server.api(`DELETE /api/tokens/${id}`);
  await expect(page.getByRole("heading", { name: "Sign in to toolvouch" })).toBeVisible();
});

test("an admin allows an editor's use of a secret, and revokes it", async ({ page, server }) => {
  await server.api("PUT /api/secrets/SHOP_KEY", { value: "hush-hush-hush" });
  const { token } = await server.api("POST /api/tokens", { role: "editor" });
  const definition = {
    code: "const execute = (_, { KEY }) => KEY.length",
    secrets: { KEY: "${SHOP_KEY}" },
    fixtures: { calls: [{ tool: "length", expect: { equals: 14 } }] },
  };
  const headers = { authorization: `Bearer ${token}` };
  await fetch(`${server.url}/api/connectors/length`, { method: "PUT", headers, body: JSON.stringify(definition) });
  const verdict = async () => (await server.api("POST /api/runs", { wait: true })).verdict;

  await page.goto("/connections/length");
  await expect(row(page, "SHOP_KEY")).toContainText("Needs approval");
  expect(await verdict()).toBe("could_not_run");
  await press(page, "Allow");
  await expect(row(page, "SHOP_KEY")).toContainText("Allowed");
  expect(await verdict()).toBe("passed");
  page.once("dialog", (dialog) => dialog.accept());
  await press(page, "Revoke");
  await expect(row(page, "SHOP_KEY")).toContainText("Needs approval");
});
