/**
 * @file A method's blocks as runs. A run is a chain of blocks with no fork or join inside, once the
 * side exits are left out.
 */
import { loopsAround } from "./code.js";
import { sumOf } from "./records.js";

/** @typedef {import("./code.js").Block} FlowBlock */

/**
 * A node of the graph: one run, or a fold of several.
 * @typedef {object} FlowNode
 * @property {"run" | "loop" | "cold"} kind
 * @property {FlowBlock[]} blocks  The first of a loop is its header.
 * @property {number} weight
 */

/** With no more runs than this, all are drawn. */
export const FEW_RUNS = 10;
/** The hot loop is the innermost that has this much of the method's samples. */
const HOT_LOOP_SHARE = 0.6;

/** @param {FlowBlock} block  The kind of its last instruction but for padding; "" if it has none. */
function endingOf(block) {
  return block.items.filter((item) => !"dzp".includes(item.kind)).pop()?.kind ?? "";
}

/**
 * @param {FlowNode["kind"]} kind
 * @param {FlowBlock[]} blocks
 * @returns {FlowNode}
 */
export function nodeOf(kind, blocks) {
  return { kind, blocks, weight: sumOf(blocks, (block) => block.weight) };
}

/**
 * Whether the edge leads to the header of a loop from inside that loop.
 * @param {FlowBlock} from
 * @param {FlowBlock} to
 */
export function closesLoop(from, to) {
  return to.isHeader && loopsAround(from).includes(to);
}

export class Flow {
  /** @type {FlowBlock[][]} by block */
  predecessors;
  /** @type {FlowNode[]} */
  runs = [];
  /** @type {Map<FlowBlock, FlowNode>} */
  runOf = new Map();
  /** @type {Map<FlowBlock | undefined, number>} by header, with inner loops; and the method's */
  loopWeights = new Map();

  /**
   * @param {FlowBlock[]} blocks
   * @param {FlowBlock} centre  is there even if it is a side exit
   * @param {boolean} withExits
   */
  constructor(blocks, centre, withExits) {
    this.predecessors = blocks.map(() => []);
    for (const block of blocks) {
      for (const to of block.successors) this.predecessors[to.index].push(block);
      for (const scope of [...loopsAround(block), undefined])
        this.loopWeights.set(scope, this.weightIn(scope) + block.weight);
    }
    const exits = this.findSideExits(blocks);
    exits.delete(centre);
    this.exitCount = exits.size;
    const isWanted = (/** @type {FlowBlock} */ block) => withExits || !exits.has(block);
    const isCode = (/** @type {FlowBlock} */ block) =>
      endingOf(block) || this.predecessors[block.index].some(isWanted);
    this.joinRuns(
      new Set(
        blocks.filter(
          (block) => block === centre || (block.items.length && isWanted(block) && isCode(block)),
        ),
      ),
    );
  }

  /** @param {FlowBlock | undefined} scope */
  weightIn(scope) {
    return this.loopWeights.get(scope) ?? 0;
  }

  /**
   * Deoptimizations and throws, which would crowd out the rest: blocks that end in a call or a
   * trap, and from which no return, loop or sample can be reached.
   * @param {FlowBlock[]} blocks
   */
  findSideExits(blocks) {
    const live = new Set(
      blocks.filter(
        (block) => block.isHeader || block.outer || block.weight || endingOf(block) === "r",
      ),
    );
    for (const block of live) for (const before of this.predecessors[block.index]) live.add(before);
    return new Set(
      blocks.filter((block) => live.size && !live.has(block) && /[ct]/.test(endingOf(block))),
    );
  }

  /** @param {Set<FlowBlock>} wanted  in the order of their addresses */
  joinRuns(wanted) {
    const among = (/** @type {FlowBlock[]} */ blocks) => blocks.filter((each) => wanted.has(each));
    for (const block of wanted) {
      const [before, ...others] = among(this.predecessors[block.index]);
      const goesOn =
        before?.index === block.index - 1 &&
        !others.length &&
        among(before.successors).length === 1 &&
        loopsAround(before)[0] === loopsAround(block)[0];
      if (!goesOn) this.runs.push(nodeOf("run", []));
      const run = this.runs[this.runs.length - 1];
      run.blocks.push(block);
      run.weight += block.weight;
      this.runOf.set(block, run);
    }
  }

  /**
   * The loop that a graph opens on; undefined for the whole method.
   * @param {FlowBlock} centre
   */
  scopeAround(centre) {
    if (this.runs.length <= FEW_RUNS) return undefined;
    const loops = loopsAround(centre).filter((header) => this.weightIn(header));
    const isHot = (/** @type {FlowBlock} */ header) =>
      this.weightIn(header) >= HOT_LOOP_SHARE * this.weightIn(undefined);
    return loops.find(isHot) ?? loops.at(-1);
  }
}
