import { text } from "node:stream/consumers";
import { clickButton, clickLink, expect, field, row, test } from "./support/test.mjs";

test("secrets, alert channels, retention and workspaces are set, and audited", async ({ page, server, serve }) => {
  await clickLink(page, "Settings");
  await field(page, "Name").fill("SHOP_KEY");
  await field(page, "Value").fill("hush-hush-hush");
  await field(page, "Allowed connectors").fill("shop");
  await clickButton(page, "Save secret");
  await expect(row(page, "SHOP_KEY")).toContainText("shop");
  await expect(field(page, "Value")).toHaveValue("");

  const received = [];
  const url = await serve(async (request, response) => response.end(String(received.push(await text(request)))));
  await clickLink(page, "Alert channels");
  await field(page, "URL").fill(url);
  await field(page, "Name").fill("on-call");
  await clickButton(page, "Save channel");
  await expect(field(page, "New signing secret")).toContainText("whsec_");
  await clickButton(page, "Send a test");
  await expect(row(page, "on-call")).toContainText("Delivered");
  expect(received).toHaveLength(1);

  await clickLink(page, "Workspace");
  await field(page, "Retention in days").fill("7");
  await clickButton(page, "Save");
  await expect(row(page, "default")).toContainText("7 days");
  expect((await server.api("GET /api/settings")).retentionDays).toBe(7);
  await clickLink(page, "Audit log");
  await expect(row(page, "SHOP_KEY")).toContainText("secret.");

  await clickLink(page, "Workspace");
  await field(page, "Name").fill("other");
  await clickButton(page, "Create workspace");
  await clickLink(page, "other");
  await expect(page.getByText(/Workspace: other\s*Role: operator/)).toBeVisible();
  await clickLink(page, "Settings");
  await expect(page.getByText("No secrets yet")).toBeVisible();
});

test("a viewer's token signs in, cannot make changes, and is signed out when it is revoked", async ({
  page,
  server,
}) => {
  await page.goto("/settings/tokens");
  await field(page, "Name").fill("reader");
  await clickButton(page, "Create token");
  const token = await field(page, "New token").textContent();
  await clickButton(page, "Sign out");
  await field(page, "Token").and(page.getByRole("textbox")).fill("not-a-token");
  await clickButton(page, "Sign in");
  await expect(page.getByRole("alert")).toBeVisible();
  await field(page, "Token").fill(token);
  await clickButton(page, "Sign in");
  await clickLink(page, "Connections");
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
  await clickButton(page, "Allow");
  await expect(row(page, "SHOP_KEY")).toContainText("Allowed");
  expect(await verdict()).toBe("passed");
  page.once("dialog", (dialog) => dialog.accept());
  await clickButton(page, "Revoke");
  await expect(row(page, "SHOP_KEY")).toContainText("Needs approval");
});
