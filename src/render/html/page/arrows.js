/** @file The branches of a listing as arrows in its margin. */
import { labelledTarget, loopsAround } from "./code.js";
import { shape } from "./dom.js";

/** @typedef {{from: number, to: number, low: number, high: number, lane: number}} Arrow  in rows */

const MOST_LANES = 8;
const LANE_WIDTH = 7;
/** A branch over more rows than this is no use as a line, unless it closes a loop. */
const LONGEST_SKIP = 120;

/**
 * Whether a branch takes a loop round: to its header or, where the compiler has put the end of the
 * loop first, back to that.
 * @param {import("./code.js").Block} from
 * @param {import("./code.js").Block} to
 */
function goesRound(from, to) {
  const [inner] = loopsAround(to);
  const passesHeader = inner?.index > to.index && inner.index <= from.index && !from.isSlow;
  return (to.isHeader || passesHeader) && loopsAround(from).includes(inner);
}

/**
 * @param {import("./code.js").Code} code
 * @returns {(Arrow & {isLoop: boolean})[]} shortest first
 */
function findBranches(code) {
  const rowOf = new Map(code.rows.map((row, index) => [row.items[0], index]));
  return code.rows
    .flatMap(({ items: [item] }, from) => {
      const target = item && "bj".includes(item.kind) ? labelledTarget(code, item) : undefined;
      const to = target && rowOf.get(target);
      if (to === undefined) return [];
      const isLoop = !!item?.block && !!target?.block && goesRound(item.block, target.block);
      return [{ from, to, low: Math.min(from, to), high: Math.max(from, to), lane: 0, isLoop }];
    })
    .filter(({ low, high, isLoop }) => isLoop || high - low <= LONGEST_SKIP)
    .sort((one, other) => one.high - one.low - (other.high - other.low));
}

export class Arrows {
  laneCount = 0;
  /** @type {(Arrow & {isLoop: boolean})[][]} those that pass each row */
  byRow = [];

  /** @param {import("./code.js").Code} code */
  constructor(code) {
    const taken = new Uint8Array(code.rows.length);
    for (const arrow of findBranches(code)) {
      /* The last lane is kept for loops. */
      const limit = arrow.isLoop ? MOST_LANES : MOST_LANES - 1;
      const all = (1 << limit) - 1;
      let busy = 0;
      for (let row = arrow.low; row <= arrow.high && (busy & all) !== all; row++)
        busy |= taken[row];
      while (busy & (1 << arrow.lane)) arrow.lane++;
      if (arrow.lane >= limit) continue;
      this.laneCount = Math.max(this.laneCount, arrow.lane + 1);
      for (let row = arrow.low; row <= arrow.high; row++) {
        taken[row] |= 1 << arrow.lane;
        (this.byRow[row] ??= []).push(arrow);
      }
    }
  }

  /**
   * One row's slice of the margin.
   * @param {number} row
   * @param {number} height
   */
  cell(row, height) {
    const width = this.laneCount ? this.laneCount * LANE_WIDTH + 10 : 0;
    const cell = shape("svg", { class: "arrows", width, height });
    const middle = height / 2 + 0.5;
    for (const { from, to, low, high, lane, isLoop } of this.byRow[row] ?? []) {
      const x = width - 10.5 - lane * LANE_WIDTH;
      const edge = row === low ? height : 0;
      let path =
        row === low || row === high
          ? `M${x} ${edge}V${middle + (edge ? 3 : -3)}Q${x} ${middle} ${x + 3} ${middle}H${width - 2}`
          : `M${x} 0V${height}`;
      if (row === to) path += "m-4 -3l4 3l-4 3";
      cell.append(
        shape("path", { d: path, class: isLoop ? "loop" : "", "data-from": from, "data-to": to }),
      );
    }
    return cell;
  }
}
