/** @file The edges of a graph. */
import { labelledTarget } from "./code.js";
import { shape } from "./dom.js";

/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point & {width: number, height: number}} Box  around its point */

const HEAD_LENGTH = 7;

/**
 * @param {import("./code.js").Code} code
 * @param {import("./code.js").Block} from
 * @param {import("./code.js").Block} to
 */
export function edgeKind(code, from, to) {
  const last = from.items[from.items.length - 1];
  if (last.kind !== "b") return "always";
  return labelledTarget(code, last)?.block === to ? "taken" : "not-taken";
}

/**
 * On the top or bottom of the box, whichever faces `toward`, and a little way towards it.
 * @param {Box} box
 * @param {Point} toward
 */
function portOf({ x, y, width, height }, toward) {
  const offset = 0.4 * width * Math.tanh((toward.x - x) / width);
  return { x: x + offset, y: y + (toward.y > y ? height : -height) / 2 };
}

/**
 * A curve through the layout's points, upright at each.
 * @param {Box} from
 * @param {Box} to
 * @param {{points: Point[], kind: string}} edge
 */
export function edgeShape(from, to, { points, kind }) {
  const edge = shape("g", { class: `edge ${kind}` });
  if (from === to) {
    const [x, y] = [from.x + from.width / 2, from.y];
    edge.append(
      shape("path", { d: `M${x} ${y + 12}h8c18 0 18 -24 0 -24` }),
      shape("polygon", { points: `${x},${y - 12} ${x + 8},${y - 16} ${x + 8},${y - 8}` }),
    );
    return edge;
  }
  const inner = points.slice(1, -1);
  const tip = portOf(to, inner.at(-1) ?? from);
  const neck = { x: tip.x, y: tip.y + Math.sign(tip.y - to.y) * HEAD_LENGTH };
  const path = [portOf(from, inner[0] ?? to), ...inner, neck].map(({ x, y }, index, all) => {
    if (!index) return `M${x} ${y}`;
    const middle = (all[index - 1].y + y) / 2;
    return `C${all[index - 1].x} ${middle} ${x} ${middle} ${x} ${y}`;
  });
  edge.append(
    shape("path", { d: path.join("") }),
    shape("polygon", { points: `${tip.x},${tip.y} ${tip.x - 4},${neck.y} ${tip.x + 4},${neck.y}` }),
  );
  return edge;
}
