/** @file A real recording, whose hottest method C2 has made some 300 blocks of. */
const assert = require("node:assert/strict");
const { inRepository, jitdis, report, writeText } = require("./fixtures.cjs");

/** @typedef {import("./driver.cjs").Reader} Reader */
/** @typedef {{address: string, text: string, samples?: number, role?: string}} Item */

const WORDS = inRepository("tests/data/words");
const hot = report(0, "hot", WORDS);
const mergeLo = `${hot}#name=mergeLo`;

/** @type {{address: string, items: Item[], frames?: {function: string, line: number}[]}[]} */
const methods = jitdis(0, WORDS, "--format", "json")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
/** @type {(typeof methods)[0]} */
const method = JSON.parse(jitdis(0, "hot", WORDS, "--format", "json", "-n", "1").split("\n")[0]);
const hottest = method.items.reduce((best, item) =>
  (item.samples ?? 0) > (best.samples ?? 0) ? item : best,
);

/* Made-up sources. Each line that has code is a method of the right name, and looks like markup. */
const sourceLine = (/** @type {string} */ name, /** @type {number} */ number) =>
  `void ${name}() {} // ${number}\t</script><img src=x onerror="document.title='run'">&amp;`;
for (const type of ["java.util.ComparableTimSort", "java.lang.String"]) {
  const lines = Array.from({ length: 5000 }, () => "");
  lines[0] = `package ${type.replace(/\.\w+$/, "")}; class ${type.split(".").pop()} {`;
  for (const frame of methods.flatMap((each) => each.frames ?? []))
    if (frame.function.startsWith(`${type}::`))
      lines[frame.line - 1] = sourceLine(frame.function.split("::")[1], frame.line);
  writeText(`sources/${type.replaceAll(".", "/")}.java`, `${lines.join("\n")}}\n`);
}
const withSource = `${report(0, "hot --source sources", WORDS)}#name=mergeLo`;

/**
 * The rows of one of the command's own views.
 * @param {string} line
 * @returns {{name: string, samples: number, percent: number}[]}
 */
function viewOf(line) {
  const text = jitdis(0, "hot", WORDS, "--format", "json", "--by", ...line.split(" "));
  return text
    .trim()
    .split("\n")
    .map((row) => JSON.parse(row));
}

/**
 * @param {string[]} figures
 * @param {{percent: number}[]} rows
 */
function assertPercents(figures, rows, slack = 0.011) {
  assert(figures.length);
  figures.forEach((figure, i) =>
    assert(Math.abs(parseFloat(figure) - rows[i].percent) < slack, `${figure} ${rows[i].percent}`),
  );
}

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
    const members = (await reader.boxes("#methods .owner + .member")).slice(0, 8);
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

  async "source and code lead to each other, and the source stays text"(reader, width) {
    await reader.open(withSource, width);
    await reader.sees("#source .chosen .line", [sourceLine("compareTo", 2020)]);
    assertWhole(await reader.boxes("#source .chosen .line-number, #rows .cursor .text"));
    const [source, code] = await reader.boxes("#source, #code");
    assert(width < 1000 ? source.bottom <= code.top : source.right <= code.left);

    await reader.click(".chain button", "mergeLo");
    await reader.sees("#source .chosen .line", [sourceLine("mergeLo", 688)]);
    await reader.click("#source .line-number", "689");
    await reader.sees(".chain button:last-child .where", ["ComparableTimSort.java:689"]);
    assert((await reader.texts("#rows .related")).length > 1);
    assertPercents(
      await reader.texts("#source .chosen .heat"),
      viewOf("line -m *mergeLo*").filter(({ name }) => name.endsWith(":689")),
      1,
    );
    assert.equal(await reader.page.$("img"), null);
  },

  async "the overview has the command's views, a timeline and the calls"(reader, width) {
    await reader.open(hot, width);
    assertPercents(await reader.texts(".functions .figure"), viewOf("inlined"));
    assertPercents(
      await reader.texts(".lines .figure"),
      viewOf("line").filter(({ name }) => /:\d+$/.test(name)),
    );
    assertWhole(await reader.boxes(":is(.functions, .lines) .member"));
    await reader.finds(".roles", "type check");
    await reader.click(".lines .rank", "String.java:2020");
    await reader.sees(".chain button:first-child .where", ["String.java:2020"]);
    await reader.sees("#source, #show-source", []);

    await reader.press("o");
    await reader.page.$eval(".timeline", (each) => each.scrollIntoView());
    const [{ left, right, top }] = await reader.boxes(".timeline");
    const { mouse } = reader.page;
    await mouse.move(left + 2, top + 10);
    await mouse.down();
    await mouse.move(left + 0.205 * (right - left), top + 10);
    await mouse.up();
    await reader.finds(".hottest-methods h2", "from 0.000 to");
    const range = (await reader.text(".axis code")).split(" ");
    const text = jitdis(0, "hot", WORDS, ...range, "--summary").split("Hottest methods")[1];
    const early = [...text.matchAll(/([\d.]+)% /g)].map(([, n]) => ({ percent: Number(n) }));
    assertPercents((await reader.texts(".hottest-methods .figure")).slice(0, 4), early, 1);

    await reader.click(".flames button", "mergeLo");
    const flames = await reader.boxes(".flames, .flames button[title$=mergeLo]");
    assert(Math.abs(flames[0].right - flames[1].right) < 2 && flames[0].left === flames[1].left);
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
  async "whatever keys are pressed, a link in the URL leads to the cursor"(reader) {
    const keys = /** @type {import("puppeteer-core").KeyInput[]} */ (
      "j k n N g w x a 0 + - d s m ] [ Enter Escape PageDown End Home".split(" ")
    );
    await reader.open(withSource);
    for (let step = 0, seed = 19; step < 80; step++) {
      seed = (seed * 48271) % 0x7fffffff;
      await reader.press(keys[seed % keys.length]);
      const at = new URLSearchParams(await reader.fragment()).get("at");
      if (at) await reader.sees(".inspected > .where", [at]);
    }
  },

  async "a compiler's log puts deoptimizations on the timeline"(reader) {
    const named = "method='java.util.ComparableTimSort mergeLo (IIII)V'";
    const compiled = "compile_id='7' compiler='c2' level='4'";
    const lines = [
      "<?xml version='1.0' encoding='UTF-8'?>",
      "<hotspot_log version='160 1' process='2624' time_ms='1'>",
      "<tty>",
      `<nmethod ${compiled} entry='${method.address}' size='7320' ${named} stamp='0.500'/>`,
      `<uncommon_trap thread='1' reason='class_check' action='none' ${compiled} stamp='0.900'>`,
      `<jvms bci='175' ${named}/>`,
      "</uncommon_trap>",
      "</tty>",
      "</hotspot_log>",
    ];
    writeText("compiler.log", `${lines.join("\n")}\n`);
    await reader.open(report(0, "hot", WORDS, "compiler.log"));
    await reader.finds(".deoptimizations .rank", "ComparableTimSort::mergeLoclass_check");
    const [trap] = await reader.boxes(".deoptimized a");
    const [lane, code] = await reader.boxes('.compiled, .compiled a[href="#method=1"]');
    const duration = parseFloat(await reader.text(".axis > :last-child"));
    const lag = ((trap.left - code.left) / (lane.right - lane.left)) * duration;
    assert(Math.abs(lag - 0.4) < 0.01, `${lag}`);
    await reader.click(".deoptimized a");
    await reader.finds("#name", "mergeLo");
  },

  async "a method has one size and one tier in every view"(reader) {
    for (const name of ["mergeLo", "Interpreter"]) {
      const facts = [];
      for (const url of [hot, report(0, "hot --summary", WORDS)]) {
        await reader.open(`${url}#name=${name}`);
        facts.push(await reader.text('[aria-current="true"] :is(.tier, .size)'));
      }
      assert.deepEqual(
        facts,
        Array(2).fill(name === "mergeLo" ? "c2|7,320 bytes" : "interpreter|97,760 bytes"),
      );
    }
    await reader.open(`${report(0, "diff -m *mergeLo*", WORDS, WORDS)}#name=mergeLo`);
    await reader.finds("#facts", "7,320 bytes");
  },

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
