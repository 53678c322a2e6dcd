/** @file The elements of a row of code: in a listing, or side by side. */
import { heatCell, isCrashSite, methodOf, textCells } from "./cells.js";
import { having, make } from "./dom.js";
import { counted, hex } from "./format.js";
import { linkTo } from "./route.js";

/** @typedef {import("./cells.js").Subject} RowSubject */

/** @type {Record<string, string>} */
const ROW_SIGNS = { different: "≠", added: "+", removed: "−", unproven: "?" };

/**
 * From the start of the main code, so that it is the same in every run.
 * @param {bigint} offset
 */
function offsetText(offset) {
  return (offset < 0 ? "-" : "") + (offset < 0 ? -offset : offset).toString(16).padStart(4, "0");
}

/** @param {import("./code.js").Item} item */
function labelCell({ label, block }) {
  const cell = make("span", "label", label ? `L${label}:` : "");
  if (label && block?.isHeader) {
    cell.classList.add("loop");
    cell.title = `A loop of depth ${block.depth}`;
  }
  return cell;
}

/**
 * @param {RowSubject} subject
 * @param {import("./code.js").Item} item
 * @param {Element | null} arrows
 */
function itemCells(subject, item, arrows) {
  const { entry } = subject;
  const method = methodOf(subject, item);
  const address = entry.verdict ? offsetText(item.address - method.address) : hex(item.address);
  const href = linkTo({ entry, at: item.address, side: item.side });
  return [
    method.inProfile > 0 && heatCell(subject, item),
    having(make("a", "address", address), { href, title: hex(item.address), tabindex: -1 }),
    item.bytes && having(make("span", "bytes", item.bytes), { title: item.bytes }),
    arrows,
    labelCell(item),
    ...textCells(subject, item, false),
  ];
}

/**
 * @param {RowSubject} subject
 * @param {import("./code.js").Row} row
 * @param {Element} arrows
 */
export function listingRow(subject, { items: [item], note, isSource }, arrows) {
  if (item) {
    const className = isCrashSite(subject, item) ? "row crash" : "row";
    return make("div", className, ...itemCells(subject, item, arrows));
  }
  return make(
    "div",
    "row",
    subject.entry.method.inProfile > 0 && make("span", "heat"),
    make("span", "address"),
    make("span", "bytes"),
    arrows,
    make("span", "label"),
    make("span", isSource ? "note source" : "note", note ?? ""),
  );
}

/**
 * @param {RowSubject} subject
 * @param {import("./code.js").Row} row
 */
export function pairRow(subject, { items, verdict = "", reason = "", folded }) {
  if (folded) return make("div", "row fold", `⋯ ${counted(folded.length, "row")} without a change`);
  const [older, newer] = items.map((item, side) => {
    const half = make("div", side ? "half new" : "half old");
    if (!item) return having(half, { "data-empty": "" });
    half.append(...itemCells(subject, item, null).filter((cell) => cell instanceof Element));
    if (side && verdict === "unproven") half.append(make("span", "reason", reason));
    return having(half, { title: half.lastElementChild?.textContent ?? "" });
  });
  const sign = having(make("span", "sign", ROW_SIGNS[verdict] ?? ""), { title: reason });
  return make("div", `row pair ${verdict}`, older, sign, newer);
}
