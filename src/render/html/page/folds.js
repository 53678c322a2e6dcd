/** @file Which nodes a graph has: runs, folded inner loops, and folds of cold runs. */
import { FEW_RUNS, closesLoop, nodeOf } from "./blocks.js";
import { loopsAround } from "./code.js";

/** @typedef {import("./code.js").Block} FoldedBlock */
/** @typedef {import("./blocks.js").FlowNode} Fold */

/**
 * @typedef {object} Choice
 * @property {FoldedBlock | undefined} scope  the header of the loop to draw, or else all is drawn
 * @property {FoldedBlock} centre
 * @property {Set<FoldedBlock>} opened  blocks that may not be in a fold
 * @property {boolean} showsAll
 */

/** Layout time grows much faster than the graph, so a larger one is drawn around the cursor. */
const MOST_NODES = 320;
const MOST_EDGES = 560;
/** A node with less of the samples in the scope than this is cold. */
const COLD_SHARE = 0.01;

/**
 * The node that each block is in.
 * @param {Fold[]} nodes
 */
export function ownersOf(nodes) {
  return new Map(nodes.flatMap((node) => node.blocks.map((block) => [block, node])));
}

/**
 * @param {Fold[]} nodes
 * @param {boolean} withBackEdges
 * @returns {Record<"after" | "before" | "around", (node: Fold) => Fold[]>} a node's neighbours
 */
function linksOf(nodes, withBackEdges) {
  const owners = ownersOf(nodes);
  const [successors, predecessors] = [0, 1].map(
    () => new Map(nodes.map((node) => [node, /** @type {Set<Fold>} */ (new Set())])),
  );
  for (const [block, from] of owners)
    for (const successor of block.successors) {
      const to = owners.get(successor);
      if (!to || to === from || (!withBackEdges && closesLoop(block, successor))) continue;
      successors.get(from)?.add(to);
      predecessors.get(to)?.add(from);
    }
  const after = (/** @type {Fold} */ node) => [...(successors.get(node) ?? [])];
  const before = (/** @type {Fold} */ node) => [...(predecessors.get(node) ?? [])];
  return { after, before, around: (node) => [...after(node), ...before(node)] };
}

/**
 * All that can be reached, nearest first, each with the node that it was reached from.
 * @param {Fold} start
 * @param {(node: Fold) => Fold[]} next
 */
function spread(start, next) {
  const found = new Map([[start, start]]);
  for (const node of found.keys())
    for (const each of next(node)) if (!found.has(each)) found.set(each, node);
  return found;
}

/**
 * @param {Fold[]} runs
 * @param {Set<FoldedBlock>} openLoops  their headers
 */
function foldLoops(runs, openLoops) {
  /** @type {Map<FoldedBlock | Fold, Fold[]>} */
  const groups = new Map();
  for (const run of runs) {
    const closed = loopsAround(run.blocks[0]).filter((header) => !openLoops.has(header));
    const key = closed.at(-1) ?? run;
    if (!groups.get(key)?.push(run)) groups.set(key, [run]);
  }
  return [...groups].map(([key, members]) =>
    members.length === 1 || "blocks" in key
      ? members[0]
      : nodeOf("loop", [...new Set([key, ...members.flatMap((run) => run.blocks)])]),
  );
}

/**
 * Short blocks on a hot path get few samples. So that the path can be followed, each hot node keeps
 * a way in from another and a way on to another: the shortest, through samples if there is one.
 * @param {Fold[]} nodes
 * @param {Set<Fold>} cold  loses the nodes on those ways
 */
function keepHotPaths(nodes, cold) {
  const { after, before } = linksOf(nodes, true);
  for (const start of nodes.filter((node) => node.weight && !cold.has(node)))
    for (const next of [after, before]) {
      const found = spread(start, (node) =>
        node === start || cold.has(node) ? next(node).sort((a, b) => b.weight - a.weight) : [],
      );
      const end = [...found.keys()].find((node) => node !== start && !cold.has(node));
      for (let at = end; at && at !== start; at = found.get(at)) cold.delete(at);
    }
}

/**
 * Cold neighbours are joined only if as many of the other nodes lead to each. Otherwise a fold could
 * lie both before and after a node, and show a cycle that the code does not have.
 * @param {Fold[]} nodes
 * @param {Set<Fold>} cold
 */
function foldCold(nodes, cold) {
  const { after, around } = linksOf(nodes, false);
  const levels = new Map([...cold].map((node) => [node, 0]));
  for (const start of nodes.filter((node) => !cold.has(node)))
    for (const node of spread(start, after).keys())
      if (cold.has(node)) levels.set(node, (levels.get(node) ?? 0) + 1);

  const left = new Set(cold);
  return nodes.flatMap((node) => {
    if (!left.has(node)) return cold.has(node) ? [] : [node];
    const isLevel = (/** @type {Fold} */ other) => levels.get(other) === levels.get(node);
    /* What nothing else leads to, such as handlers, is one fold. */
    const group = levels.get(node)
      ? [...spread(node, (each) => around(each).filter(isLevel)).keys()]
      : nodes.filter(isLevel);
    for (const member of group) left.delete(member);
    return [
      nodeOf(
        "cold",
        group.flatMap((member) => member.blocks),
      ),
    ];
  });
}

/**
 * @param {Fold[]} nodes
 * @param {FoldedBlock} centre
 */
function nearestNodes(nodes, centre) {
  const { around } = linksOf(nodes, true);
  const near = spread(ownersOf(nodes).get(centre) ?? nodes[0], around).keys();
  const chosen = new Set();
  let edgeCount = 0;
  for (const node of nodes.length <= MOST_NODES ? new Set([...near, ...nodes]) : near) {
    edgeCount += around(node).filter((each) => chosen.has(each)).length;
    if (chosen.size === MOST_NODES || edgeCount > MOST_EDGES) break;
    chosen.add(node);
  }
  return nodes.filter((node) => chosen.has(node));
}

/**
 * @param {import("./blocks.js").Flow} flow
 * @param {Choice} choice
 * @returns {{nodes: Fold[], total: number}} those to draw, and how many there are
 */
export function chooseNodes(flow, { scope, centre, opened, showsAll }) {
  let nodes = flow.runs.filter(({ blocks }) => !scope || loopsAround(blocks[0]).includes(scope));
  if (!showsAll && nodes.length > FEW_RUNS) {
    const kept = new Set([centre, ...opened, scope ?? nodes[0].blocks[0]]);
    const openLoops = new Set([...kept].flatMap(loopsAround));
    nodes = foldLoops(nodes, openLoops);
    const least = COLD_SHARE * flow.weightIn(scope);
    const isCold = (/** @type {Fold} */ { blocks, weight }) =>
      (least ? weight < least : blocks[0].isSlow) &&
      !blocks.some((block) => kept.has(block) || openLoops.has(block));
    const cold = new Set(nodes.filter(isCold));
    keepHotPaths(nodes, cold);
    nodes = foldCold(nodes, cold);
  }
  return { nodes: nearestNodes(nodes, centre), total: nodes.length };
}
