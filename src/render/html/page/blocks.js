/** @file Which blocks of a method its graph shows. */

/** @typedef {import("./code.js").Block} ChosenBlock */

/** Layout time grows much faster than the graph, so a larger one is drawn around the cursor. */
const MOST_BLOCKS = 120;
const MOST_EDGES = 240;

/** @param {ChosenBlock} block  The kind of its last instruction but for padding; "" if it has none. */
function endingOf(block) {
  return block.items.filter((item) => !"dzp".includes(item.kind)).pop()?.kind ?? "";
}

/**
 * Deoptimizations and throws, which would crowd out the rest: blocks that end in a call or a trap,
 * and from which no return, loop or sample can be reached.
 * @param {ChosenBlock[]} blocks
 * @param {ChosenBlock[][]} predecessors
 */
function findSideExits(blocks, predecessors) {
  const live = new Set(
    blocks.filter(
      (block) => block.depth || block.items.some((item) => item.kind === "r" || item.samples),
    ),
  );
  for (const block of live) for (const before of predecessors[block.index]) live.add(before);
  return new Set(
    blocks.filter((block) => live.size && !live.has(block) && ["c", "t"].includes(endingOf(block))),
  );
}

/**
 * The blocks of code nearest to `centre`, along edges either way.
 * @param {ChosenBlock[]} blocks
 * @param {ChosenBlock} centre
 * @param {boolean} withExits
 */
export function chooseBlocks(blocks, centre, withExits) {
  /** @type {ChosenBlock[][]} */
  const predecessors = blocks.map(() => []);
  for (const block of blocks) for (const to of block.successors) predecessors[to].push(block);
  const exits = findSideExits(blocks, predecessors);
  exits.delete(centre);
  const isWanted = (/** @type {ChosenBlock} */ block) => withExits || !exits.has(block);
  const isCode = (/** @type {ChosenBlock} */ block) =>
    endingOf(block) || predecessors[block.index].some(isWanted);
  const all = new Set(
    blocks.filter(
      (block) => block === centre || (block.items.length && isWanted(block) && isCode(block)),
    ),
  );
  const neighboursOf = (/** @type {ChosenBlock} */ block) =>
    [...block.successors.map((index) => blocks[index]), ...predecessors[block.index]].filter(
      (each) => all.has(each),
    );

  const near = new Set([centre]);
  for (const block of near) for (const neighbour of neighboursOf(block)) near.add(neighbour);
  const chosen = new Set();
  let edgeCount = 0;
  for (const block of all.size <= MOST_BLOCKS ? new Set([...near, ...all]) : near) {
    edgeCount += neighboursOf(block).filter((each) => chosen.has(each)).length;
    if (chosen.size === MOST_BLOCKS || edgeCount > MOST_EDGES) break;
    chosen.add(block);
  }
  return {
    chosen: blocks.filter((block) => chosen.has(block)),
    total: all.size,
    exitCount: exits.size,
  };
}
