/** @file Starting the browsers, and using a page as a reader does. */
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const { isDeepStrictEqual } = require("node:util");
const puppeteer = require("puppeteer-core");

const PATIENCE = 30_000;
const HEIGHT = 800;
let loadCount = 0;

/** @param {string[]} names  of which the first that is on the PATH is taken */
function findProgram(...names) {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const found = names
    .flatMap((name) => folders.map((folder) => path.join(folder, name)))
    .find(fs.existsSync);
  assert(found, `${names[0]} is not on the PATH`);
  return found;
}

/** @param {string} name  "chromium" or "firefox" */
function launch(name) {
  if (name === "firefox")
    return puppeteer.launch({
      browser: "firefox",
      executablePath: findProgram("firefox-esr", "firefox"),
      timeout: 4 * PATIENCE,
      extraPrefsFirefox: { "network.dns.disabled": true },
    });
  return puppeteer.launch({
    executablePath: findProgram("chromium"),
    timeout: 4 * PATIENCE,
    args: [
      ...["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
      ...["--disable-background-networking", "--disable-component-update"],
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
  });
}

/**
 * Waits until `read` gives what is expected.
 * @param {() => unknown} read
 * @param {unknown} expected
 * @param {string} [what]
 */
async function eventually(read, expected, what) {
  for (const deadline = Date.now() + PATIENCE; ; await sleep(20)) {
    const found = await read();
    if (isDeepStrictEqual(found, expected)) return;
    if (Date.now() > deadline) assert.deepEqual({ what, found }, { what, found: expected });
  }
}

class Reader {
  /**
   * @param {import("puppeteer-core").Page} page
   * @param {string} browser
   */
  constructor(page, browser) {
    this.page = page;
    this.browser = browser;
  }

  /**
   * Loads the report afresh.
   * @param {string} url
   */
  async open(url, width = 1440, height = HEIGHT) {
    const now = this.page.viewport();
    if (now?.width !== width || now.height !== height)
      await this.page.setViewport({ width, height });
    /* With another query, it is not just a move within the page. */
    await this.page.goto(url.replace(/#|$/, (hash) => `?${++loadCount}${hash}`));
    await this.settle();
  }

  /** Waits until the page shows the place that its URL names. */
  async settle() {
    const isIdle = async () => {
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      return document.body.getAttribute("aria-busy");
    };
    await eventually(() => this.page.evaluate(isIdle), "false");
  }

  /** @param {string} selector  Only what is displayed counts. */
  texts(selector) {
    return this.page.evaluate(
      (css) =>
        [...document.querySelectorAll(css)]
          .filter((each) => each.checkVisibility())
          .map((each) => each.textContent ?? ""),
      selector,
    );
  }

  /** @param {string} selector */
  async text(selector) {
    return (await this.texts(selector)).join("|");
  }

  /**
   * @param {string} selector
   * @param {string[]} expected
   */
  sees(selector, expected) {
    return eventually(() => this.texts(selector), expected, selector);
  }

  /**
   * @param {string} selector
   * @param {string} part
   */
  finds(selector, part) {
    const read = () => this.text(selector).then((text) => (text.includes(part) ? part : text));
    return eventually(read, part, selector);
  }

  /**
   * Where each is on the screen, and whether any of it is cut off or out of its pane's view.
   * @param {string} selector
   */
  boxes(selector) {
    return this.page.evaluate((css) => {
      const shown = [...document.querySelectorAll(css)].filter((each) => each.checkVisibility());
      return shown.map((element) => {
        const { left, right, top, bottom } = element.getBoundingClientRect();
        let isCut = element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 1;
        for (let outer = element.parentElement; outer; outer = outer.parentElement) {
          const box = outer.getBoundingClientRect();
          if (getComputedStyle(outer).overflowX !== "visible")
            isCut ||=
              Math.max(box.left - left, right - box.right, box.top - top, bottom - box.bottom) > 1;
        }
        return { text: element.textContent ?? "", left, right, top, bottom, isCut };
      });
    }, selector);
  }

  /**
   * With the mouse, on the first that has the text in it.
   * @param {string} selector
   */
  async click(selector, text = "") {
    await this.finds(selector, text);
    const target = await this.page.evaluate(
      (css, part) => {
        const element = [...document.querySelectorAll(css)].find(
          (each) => each.checkVisibility() && each.textContent?.includes(part),
        );
        element?.scrollIntoView({ block: "nearest", inline: "nearest" });
        const [box] = element?.getClientRects() ?? [];
        return box && { x: box.left + Math.min(box.width / 2, 40), y: box.top + box.height / 2 };
      },
      selector,
      text,
    );
    assert(target, `nothing is ${selector}`);
    await this.page.mouse.click(target.x, target.y);
    await this.settle();
  }

  /** @param {import("puppeteer-core").KeyInput[]} keys */
  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.settle();
    }
  }

  /** @param {string} text */
  type(text) {
    return this.page.keyboard.type(text);
  }

  fragment() {
    return this.page.evaluate(() => location.hash);
  }
}

module.exports = { Reader, eventually, launch };
