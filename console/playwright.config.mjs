import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tests/support/browser.mjs";

// The timeouts only stop a test that hangs. No test asserts speed, so they are long.
export default defineConfig({
  testDir: "tests",
  outputDir: "../target/console-tests",
  reporter: "list",
  workers: 2,
  forbidOnly: true,
  timeout: 300_000,
  expect: { timeout: 60_000 },
  use: { launchOptions, viewport: { width: 1360, height: 900 }, actionTimeout: 60_000, screenshot: "only-on-failure" },
});
