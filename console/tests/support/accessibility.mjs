import axe from "axe-core";
import { expect } from "./test.mjs";

/** Runs axe in light and dark mode, and checks that the page does not scroll horizontally at a phone's width. */
export async function checkAccessibility(page) {
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  await expect(page.locator(".loading")).toHaveCount(0);
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const [colorScheme, runOnly] of [["light"], ["dark", ["color-contrast", "link-in-text-block"]]]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(
      (runOnly) => window.axe.run({ ...(runOnly && { runOnly }), preload: false, resultTypes: ["violations"] }),
      runOnly,
    );
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    expect
      .soft(
        serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        `${page.url()} in ${colorScheme}`,
      )
      .toEqual([]);
  }
  const desktop = page.viewportSize();
  await page.setViewportSize({ width: 375, height: 800 });
  expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), page.url()).toBeLessThanOrEqual(375);
  await page.setViewportSize(desktop);
}
