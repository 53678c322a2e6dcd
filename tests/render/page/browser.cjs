/** @file The HTML report, as a reader uses it, in the Chromium that is on the PATH. */
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { chromium } = require("playwright-core");
const { jitdis, save, writeJitdump, writeSamples, writeText } = require("./fixtures.cjs");

/** @typedef {import("playwright-core").Page} Page */

const SOURCE = path.join(__dirname, "../../..");
const MARKUP_NAME = `</script><img src=x onerror="document.title='run'"><!-- ' &amp; é`;

/*  0 xor eax, eax       2 L1: add rax, rdi   5 call helper   a dec edi   c jne L1
 *  e imul eax, eax, N  11 ret */
const sum = (/** @type {string} */ factor) => `31c0 4801f8 e8f60f0000 ffcf 75f4 6bc0${factor} c3`;
const helper = { name: "helper", address: 0x11000, code: "89f8 c3" };
const odd = { name: MARKUP_NAME, address: 0x12000, code: "e8fbffffff c3" };
const long = (/** @type {string} */ last) => `${"48ffc0".repeat(5000)} b0${last} c3`;
writeJitdump("old.dump", [
  { name: "sum", address: 0x10000, code: sum("03") },
  helper,
  odd,
  { name: "long", address: 0x20000, code: long("01") },
  { name: "dropped", address: 0x30000, code: "31d2 c3" },
]);
writeJitdump("new.dump", [
  { name: "sum", address: 0x10000, code: sum("05") },
  helper,
  odd,
  { name: "long", address: 0x20000, code: long("02") },
]);
writeSamples("old.txt", [
  [0x10002, 6],
  [0x1000e, 2],
  [0x11000, 1],
  [0x12000, 1],
]);
writeSamples("new.txt", [
  [0x10002, 1],
  [0x1000e, 3],
]);

const html = (/** @type {number} */ status, /** @type {string} */ line) =>
  jitdis(status, ...line.split(" "), "--format", "html");
const shown = save(html(0, "old.dump"));

function findChromium() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const found = folders.map((folder) => path.join(folder, "chromium")).find(fs.existsSync);
  assert(found, "chromium is not on the PATH");
  return found;
}

/**
 * Waits until the texts of what matches are these.
 * @param {Page} page
 * @param {string} selector
 * @param {string[]} expected
 */
async function expectTexts(page, selector, expected) {
  const deadline = Date.now() + 20_000;
  for (;;) {
    const texts = await page.locator(selector).allTextContents();
    if (JSON.stringify(texts) === JSON.stringify(expected)) return;
    if (Date.now() > deadline) assert.deepEqual(texts, expected, selector);
    await page.waitForTimeout(20);
  }
}

/** @type {Record<string, (page: Page) => Promise<void>>} */
const cases = {
  async "search and sorting narrow and order the methods"(page) {
    await page.goto(shown);
    await expectTexts(page, "#methods .name", ["sum", "helper", MARKUP_NAME, "long", "dropped"]);
    await page.click("#columns >> text=Bytes");
    await expectTexts(page, "#methods .figure", ["15,003", "18", "6", "3", "3"]);
    await page.keyboard.press("/");
    await page.keyboard.type("H*PER");
    await expectTexts(page, "#methods .name", ["helper"]);
    await page.fill("#search", "0x1000b");
    await page.keyboard.press("Enter");
    await expectTexts(page, ".cursor .text", ["dec edi"]);
  },

  async "branches and calls can be followed, and Back returns"(page) {
    await page.goto(`${shown}#name=sum`);
    await page.click("a.target >> text=L1");
    await expectTexts(page, ".cursor .text", ["add rax, rdi"]);
    await page.click("a.target >> text=helper");
    await expectTexts(page, "#name", ["helper"]);
    await page.goBack();
    await expectTexts(page, ".cursor .text", ["call 0x11000"]);
    for (const key of ["j", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    await expectTexts(page, ".cursor .text", ["add rax, rdi"]);
    await page.keyboard.press("]");
    await expectTexts(page, "#name", ["helper"]);
  },

  async "a link leads to an address, also far down"(page) {
    await page.goto(`${shown}#0x23a98`);
    await expectTexts(page, ".cursor .text", ["mov al, 0x1"]);
    assert((await page.locator("#rows .row").count()) < 100);
    const box = await page.locator(".cursor").boundingBox();
    assert(box && box.y > 0 && box.y < 720);
    await page.keyboard.press("f");
    await page.keyboard.type("ret");
    await expectTexts(page, ".cursor .text, #stops", ["1 matching row", "ret"]);
    await page.goto(`${shown}#0x999`);
    await expectTexts(page, "#notice", ["Nothing in this report is at #0x999."]);
  },

  async "a register lights up with its aliases"(page) {
    const rows = [
      { machine: 62, code: sum("03"), click: "rax", lit: ["eax", "eax", "rax", "eax", "eax"] },
      // add w3, w1, w2; add x0, x3, x13; ret
      { machine: 183, code: "2300020b 60000d8b c0035fd6", click: "x3", lit: ["w3", "x3"] },
      // vadd.f64 d0, d1, d2; vadd.f32 s1, s2, s4; bx lr
      { machine: 40, code: "020b31ee 020a71ee 1eff2fe1", click: "d0", lit: ["d0", "s1"] },
    ];
    for (const { machine, code, click, lit } of rows) {
      writeJitdump("one.dump", [{ name: "f", address: 0x10000, code }], machine);
      await page.goto(save(html(0, machine === 40 ? "one.dump --arch arm" : "one.dump")));
      await page.click(`.register >> text="${click}"`);
      await expectTexts(page, ".lit", lit);
    }
  },

  async "a register keeps its aliases under the name that a runtime gave it"(page) {
    const aliases = [{ register: "rdi", alias: "count" }];
    const code = sum("03").replaceAll(" ", "");
    const method = {
      version: 1,
      name: "f",
      arch: "x86-64",
      address: "0x10",
      size: 18,
      code,
      aliases,
    };
    writeText("named.json", `${JSON.stringify(method)}\n`);
    await page.goto(save(html(0, "named.json")));
    await page.click(".register >> text=edi");
    await expectTexts(page, ".lit", ["count", "edi"]);
  },

  async "the graph has the blocks and edges, one below the other"(page) {
    await page.goto(`${shown}#name=sum`);
    await page.click("#show-graph");
    await expectTexts(page, ".block header .address", ["0x10000", "0x10002", "0x1000e"]);
    const kinds = await page
      .locator(".edge")
      .evaluateAll((edges) => edges.map((edge) => edge.classList[1]));
    assert.deepEqual(kinds.sort(), ["always", "back", "not-taken"]);
    const boxes = await page
      .locator(".block")
      .evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
    assert(boxes[0].bottom < boxes[1].top && boxes[1].bottom < boxes[2].top);
    await page.click(".block .address >> text=0x1000e");
    await expectTexts(page, "#code:visible .cursor .text", ["imul eax, eax, 0x3"]);
  },

  async "a graph leaves out side exits and far blocks, and says so"(page) {
    writeJitdump("graphs.dump", [
      { name: "guarded", address: 0x10000, code: "85ff 7401 c3 0f0b" },
      { name: "ladder", address: 0x20000, code: `${"7402 ffc0".repeat(200)} c3` },
    ]);
    const url = save(html(0, "graphs.dump"));
    await page.goto(`${url}#name=guarded&view=graph`);
    await expectTexts(page, ".block .mnemonic", ["test", "je", "ret"]);
    await page.click("text=Show 1 side exit");
    await expectTexts(page, ".block .mnemonic", ["test", "je", "ret", "ud2"]);
    await page.goto(`${url}#name=ladder&view=graph`);
    await page.waitForSelector("#notice >> text=120 nearest of 401 blocks");
  },

  async "without its layout library the page says why there is no graph"(page) {
    await page.goto(
      save(html(0, "old.dump -m sum").replace(/<script>\n\/\* dagre[^]*?<\/script>/, "")),
    );
    await page.click("#show-graph");
    await page.waitForSelector("#notice >> text=built without dagre");
  },

  async "hot shows the shares, and opens a method at its hottest instruction"(page) {
    await page.goto(save(html(0, "hot old.dump --profile old.txt")));
    await expectTexts(page, "#methods .share", ["80.00%", "10.00%", "10.00%"]);
    await expectTexts(page, ".legend", ["100.00% JIT code"]);
    await page.click("a.rank >> text=sum");
    await expectTexts(page, "#rows .heat", ["", "60.00%", "", "", "", "20.00%", ""]);
    await expectTexts(page, ".cursor .text", ["add rax, rdi"]);
  },

  async "a diff marks the operand, has each side's samples, and folds the rest"(page) {
    await page.goto(
      save(html(1, "diff old.dump new.dump --old-profile old.txt --new-profile new.txt")),
    );
    await expectTexts(page, "#verdicts button", ["2 different", "1 removed", "2 same"]);
    await page.click("#verdicts .different");
    await expectTexts(page, "#methods .name", ["sum", "long"]);
    await page.click("#methods >> text=sum");
    await expectTexts(page, ".pair mark", ["0x3", "0x5"]);
    await expectTexts(page, ".pair.different .heat", ["20.00%", "75.00%"]);
    await page.click("#methods >> text=long");
    await expectTexts(page, ".fold", ["⋯ 4,997 rows without a change"]);
    await page.click(".fold");
    await expectTexts(page, "#rows .row:first-child .address", ["0000", "0000"]);
    await page.keyboard.press("n");
    await expectTexts(page, ".cursor mark", ["0x1", "0x2"]);
    await page.goto(`${page.url().split("#")[0]}#name=dropped`);
    await expectTexts(page, ".pair.removed .old .text", ["xor edx, edx", "ret"]);
  },

  async "a name that looks like markup stays text in every view"(page) {
    const reports = [
      shown,
      save(html(0, "hot old.dump --profile old.txt")),
      save(html(1, "diff old.dump new.dump --old-profile old.txt")),
    ];
    for (const url of reports) {
      await page.goto(url);
      await page.click("a.rank >> text=onerror");
      await page.waitForSelector("#rows .comment >> text=onerror");
      assert((await page.textContent("#name"))?.endsWith(MARKUP_NAME));
      await page.keyboard.press("g");
      if (url === shown) await expectTexts(page, ".block .comment >> nth=0", [MARKUP_NAME]);
      assert.equal(await page.locator("img").count(), 0);
      assert.equal(await page.title(), `${MARKUP_NAME} – jitdis`);
    }
  },

  async "the theme follows the system until the reader chooses"(page) {
    const brightness = () =>
      page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
    await page.emulateMedia({ colorScheme: "dark" });
    await page.goto(shown);
    assert((await brightness()) < 50);
    await page.keyboard.press("t");
    assert((await brightness()) > 200);
  },

  async "real code has the instructions and targets of the JSON"(page) {
    await page.setViewportSize({ width: 1200, height: 12000 });
    for (const file of ["examples/node.dump", "tests/data/hotspot-x86-64.log"].map((name) =>
      path.join(SOURCE, name),
    )) {
      const [line] = jitdis(0, file, "--format", "json").split("\n");
      /** @type {{address: string, text: string, target?: string, label?: string}[]} */
      const items = JSON.parse(line).items;
      const labels = new Map(items.map((item) => [item.address, item.label]));
      const expected = new Map(
        items.map(({ address, text, target = "" }) => [
          BigInt(address),
          text.replace(target, labels.get(target) ?? target),
        ]),
      );
      await page.goto(`${save(jitdis(0, file, "--format", "html"))}#method=1`);
      await page.waitForSelector(".cursor");
      const rows = await page
        .locator("#rows .row:has(.text)")
        .evaluateAll((all) =>
          all.map((row) =>
            [".address", ".text", ".comment"].map(
              (cell) => row.querySelector(cell)?.textContent ?? "",
            ),
          ),
        );
      let count = 0;
      for (const [address, text, comment] of rows) {
        assert.equal(text, expected.get(BigInt(address)), address);
        count += Number(/padding: (\d+) times/.exec(comment)?.[1] ?? 1);
      }
      assert.equal(count, items.length);
    }
  },

  async "a crash opens at its instruction"(page) {
    const log = path.join(SOURCE, "tests/data/hs_err-jdk8.log");
    const pc = /pc=(0x[0-9a-f]+)/.exec(fs.readFileSync(log, "utf8"))?.[1] ?? "";
    await page.goto(save(jitdis(0, log, "--format", "html")));
    await expectTexts(page, ".cursor.crash .address", [`0x${BigInt(pc).toString(16)}`]);
  },

  async "a file that is cut short says so, and keeps the rest"(page) {
    const whole = html(0, "old.dump");
    await page.goto(`${save(whole.slice(0, whole.indexOf('data-name="dropped"') - 80))}#name=long`);
    await page.waitForSelector("#damage >> text=cut short");
    await page.waitForSelector("#notice >> text=cannot be unpacked");
    await page.click("#methods >> text=helper");
    await expectTexts(page, "#rows .text", ["mov eax, edi", "ret"]);
  },

  async "8,000 methods are the same on any number of cores, and few are elements"(page) {
    const many = Array.from({ length: 8000 }, (_, i) => ({
      name: `m${i}.`,
      address: 0x100000 + 64 * i,
      code: sum("03"),
    }));
    writeJitdump("many.dump", many);
    const whole = html(0, "many.dump -j 1");
    assert(whole === html(0, "many.dump -j 4"));
    await page.goto(save(whole));
    await expectTexts(page, "#count", ["8,000 methods"]);
    assert((await page.locator("#methods .entry").count()) < 100);
    await page.focus("#methods");
    await page.keyboard.press("End");
    await expectTexts(page, '#name, [aria-current="true"] .name', ["m7999.", "m7999."]);
  },
};

test("the report", async (context) => {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-quic"],
  });
  try {
    for (const [name, run] of Object.entries(cases))
      await context.test(name, async () => {
        const page = await browser.newPage({ offline: true });
        /** @type {string[]} */
        const faults = [];
        page.on("console", (message) => faults.push(`console: ${message.text()}`));
        page.on("pageerror", (error) => faults.push(`error: ${error.stack}`));
        page.on("request", (request) => {
          const isThePage = request.isNavigationRequest() && request.url().startsWith("file:");
          if (!isThePage) faults.push(`request: ${request.url()}`);
        });
        try {
          await run(page);
        } finally {
          await page.close();
          assert.deepEqual(faults, []);
        }
      });
  } finally {
    await browser.close();
  }
});
