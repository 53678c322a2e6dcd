/**
 * @file Which words are registers, and which of them overlap.
 * A register is a list of parts. Two are aliases if they share one: eax and rax, or ARM's d0 and s1.
 */

/** @typedef {[RegExp, (found: string) => string]} Family  takes the first group, or else the word */

/** @type {Family[]} */
const X86_REGISTERS = [
  [/^[re]?([abcd])x$/, (letter) => `${letter}x`],
  [/^([abcd])[lh]$/, (letter) => `${letter}x`],
  [/^[re]?(si|di|bp|sp|ip)l?$/, (name) => name],
  [/^(r\d+)[dwb]?$/, (name) => name],
  [/^[xyz]mm(\d+)$/, (number) => `v${number}`],
  [/^(?:k\d|t?mm\d|[c-gs]s|st)$/, (name) => name],
];

/**
 * @param {string} number
 * @param {number} count  of single-precision registers that it is as wide as
 */
function singles(number, count) {
  return Array.from({ length: count }, (_, i) => `s${Number(number) * count + i}`).join(" ");
}

/** @type {Family[]} */
const ARM_REGISTERS = [
  [/^(?:[rs]\d+|sp|lr|pc)$/, (name) => name],
  [/^d(\d+)$/, (number) => singles(number, 2)],
  [/^q(\d+)$/, (number) => singles(number, 4)],
];

/**
 * PowerPC's registers are printed as bare numbers, which cannot be told from the others.
 * @type {Record<string, Family[]>}
 */
const REGISTERS = {
  "x86-64": X86_REGISTERS,
  x86: X86_REGISTERS,
  aarch64: [
    [/^[wx](\d+|zr)$/, (number) => `x${number}`],
    [/^w?(sp)$/, (name) => name],
    [/^[bhsdqvz](\d+)$/, (number) => `v${number}`],
    [/^pn?(\d+)$/, (number) => `p${number}`],
  ],
  arm: ARM_REGISTERS,
  thumb: ARM_REGISTERS,
  riscv64: [[/^(?:f?[ast]\d+|v\d+|zero|ra|[sgt]p)$/, (name) => name]],
  s390x: [
    [/^[rac]\d+$/, (name) => name],
    [/^[fv](\d+)$/, (number) => `v${number}`],
  ],
  loongarch64: [
    [/^(?:fa|[vx]r)(\d+)$/, (number) => `f${number}`],
    [/^ft(\d+)$/, (number) => `f${Number(number) + 8}`],
    [/^fs(\d+)$/, (number) => `f${Number(number) + 24}`],
    [/^(?:[astr]\d+|fcc\d|zero|ra|[stf]p)$/, (name) => name],
  ],
};

/**
 * @param {string} arch
 * @param {string} word
 * @returns {string} its parts, between spaces; "" if it is no register
 */
export function registerParts(arch, word) {
  for (const [pattern, partsOf] of REGISTERS[arch] ?? []) {
    const match = pattern.exec(word.replace(/^[%$]/, ""));
    if (match) return partsOf(match[1] ?? match[0]);
  }
  return "";
}

let litParts = "";

/**
 * Lights up a register and its aliases, also in rows that are made later. Again, or "", ends that.
 * @param {string} parts
 */
export function toggleRegister(parts) {
  litParts = parts === litParts ? "" : parts;
  for (const element of document.querySelectorAll("[data-register]")) lightRegister(element);
}

/** @param {Element} element */
export function lightRegister(element) {
  const own = element.getAttribute("data-register")?.split(" ") ?? [];
  const lit = litParts.split(" ");
  element.classList.toggle(
    "lit",
    own.some((part) => lit.includes(part)),
  );
  return element;
}
