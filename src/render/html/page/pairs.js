/** @file The rows of a diff: which are changes, the room that they need, and folding the others. */
import { unmarked } from "./code.js";

/** @typedef {import("./code.js").Row} PairedRow */

/** Side by side, a changed comment needs room for this much, and the inspector has the rest. */
const COMMENT_ROOM = 24;

/** @param {PairedRow | undefined} row  An unproven row is not known to have changed. */
export function isChange(row) {
  return !!row?.verdict && row.verdict !== "unproven";
}

/**
 * In one column, the sides of a row that differs have a row each.
 * @param {PairedRow} row
 * @returns {PairedRow[]}
 */
export function stacked(row) {
  const [older, newer] = row.items;
  if (!row.verdict || !older || !newer) return [row];
  return [
    { ...row, items: [older, undefined] },
    { ...row, items: [undefined, newer] },
  ];
}

/**
 * How many characters half a row needs to show the item up to its last mark.
 * @param {import("./code.js").Item} item
 */
export function roomFor({ text, comment }) {
  const marked = Math.min(comment.lastIndexOf("\x02") + 1, COMMENT_ROOM);
  return unmarked(text).replace(/^\S{1,6} /, "mnemon ").length + 2 + (marked && marked + 2);
}

/**
 * Folds the rows that are further than `context` from all that matter.
 * @param {PairedRow[]} rows
 * @param {number} context
 * @param {(row: PairedRow) => boolean} matters
 */
export function foldRows(rows, context, matters) {
  /** @type {PairedRow[][]} */
  const pieces = [];
  let start = 0;
  for (let end = 0; end <= rows.length; end++) {
    if (end < rows.length && !matters(rows[end])) continue;
    const first = start && start + context;
    const last = end === rows.length ? end : end - context;
    if (last - first > 1 && last - first < rows.length) {
      const fold = { items: [], folded: rows.slice(first, last) };
      pieces.push(rows.slice(start, first), [fold], rows.slice(last, end + 1));
    } else pieces.push(rows.slice(start, end + 1));
    start = end + 1;
  }
  return pieces.flat();
}
