/**
 * @file The HTML report, as a reader uses it.
 * Usage: node browser.cjs chromium|firefox [PATTERN]. With that, only cases that match are run.
 */
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { Reader, launch } = require("./driver.cjs");

const [name = "chromium", pattern = ""] = process.argv.slice(2);
const cases = {
  ...require("./listing_cases.cjs"),
  ...require("./diff_cases.cjs"),
  ...require("./recording_cases.cjs"),
};

test(`the report in ${name}`, async (context) => {
  const browser = await launch(name);
  try {
    const page = await browser.newPage();
    /** @type {string[]} */
    const faults = [];
    page.on("console", (message) => faults.push(`console: ${message.text()}`));
    page.on("pageerror", (error) => faults.push(`error: ${error}`));
    page.on("request", (request) => {
      const isThePage = request.isNavigationRequest() && request.url().startsWith("file:");
      if (!isThePage && request.url() !== "data:,") faults.push(`request: ${request.url()}`);
    });
    for (const [title, run] of Object.entries(cases).filter(([each]) => each.match(pattern)))
      await context.test(title, async () => {
        try {
          await run(new Reader(page, name));
        } finally {
          assert.deepEqual(faults.splice(0), []);
        }
      });
  } finally {
    await browser.close();
  }
});
