// A real toolvouch and a real Chromium for each journey.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const ROOT = resolve(import.meta.dirname, "../..");
export const TOKEN = "the-operators-own-token";
const BINARY = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/toolvouch");
const TOOLS = ["runtime/bin", "node/node_modules/.bin", "python/bin"].map((folder) => join(ROOT, ".tools", folder));
/** Only a fault takes this long. */
const PATIENCE_MS = 60_000;

export function launchBrowser() {
  const names = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
  const found = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  return chromium.launch({
    executablePath: process.env.TOOLVOUCH_BROWSER ?? found.find(existsSync),
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
}

export class Server {
  folder = mkdtempSync(join(tmpdir(), "toolvouch-console-"));

  async start(flags = []) {
    const port = this.base ? new URL(this.base).port : "0";
    const own = ["serve", "--port", port, "--data", "data", "--allow-commands", "--allow-net", "127.0.0.1"];
    const PATH = [this.folder, ...TOOLS, process.env.PATH].join(delimiter);
    const env = { PATH, HOME: this.folder, TOOLVOUCH_ADMIN_TOKEN: TOKEN };
    this.process = spawn(BINARY, [...own, ...flags], { cwd: this.folder, env, stdio: ["ignore", "pipe", "pipe"] });
    this.exited = once(this.process, "exit");
    let log = "";
    this.process.stderr.on("data", (chunk) => (log += chunk));
    const lastWords = [];
    for await (const line of createInterface(this.process.stdout)) {
      if (lastWords.push(line.split(" ").at(-1)) === 2) break;
    }
    assert.equal(lastWords.length, 2, `it did not start: ${log}`);
    [this.base, this.link] = lastWords;
    return this;
  }

  async stop() {
    this.process.kill();
    await this.exited;
  }

  async remove() {
    await this.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }

  async ask(line, body) {
    const [method, path] = line.split(" ");
    const headers = { authorization: `Bearer ${TOKEN}` };
    const response = await fetch(this.base + path, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    assert(response.ok, `${line}: ${text}`);
    return text && JSON.parse(text);
  }
}

/** Runs `steps` signed in. It fails if the page threw, broke its policy or asked a host not in `origins`. */
export async function journey(browser, steps, { flags, server = new Server() } = {}) {
  await server.start(flags);
  const context = await browser.newContext({ baseURL: server.base, viewport: { width: 1360, height: 860 } });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const [faults, requests, origins] = [[], [], [server.base]];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  page.on("request", (request) => requests.push(request.url()));
  try {
    await page.goto(server.link);
    await steps({ page, server, requests, origins, ...helpers(page) });
    assert.deepEqual(faults, []);
    assert.deepEqual(
      requests.filter((url) => !origins.includes(new URL(url).origin) && !url.startsWith("data:")),
      [],
    );
  } catch (error) {
    console.error(faults, "The page said:\n", (await page.locator("body").innerText()).slice(0, 3000));
    throw error;
  } finally {
    await context.close();
    await server.remove();
  }
}

function helpers(page) {
  return {
    press: (name) => page.getByRole("button", { name, exact: true }).click(),
    follow: (name) => page.getByRole("link", { name, exact: true }).first().click(),
    fill: (label, value) => page.getByLabel(label, { exact: true }).fill(value),
    region: (name) => page.getByRole("region", { name, exact: true }),
    sees: (text, within = page) => within.getByText(text).first().waitFor(),
    async write(label, code) {
      await page.getByRole("textbox", { name: label, exact: true }).click();
      await page.keyboard.press("ControlOrMeta+a");
      await page.keyboard.press("Delete");
      await page.keyboard.insertText(code);
    },
  };
}

export async function until(what, condition) {
  const end = Date.now() + PATIENCE_MS;
  while (!(await condition())) {
    assert(Date.now() < end, `gave up waiting until ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}
