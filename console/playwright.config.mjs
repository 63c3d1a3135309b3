import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tests/support/browser.mjs";

// The limits only end a test that hangs. Nothing is judged by the clock, so they are generous.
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
