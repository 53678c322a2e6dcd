/** @file Which functions of a diff took longer, and which less time. */
import { grouped } from "./format.js";
import { ranking, section } from "./ranks.js";
import { numberOf, recordsOf, textOf } from "./records.js";
import { linkTo } from "./route.js";

/** @typedef {import("./records.js").Entry} TimedEntry */

/**
 * @param {number} weight
 * @param {string} unit
 */
function amountText(weight, unit) {
  return unit === "ns" ? `${grouped(Math.round(weight / 1e6))} ms` : `${grouped(weight)} ${unit}`;
}

/**
 * The hottest compilation of the method that holds a function's hot code, on one side.
 * @param {TimedEntry[]} entries
 * @param {Element} record
 * @param {number} side
 */
function entryWithHotCode(entries, record, side) {
  const name = textOf(record, "method");
  return entries
    .filter(({ sides }) => name && sides[side]?.name === name)
    .sort((one, other) => (other.sides[side]?.weight ?? 0) - (one.sides[side]?.weight ?? 0))
    .at(0);
}

/**
 * There are none unless both sides have samples, of one event.
 * @param {TimedEntry[]} entries
 */
export function timeChangeSections(entries) {
  const ranks = (/** @type {string} */ kind, /** @type {number} */ longerSide) =>
    ranking(
      recordsOf(kind),
      (record) => Math.abs(numberOf(record, "new-weight") - numberOf(record, "old-weight")),
      (record, amount) => {
        const [name, unit] = [textOf(record, "name"), textOf(record, "unit")];
        const times = ["old-weight", "new-weight"].map((key) =>
          amountText(numberOf(record, key), unit),
        );
        const changes = recordsOf("code-change")
          .filter((change) => textOf(change, "name") === name)
          .map((change) => textOf(change, "text"));
        const entry = entryWithHotCode(entries, record, longerSide);
        return {
          figure: (longerSide ? "+" : "−") + amountText(amount, unit),
          name,
          detail: [times.join(" → "), ...changes].join(" · "),
          className: longerSide ? "removed" : "added",
          href: entry && linkTo({ entry }),
        };
      },
    );
  return [
    ...section("Slower", ranks("slower-function", 1), "wide slower"),
    ...section("Faster", ranks("faster-function", 0), "wide faster"),
  ];
}
