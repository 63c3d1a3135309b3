// node console/tests/screenshots.mjs FOLDER: every view, empty and full, in light and dark.
import { join } from "node:path";
import { journey, launchBrowser } from "./harness.mjs";
import { eachView } from "./views.mjs";

const browser = await launchBrowser();
for (const state of ["full", "empty"]) {
  const shoot = async (tools) => {
    for await (const name of eachView(tools, state === "full")) {
      for (const colorScheme of ["light", "dark"]) {
        await tools.page.emulateMedia({ colorScheme });
        await tools.page.screenshot({ path: join(process.argv[2], `${name}-${state}-${colorScheme}.png`) });
      }
    }
  };
  await journey(browser, shoot, { flags: state === "full" ? ["--demo"] : [] });
}
await browser.close();
