/** @file Two runs of a small made-up program, with samples. */
const { writeJitdump, writeSamples } = require("./fixtures.cjs");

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

module.exports = { MARKUP_NAME, sum };
