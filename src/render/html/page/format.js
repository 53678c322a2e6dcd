/** @file Numbers as the page shows them. */

/** @param {number} number */
export function grouped(number) {
  return `${number}`.replace(/\B(?=(\d{3})+$)/g, ",");
}

/** @param {number} number */
export function signed(number) {
  return (number > 0 ? "+" : number < 0 ? "−" : "") + grouped(Math.abs(number));
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  return part && whole ? `${((100 * part) / whole).toFixed(2)}%` : "";
}

/** @param {bigint} address */
export function hex(address) {
  return `0x${address.toString(16)}`;
}

/**
 * @param {string} text
 * @returns {bigint | null}
 */
export function parseAddress(text) {
  return /^0x[0-9a-f]+$/i.test(text) ? BigInt(text) : null;
}

/** @param {number} nanoseconds */
export function seconds(nanoseconds) {
  return (nanoseconds / 1e9).toFixed(3);
}
