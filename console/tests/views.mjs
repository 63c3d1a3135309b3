// Takes a page to each view in turn, for the checks and the screenshots that want them all.

/** Yields each view's name once it is drawn. With `isFull` the server must be a `--demo`. */
export async function* eachView({ page, follow, press, fill, sees, region }, isFull) {
  const drawn = async (name, text) => {
    await sees(text, page.getByRole("main"));
    await page.locator(".loading").first().waitFor({ state: "detached" });
    return name;
  };
  const open = async (link, full, empty = full) => {
    await follow(link);
    return drawn(link.toLowerCase().replaceAll(" ", "-"), isFull ? full : empty);
  };
  yield await open("Overview", "Recent runs", "Nothing is connected");
  yield await open("Connections", "order-status", "No connectors");
  if (isFull) {
    await follow("order-status");
    yield await drawn("connector", "Auto-check nightly");
    yield await open("Definition and versions", "Active");
    await follow("Workbench");
    await page.getByLabel("Connector", { exact: true }).selectOption("convert");
    await fill("value", "42.195");
    await page.getByLabel("from", { exact: true }).selectOption({ label: "km" });
    await page.getByLabel("to", { exact: true }).selectOption({ label: "mi" });
    await press("Call");
    yield await drawn("workbench", "26.22");
    await press("Tests");
    await press("Run tests");
    yield await drawn("tests", "1 of 1 test passed");
  } else yield await open("Workbench", "nothing to call");
  await follow("Tool editor");
  await press("Run Test");
  await sees("Valid");
  yield await drawn("tool-editor", "Hello, world");
  yield await open("Runs", "Summary", "No runs");
  if (isFull) {
    await page.getByRole("cell").getByRole("link").first().click();
    yield await drawn("run", "AB-77 has shipped");
  }
  yield await open("Execution logs", "Took");
  if (isFull) {
    await follow("invoices");
    yield await drawn("log", "Parameters");
  }
  yield await open("Health", "Ledger 2041", "No tools");
  if (isFull) {
    await region("Tools").getByRole("link", { name: "invoices" }).click();
    yield await drawn("tool-health", "Outcome");
  }
  yield await open("Settings", "No secrets");
  yield await open("Tokens", "No tokens");
  yield await open("Alert channels", "Nobody is told");
  yield await open("Shared reports", "Nothing is shared");
  yield await open("Workspace", "Retention");
  yield await open("Audit log", "connector.save", "Who changed what");
}
