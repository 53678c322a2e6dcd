/** @file Placing a graph's nodes and edges. dagre lays them out. */
import { closesLoop } from "./blocks.js";
import { blockName } from "./code.js";
import { make, shape } from "./dom.js";
import { edgeKind, edgeShape } from "./edges.js";
import { ownersOf } from "./folds.js";
import { mostOf } from "./records.js";

/** @typedef {import("./blocks.js").FlowNode} PlacedNode */
/** @typedef {{from: PlacedNode, to: PlacedNode, kind: string}} Edge */

const NEAR_SPACING = { nodesep: 28, edgesep: 12, ranksep: 40, marginy: 20 };
const FAR_SPACING = { nodesep: 14, edgesep: 9, ranksep: 20, marginy: 10 };
const SIDE_MARGIN = 28;
const MOST_NAMED_EXITS = 2;

/** @returns {typeof import("@dagrejs/dagre") | undefined} */
export function layoutLibrary() {
  return Reflect.get(window, "dagre");
}

/**
 * @param {import("./code.js").Code} code
 * @param {PlacedNode[]} nodes
 * @returns {Edge[]} at most one for two nodes and a direction
 */
function edgesBetween(code, nodes) {
  const owners = ownersOf(nodes);
  return nodes.flatMap((from) => {
    /** @type {Map<PlacedNode, string>} */
    const kinds = new Map();
    for (const block of from.blocks)
      for (const successor of block.successors) {
        const to = owners.get(successor);
        const isBack = closesLoop(block, successor);
        if (!to || (to === from && !(isBack && from.kind === "run"))) continue;
        const kind = from.kind === "run" ? edgeKind(code, block, successor) : "always";
        if (isBack || !kinds.has(to)) kinds.set(to, isBack ? "back" : kind);
      }
    return [...kinds].map(([to, kind]) => ({ from, to, kind }));
  });
}

/**
 * Notes on each element where it leads to that is not drawn, side exits apart.
 * @param {Map<PlacedNode, HTMLElement>} elements
 * @param {import("./blocks.js").Flow} flow
 */
function noteWaysOut(elements, flow) {
  const owners = ownersOf([...elements.keys()]);
  for (const [{ blocks }, element] of elements) {
    const targets = new Set(blocks.flatMap((block) => block.successors));
    const names = [...targets].filter((to) => flow.runOf.has(to) && !owners.has(to)).map(blockName);
    const text = names.length > MOST_NAMED_EXITS ? `${names.length} places` : names.join(", ");
    if (text) element.append(make("footer", "", `leaves to ${text}`));
  }
}

/**
 * Moves all to the right of the margin, and returns the width. dagre's own leaves out the edges.
 * @param {import("@dagrejs/dagre").graphlib.Graph} graph
 */
function addMargins(graph) {
  /** @type {{x: number, width?: number}[]} */
  const points = [
    ...graph.nodes().map((id) => graph.node(id)),
    ...graph.edges().flatMap((key) => graph.edge(key).points),
  ];
  const shift = SIDE_MARGIN + mostOf(points, ({ x, width = 0 }) => width / 2 - x);
  for (const point of points) point.x += shift;
  return SIDE_MARGIN + mostOf(points, ({ x, width = 0 }) => x + width / 2);
}

/**
 * Fills the canvas, and returns its size.
 * @param {HTMLElement} canvas
 * @param {Map<PlacedNode, HTMLElement>} elements
 * @param {{code: import("./code.js").Code, flow: import("./blocks.js").Flow, isFar: boolean}} what
 * @returns {{width: number, height: number}}
 */
export function drawNodes(canvas, elements, { code, flow, isFar }) {
  const dagre = /** @type {typeof import("@dagrejs/dagre")} */ (layoutLibrary());
  noteWaysOut(elements, flow);
  canvas.replaceChildren(...elements.values());
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ ...(isFar ? FAR_SPACING : NEAR_SPACING), acyclicer: "greedy" });
  const idOf = (/** @type {PlacedNode} */ node) => `b${node.blocks[0].index}`;
  for (const [node, { offsetWidth, offsetHeight }] of elements)
    graph.setNode(idOf(node), { width: offsetWidth, height: offsetHeight });

  /* An edge that closes a loop is laid out backwards, which puts the header on top. Heavy edges
   * are kept short and straight, so the hot path is one column. */
  const edges = edgesBetween(code, [...elements.keys()]).map(({ from, to, kind }, index) => {
    const isCold = from.kind === "cold" || to.kind === "cold";
    const label = { weight: isCold || kind === "back" ? 1 : from.weight && to.weight ? 8 : 3 };
    const [above, below] = kind === "back" ? [to, from] : [from, to];
    graph.setEdge(idOf(above), idOf(below), label, `${index}`);
    return { from, to, kind, isCold, key: { v: idOf(above), w: idOf(below), name: `${index}` } };
  });
  dagre.layout(graph);
  const size = { width: addMargins(graph), height: graph.graph().height };

  for (const [node, { style }] of elements) {
    const { x, y, width, height } = graph.node(idOf(node));
    style.left = `${x - width / 2}px`;
    style.top = `${y - height / 2}px`;
  }
  const lines = shape("svg", size);
  for (const { from, to, kind, isCold, key } of edges) {
    const { points } = graph.edge(key);
    const line = edgeShape(graph.node(idOf(from)), graph.node(idOf(to)), {
      points: kind === "back" ? points.reverse() : points,
      kind,
    });
    lines.appendChild(line).classList.toggle("cold", isCold);
  }
  canvas.prepend(lines);
  return size;
}
