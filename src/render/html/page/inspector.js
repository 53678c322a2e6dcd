/** @file The bar below the code, which has all that is known of the cursor's row, uncut. */
import { isGuess, textCells } from "./cells.js";
import { blockName, loopsAround } from "./code.js";
import { byId, having, make } from "./dom.js";
import { hex } from "./format.js";
import { describeFrame, fileName, lineSuffix, shortName } from "./names.js";

/**
 * @param {import("./cells.js").Subject} subject
 * @param {import("./code.js").Item} item
 */
function itemLine(subject, item) {
  const side = subject.entry.verdict && make("b", "", item.side ? "new" : "old");
  const [header] = loopsAround(item.block);
  const loop = header && `in loop ${blockName(header)}${header.summary && `: ${header.summary}`}`;
  return make(
    "div",
    `inspected ${item.side ? "added" : "removed"}`,
    side,
    make("span", "where", hex(item.address)),
    ...textCells(subject, item, !byId("flow").hidden),
    isGuess(subject, item) && make("span", "where", "uncertain: where it starts is a guess"),
    !!loop && having(make("span", "loop", loop), { title: loop }),
  );
}

/**
 * @param {import("./code.js").Frame[]} frames
 * @param {(frame: import("./code.js").Frame) => void} choose
 */
function chainLine(frames, choose) {
  const buttons = frames.map((frame) => {
    const where = make("span", "where", fileName(frame.file) + lineSuffix(frame));
    const button = make("button", "", shortName(frame.name), " ", where);
    button.addEventListener("click", () => choose(frame));
    return having(button, { title: describeFrame(frame), tabindex: -1 });
  });
  return make("div", "chain", ...buttons);
}

/**
 * @param {import("./cells.js").Subject} subject
 * @param {import("./listing.js").Listing} listing
 * @param {(frame: import("./code.js").Frame) => void} choose  for a click on a frame
 */
export function inspect(subject, { row, item }, choose) {
  const items = row?.items.filter((each) => each !== undefined) ?? [];
  byId("inspector").replaceChildren(
    ...items.map((each) => itemLine(subject, each)),
    item?.frames.length ? chainLine(item.frames, choose) : "",
    row?.verdict === "unproven" ? make("div", "where", `unproven: ${row.reason}`) : "",
  );
}
