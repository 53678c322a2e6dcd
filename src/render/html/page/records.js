/** @file The index of the report, read from the records that render/html/html.h describes. */

/**
 * @typedef {object} Method
 * @property {string} name  with its signature
 * @property {string} tier
 * @property {string} arch
 * @property {bigint} address
 * @property {number} size  of the main code
 * @property {number} comparedSize  in a diff, with its other code and its constants
 * @property {number} pid
 * @property {number} time
 * @property {number} samples
 * @property {number} inProfile  the samples of all code; 0 without a profile
 * @property {number} weight
 * @property {number} profileWeight  what percentages are of
 * @property {string} unit  of the weights in a diff: "ns", "events" or "samples"
 */

/**
 * A method, or a pair of them.
 * @typedef {object} Entry
 * @property {number} index
 * @property {Element} record
 * @property {(Method | null)[]} sides  one, or the old and the new
 * @property {Method} method  the last side that there is
 * @property {string} verdict  "" outside a diff
 */

/**
 * @typedef {object} Report
 * @property {Entry[]} entries
 * @property {Element | undefined} tally  of a diff
 * @property {Element | undefined} profile  of "jitdis hot"
 * @property {import("./views.js").Views} [views]  likewise
 * @property {boolean} hasSamples
 * @property {boolean} isComplete
 */

export const VERDICTS = ["different", "added", "removed", "unproven", "same"];

/** @param {string} kind */
export function recordsOf(kind) {
  return Array.from(document.querySelectorAll(`body > script.${kind}`));
}

/**
 * @param {Element} record
 * @param {string} key
 */
export function textOf(record, key) {
  return record.getAttribute(`data-${key}`) ?? "";
}

/**
 * @param {Element} record
 * @param {string} key
 */
export function numberOf(record, key) {
  return Number(textOf(record, key));
}

/** @param {Element} record */
export async function unpackLines(record) {
  const binary = atob(record.textContent ?? "");
  const packed = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) packed[i] = binary.charCodeAt(i);
  const pieces = new Blob([packed])
    .stream()
    .pipeThrough(new DecompressionStream("deflate"))
    .pipeThrough(new TextDecoderStream())
    .getReader();
  let text = "";
  for (let piece; !(piece = await pieces.read()).done;) text += piece.value;
  return text.split("\n").filter(Boolean);
}

/**
 * @param {Element} record
 * @param {string} prefix
 * @returns {Method | null}
 */
function readMethod(record, prefix) {
  if (!record.hasAttribute(`data-${prefix}name`)) return null;
  return {
    name: (textOf(record, `${prefix}name`) || "(no name)") + textOf(record, `${prefix}signature`),
    tier: textOf(record, `${prefix}tier`),
    arch: textOf(record, `${prefix}arch`),
    address: BigInt(textOf(record, `${prefix}address`)),
    size: numberOf(record, `${prefix}size`),
    comparedSize: numberOf(record, `${prefix}bytes`),
    pid: numberOf(record, `${prefix}pid`),
    time: numberOf(record, `${prefix}time`),
    samples: numberOf(record, `${prefix}samples`),
    inProfile: numberOf(record, `${prefix}in-profile`),
    weight: numberOf(record, `${prefix}weight`),
    profileWeight: numberOf(record, `${prefix}profile-weight`),
    unit: textOf(record, `${prefix}unit`),
  };
}

/** @returns {Report} */
export function readReport() {
  const [tally] = recordsOf("tally");
  const entries = recordsOf(tally ? "pair" : "method").map((record, index) => {
    const sides = (tally ? ["old-", "new-"] : [""]).map((prefix) => readMethod(record, prefix));
    const method = /** @type {Method} */ (sides[1] ?? sides[0]);
    return { index, record, sides, method, verdict: textOf(record, "verdict") };
  });
  return {
    entries,
    tally,
    profile: recordsOf("profile")[0],
    hasSamples: entries.some((entry) => entry.sides.some((side) => side?.inProfile)),
    isComplete: tally
      ? entries.length === sumOf(VERDICTS, (verdict) => numberOf(tally, verdict))
      : recordsOf("end").length > 0,
  };
}

/**
 * @template T
 * @param {T[]} things
 * @param {(thing: T) => number} measure
 */
export function sumOf(things, measure) {
  return things.reduce((sum, thing) => sum + measure(thing), 0);
}

/**
 * 0 if there is nothing.
 * @template T
 * @param {T[]} things
 * @param {(thing: T) => number} measure
 */
export function mostOf(things, measure) {
  return things.reduce((most, thing) => Math.max(most, measure(thing)), 0);
}

/**
 * @param {Method | null | undefined} method
 * @param {bigint} address
 */
export function holds(method, address) {
  return !!method && address >= method.address && address - method.address < method.size;
}

/** @param {Method | null} method */
export function shareOf(method) {
  return method?.profileWeight ? method.weight / method.profileWeight : 0;
}

/** @param {Entry} entry */
export function growthOf(entry) {
  return (entry.sides[1]?.comparedSize ?? 0) - (entry.sides[0]?.comparedSize ?? 0);
}

/**
 * What `caller` reaches at `address`. Runtimes reuse addresses, so this is the last code that was
 * put there before the caller in its process, or else the first after it.
 * @param {Report} report
 * @param {Method} caller
 * @param {number} side
 * @param {bigint} address
 */
export function findCallee(report, caller, side, address) {
  const there = report.entries
    .filter((entry) => holds(entry.sides[side], address))
    .map((entry) => ({ entry, method: /** @type {Method} */ (entry.sides[side]) }))
    .filter(({ method }) => method.pid === caller.pid && method.arch === caller.arch)
    .sort((one, other) => one.method.time - other.method.time);
  return (there.filter(({ method }) => method.time <= caller.time).pop() ?? there[0])?.entry;
}

/**
 * What a crash has to do with the entry, in words; "" if nothing.
 * @param {Entry} entry
 */
export function crashNote({ record }) {
  const part = textOf(record, "crash");
  return part && (part === "window" ? "only the bytes around the crash" : "crashed here");
}
