/** @file The elements of a graph's nodes: with their code, or from afar as heat and a label. */
import { heatCell, isCrashSite, textCells } from "./cells.js";
import { blockName, hottestOf } from "./code.js";
import { having, make } from "./dom.js";
import { counted, hex, percent } from "./format.js";
import { placeElement } from "./names.js";
import { linkTo } from "./route.js";

/** @typedef {import("./blocks.js").FlowNode} DrawnNode */

const MOST_ROWS_IN_NODE = 24;
/** From afar, a node names its source line if it has this much of the hottest one's samples. */
const WARM_SHARE = 0.1;

/** @param {DrawnNode} node */
export function itemsOfNode({ blocks }) {
  return blocks.flatMap((block) => block.items).filter((item) => item.repeats);
}

/**
 * A long run keeps its start, its end and its hottest items.
 * @param {import("./cells.js").Subject} subject
 * @param {DrawnNode} node
 * @param {boolean} isWhole
 */
function nodeRows(subject, node, isWhole) {
  const items = itemsOfNode(node);
  const hottest = items.filter((item) => item.samples).sort((a, b) => b.weight - a.weight);
  const third = MOST_ROWS_IN_NODE / 3;
  const kept = new Set([
    ...items.slice(0, third),
    ...items.slice(-third),
    ...hottest.slice(0, third),
  ]);
  const isShort = isWhole || items.length <= MOST_ROWS_IN_NODE;
  const isShown = items.map((item) => isShort || kept.has(item) || isCrashSite(subject, item));
  return items.flatMap((item, index) => {
    if (!isShown[index])
      return isShown[index - 1]
        ? [make("div", "row gap", `⋯ ${isShown.indexOf(true, index) - index} more`)]
        : [];
    const heat = subject.code.hottest ? heatCell(subject, item) : null;
    const className = isCrashSite(subject, item) ? "row crash" : "row";
    const row = make("div", className, heat, ...textCells(subject, item, true));
    return [having(row, { "data-address": hex(item.address) })];
  });
}

/** @param {DrawnNode} node */
function nodeTitle({ kind, blocks }) {
  if (kind === "cold") return counted(blocks.length, "cold block");
  return `${blocks[0].isHeader ? "loop " : ""}${blockName(blocks[0])}`;
}

/**
 * @param {import("./cells.js").Subject} subject
 * @param {DrawnNode} node
 * @param {{isFar: boolean, isWhole: boolean, mostWeight: number}} manner
 */
export function nodeElement(subject, node, { isFar, isWhole, mostWeight }) {
  const { entry } = subject;
  const { kind, blocks, weight } = node;
  const items = itemsOfNode(node);
  const { address } = blocks[0].items[0];
  const [frame] = hottestOf([blocks[0].items[0], ...items]).frames;
  const isWarm = weight >= WARM_SHARE * mostWeight;
  const hasCode = kind === "run" && !isFar;
  const title = make(
    "header",
    "",
    make("b", "", nodeTitle(node)),
    hasCode &&
      having(make("a", "address", hex(address)), {
        href: linkTo({ entry, at: address }),
        title: "Show in the listing",
      }),
    hasCode && !!frame && placeElement(frame),
    weight > 0 && make("span", "share", percent(weight, entry.method.profileWeight)),
  );
  const element = make("div", `block ${kind === "run" ? "" : `folded ${kind}`}`, title);
  const size = counted(items.length, "instruction");
  const summary = blocks[0].summary || size;
  if (hasCode) element.append(...nodeRows(subject, node, isWhole));
  else if (!isFar) element.append(make("p", "", kind === "loop" ? summary : size));
  else if (kind !== "cold" && frame && isWarm) element.append(placeElement(frame));
  if (!hasCode) element.title = kind === "cold" ? size : summary;
  element.classList.toggle("heads-loop", kind !== "cold" && blocks[0].isHeader);
  element.classList.toggle(
    "crashed",
    items.some((item) => isCrashSite(subject, item)),
  );
  element.classList.toggle("warm", weight > 0 && isWarm);
  if (weight) element.style.setProperty("--glow", ((weight / mostWeight) ** 0.6).toFixed(3));
  return element;
}
