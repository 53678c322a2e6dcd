/** @file The place in the report, kept in the URL's fragment so that links and Back work. */
import { hex, parseAddress } from "./format.js";
import { holds } from "./records.js";

/**
 * @typedef {object} Place
 * @property {import("./records.js").Entry} entry
 * @property {bigint} [at]
 * @property {number} [side]  that `at` is in; 1 is the new one of a diff
 * @property {boolean} [isGraph]
 */

/** @param {Place} place */
export function linkTo({ entry, at, side, isGraph }) {
  return (
    `#method=${entry.index + 1}` +
    (at === undefined ? "" : `&at=${hex(at)}${side ? "&side=new" : ""}`) +
    (isGraph ? "&view=graph" : "")
  );
}

/**
 * The hottest entry whose name is `name`, or else has that in it.
 * @param {import("./records.js").Entry[]} entries
 * @param {string} name
 */
function entryNamed(entries, name) {
  const near = entries
    .filter((entry) => entry.method.name.includes(name))
    .sort((one, other) => other.method.weight - one.method.weight);
  return near.find((entry) => entry.method.name === name) ?? near[0];
}

/**
 * @param {import("./records.js").Report} report
 * @param {string} fragment  without its #
 * @returns {Place | undefined}
 */
export function parsePlace({ entries }, fragment) {
  const fields = new URLSearchParams(fragment);
  const at = parseAddress(fields.get("at") ?? fragment) ?? undefined;
  const name = fields.get("name");
  const isGraph = fields.get("view") === "graph";
  const entry = name ? entryNamed(entries, name) : entries[Number(fields.get("method")) - 1];
  if (entry) return { entry, at, side: Number(fields.get("side") === "new"), isGraph };
  if (at === undefined || name || fields.has("method")) return undefined;
  for (const side of [1, 0]) {
    const holder = entries.filter((each) => holds(each.sides[side], at)).pop();
    if (holder) return { entry: holder, at, side, isGraph };
  }
  return undefined;
}
