/** @file The elements of a row of code: in a listing, or side by side. */
import { heatCell, isCrashSite, isGuess, methodOf, textCells } from "./cells.js";
import { having, make } from "./dom.js";
import { counted, hex } from "./format.js";
import { placeElement } from "./names.js";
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
    cell.title = `A loop${block.summary && `: ${block.summary}`}`;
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
  const digits = [make("span", "high", address.slice(0, -5)), address.slice(-5)];
  return [
    method.inProfile > 0 && heatCell(subject, item),
    having(make("a", "address", ...digits), { href, title: hex(item.address), tabindex: -1 }),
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
export function listingRow(subject, { items: [item], note, startsPlace }, arrows) {
  if (item) {
    const className = isCrashSite(subject, item)
      ? "row crash"
      : isGuess(subject, item)
        ? "row guess"
        : "row";
    const place = startsPlace && placeElement(item.frames[0]);
    if (place && item.frames.length > 1) place.classList.add("inlined");
    return make("div", className, ...itemCells(subject, item, arrows), place ?? null);
  }
  return make(
    "div",
    "row",
    subject.entry.method.inProfile > 0 && make("span", "heat"),
    make("span", "address"),
    make("span", "bytes"),
    arrows,
    make("span", "label"),
    make("span", "note", note ?? ""),
  );
}

/**
 * @param {RowSubject} subject
 * @param {import("./code.js").Row} row
 * @param {number} side
 */
function halfOf(subject, { items, verdict, reason = "" }, side) {
  const item = items[side];
  const half = having(make("div", side ? "half new" : "half old"), { "data-side": side });
  if (!item) return having(half, { "data-empty": "" });
  half.append(...itemCells(subject, item, null).filter((cell) => cell instanceof Element));
  if (side && verdict === "unproven") half.append(make("span", "reason", reason));
  return half;
}

/**
 * @param {RowSubject} subject
 * @param {import("./code.js").Row} row
 * @param {boolean} isStacked  In one column, a row shows one side, and the heat of both.
 */
export function pairRow(subject, row, isStacked) {
  const { items, verdict = "", reason = "", folded } = row;
  if (folded) return make("div", "row fold", `⋯ ${counted(folded.length, "row")} without a change`);
  const className = `row pair ${verdict}`;
  const sign = having(make("span", "sign", ROW_SIGNS[verdict] ?? ""), { title: reason });
  if (!isStacked)
    return make("div", className, halfOf(subject, row, 0), sign, halfOf(subject, row, 1));

  const side = items[1] ? 1 : 0;
  if (verdict === "different") sign.textContent = side ? ROW_SIGNS.added : ROW_SIGNS.removed;
  const half = halfOf(subject, row, side);
  half.querySelector(".heat")?.remove();
  const heats = items.map(
    (item, index) =>
      !!subject.entry.sides[index]?.inProfile &&
      (item ? heatCell(subject, item) : make("span", "heat")),
  );
  return make("div", className, ...heats, sign, half);
}

/**
 * A row as one line of text. The browser would put each of its cells on a line of its own.
 * @param {Element} row
 * @returns {string}
 */
export function rowAsText(row) {
  const cells = [...row.children].map((cell) => {
    const text = cell.textContent ?? "";
    if (cell.matches(".half")) return rowAsText(cell).padEnd(64);
    if (cell.matches(".heat")) return text.padStart(7);
    if (cell.matches(".label, .line-number")) return text.padEnd(5);
    if (cell.matches(".text")) return text.padEnd(40);
    if (cell.matches(".sign")) return text.padEnd(1);
    return text && cell.matches(".comment, .note, .place, .reason") ? `; ${text}` : text;
  });
  return (cells.filter(Boolean).join(" ") || (row.textContent ?? "")).trimEnd();
}
