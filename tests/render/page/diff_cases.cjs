/** @file Diffs. */
const assert = require("node:assert/strict");
const { report, writeJitdump, writeSamples } = require("./fixtures.cjs");
require("./programs.cjs");

const compared = report(1, "diff old.dump new.dump --old-profile old.txt --new-profile new.txt");

/** @type {Record<string, (reader: import("./driver.cjs").Reader) => Promise<void>>} */
module.exports = {
  async "a diff marks the operand, has each side's samples, and folds the rest"(reader) {
    await reader.open(compared);
    await reader.sees("#verdicts button", ["2 different", "1 removed", "2 same"]);
    await reader.click("#verdicts .different");
    await reader.sees("#methods .name", ["sum", "long"]);
    await reader.click("#methods .entry", "sum");
    await reader.sees(".pair mark", ["0x3", "0x5"]);
    await reader.sees(".pair.different .heat", ["20.00%", "75.00%"]);
    await reader.click("#methods .entry", "long");
    await reader.sees(".fold", ["⋯ 4,997 rows without a change"]);
    await reader.click(".fold");
    await reader.sees("#rows .row:first-child .address", ["0000", "0000"]);
    await reader.press("n");
    await reader.sees(".cursor mark", ["0x1", "0x2"]);
    await reader.open(`${compared}#name=dropped`);
    await reader.sees(".pair.removed .old .text", ["xor edx, edx", "ret"]);
  },

  async "a diff opens on what got slower beyond the noise, and there on the hottest change"(
    reader,
  ) {
    writeSamples("before.txt", [
      [0x1000e, 100],
      [0x11000, 400],
      [0x12000, 300],
    ]);
    writeSamples("after.txt", [
      [0x1000e, 250],
      [0x11000, 430],
      [0x12000, 100],
    ]);
    await reader.open(
      report(1, "diff old.dump new.dump --old-profile before.txt --new-profile after.txt"),
    );
    await reader.sees("#overview > :first-child :is(.figure, .name)", ["+150 samples", "sum"]);
    await reader.sees(".faster .figure", ["−200 samples"]);
    await reader.click(".slower .rank");
    await reader.sees(".cursor mark", ["0x3", "0x5"]);
    await reader.open(compared);
    await reader.sees(".slower, .faster", []);
  },

  async "finding leaves a diff's opened folds open"(reader) {
    await reader.open(`${compared}#name=long`);
    await reader.click(".fold");
    await reader.type("fret");
    await reader.press("Escape", "Home");
    await reader.sees(".fold", []);
  },

  async "a click links the side that it is on"(reader) {
    await reader.open(`${compared}#name=sum`);
    await reader.click(".different .old .text");
    assert.match(await reader.fragment(), /at=0x1000e$/);
    await reader.click(".different .new .text");
    assert.match(await reader.fragment(), /at=0x1000e&side=new$/);
  },

  async "unproven rows are not changes, and no changed operand is cut off"(reader) {
    /* call ADDRESS; vpcmpestri xmm0, xmmword ptr [r12 + 8*r13 + 0x12345678], N; ret */
    const code = (/** @type {string} */ call, /** @type {string} */ last) =>
      `e8${call} c483796184ec78563412${last} c3`;
    writeJitdump("a.dump", [{ name: "f", address: 0x7f0000010000, code: code("00001000", "18") }]);
    writeJitdump("b.dump", [{ name: "f", address: 0x7f0000010000, code: code("00002000", "20") }]);
    const url = report(1, "diff a.dump b.dump");
    for (const width of [900, 1440]) {
      await reader.open(url, width);
      await reader.sees("#stops", ["1 change, 1 unproven"]);
      await reader.finds("#rows .cursor", "vpcmpestri");
      const marks = await reader.boxes(".different mark");
      assert.deepEqual(
        marks.map(({ text, isCut }) => [text, isCut]),
        [
          ["0x18", false],
          ["0x20", false],
        ],
      );
    }
  },
};
