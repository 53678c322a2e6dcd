/** @file The strip beside the listing, which marks its heat, changes and matches. */
import { byId, make } from "./dom.js";

const MAP_MARKS = 300;

/**
 * @param {import("./code.js").Row[]} rows
 * @param {Set<import("./code.js").Row>} matches
 * @param {(row: import("./code.js").Row) => number} heatOfRow
 */
export function drawMap(rows, matches, heatOfRow) {
  /** @type {Map<string, {slot: number, kind: string, heat: number}>} */
  const marks = new Map();
  rows.forEach((row, index) => {
    const slot = Math.floor((index / rows.length) * MAP_MARKS);
    const note = (/** @type {string} */ kind, /** @type {number} */ heat) => {
      if (heat > (marks.get(kind + slot)?.heat ?? 0)) marks.set(kind + slot, { slot, kind, heat });
    };
    note("hot", heatOfRow(row));
    if (row.verdict) note(`change ${row.verdict}`, 1);
    if (matches.has(row)) note("match", 1);
  });
  const ticks = [...marks.values()].map(({ slot, kind, heat }) => {
    const tick = make("i", kind);
    tick.style.top = `${(100 * slot) / MAP_MARKS}%`;
    tick.style.opacity = `${0.25 + 0.75 * heat}`;
    return tick;
  });
  byId("map").replaceChildren(...ticks);
  byId("map").hidden = !ticks.length;
}
