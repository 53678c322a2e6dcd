/** @file A real recording, whose hottest method C2 has made some 300 blocks of. */
const assert = require("node:assert/strict");
const { inRepository, jitdis, report } = require("./fixtures.cjs");

/** @typedef {import("./driver.cjs").Reader} Reader */
/** @typedef {{address: string, text: string, samples?: number, role?: string}} Item */

const WORDS = inRepository("tests/data/words");
const hot = report(0, "hot", WORDS);
const mergeLo = `${hot}#name=mergeLo`;

/** @type {{size: number, items: Item[]}} */
const method = JSON.parse(jitdis(0, "hot", WORDS, "--format", "json", "-n", "1").split("\n")[0]);
const hottest = method.items.reduce((best, item) =>
  (item.samples ?? 0) > (best.samples ?? 0) ? item : best,
);

/** @param {{isCut: boolean}[]} boxes */
function assertWhole(boxes) {
  assert(boxes.length);
  assert.deepEqual(
    boxes.filter((box) => box.isCut),
    [],
  );
}

/** @type {Record<string, (reader: Reader, width: number) => Promise<void>>} */
const atEachWidth = {
  async "methods can be told apart, and the cursor has its inline chain"(reader, width) {
    await reader.open(mergeLo, width);
    const members = (await reader.boxes("#methods .member")).slice(0, 8);
    assertWhole(members);
    assert.deepEqual(
      members.slice(0, 2).map(({ text }) => text),
      ["mergeLo", "mergeHi"],
    );
    await reader.sees("#rows .cursor .address", [hottest.address]);
    await reader.sees(".chain button", [
      "String::compareTo String.java:2020",
      "String::compareTo String.java:140",
      "ComparableTimSort::mergeLo ComparableTimSort.java:688",
    ]);
    assertWhole(await reader.boxes(".chain button, #rows .cursor .text"));
    await reader.sees("#rows .note", []);

    await reader.type("fL100:");
    const [label, mnemonic] = await reader.boxes("#rows .cursor :is(.label, .mnemonic)");
    assert(label.text === "L100:" && !label.isCut && label.right <= mnemonic.left + 1);
  },

  async "the graph opens on the hot loop, with heat, folds and a legend"(reader, width) {
    await reader.open(`${mergeLo}&view=graph`, width);
    await reader.finds('#scopes [aria-pressed="true"]', "loop");
    await reader.finds("#graph-legend", "closes a loop");
    const labels = (await reader.boxes(".block b")).filter((box) => !box.isCut);
    assert(labels.length >= 15 && labels.every(({ top, bottom }) => bottom - top >= 9));
    assertWhole(await reader.boxes(".block.current"));
    const colours = await reader.page.$$eval(".block", (all) =>
      all.map((each) => getComputedStyle(each).backgroundImage),
    );
    assert(new Set(colours).size > 8);

    await reader.press("0");
    assertWhole(await reader.boxes(".block, .edge"));
    /** @type {number[]} */
    const shares = [];
    for (let i = 0; i < parseInt(await reader.text("#stops")); i++) {
      await reader.press("n");
      shares.push(parseFloat(await reader.text(".current .share")));
    }
    assert(new Set(shares).size > 3);
    assert.equal(shares.filter((share, i) => share > shares[i - 1]).length, 1, "hottest first");

    const count = (await reader.texts(".block")).length;
    await reader.click(".block.cold", "cold blocks");
    assert((await reader.texts(".block")).length > count);
    await reader.press("Enter");
    assertWhole(await reader.boxes(".block .cursor"));
  },
};

/** @type {Record<string, (reader: Reader) => Promise<void>>} */
module.exports = {
  async "roles are tags, and overhead can be dimmed"(reader) {
    const check = method.items.find((item) => item.role === "type-check");
    await reader.open(`${mergeLo}&at=${check?.address}`);
    await reader.sees("#rows .cursor .role", ["type check"]);
    const opacities = () =>
      reader.page.evaluate(() =>
        ["#rows .cursor .text", "#rows .text:not(.overhead)"].map(
          (css) =>
            Number(getComputedStyle(document.querySelector(css) ?? document.body).opacity) < 1,
        ),
      );
    assert.deepEqual(await opacities(), [false, false]);
    await reader.click("#dim");
    assert.deepEqual(await opacities(), [true, false]);
  },
};
for (const [title, run] of Object.entries(atEachWidth))
  for (const width of [900, 1440])
    module.exports[`${title}, at ${width} px`] = (reader) => run(reader, width);
