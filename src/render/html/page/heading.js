/** @file What stands above the code of a method or pair. */
import { byId, make } from "./dom.js";
import { counted, grouped, hex, percent } from "./format.js";
import { nameElement } from "./names.js";
import { crashNote, numberOf } from "./records.js";

/**
 * @param {import("./records.js").Method | null} method
 * @param {string} side  "" outside a diff
 * @param {string} shownName
 */
function factsOf(method, side, shownName) {
  const line = make("div", "facts", side && make("b", "", side));
  const facts = method
    ? [
        method.name !== shownName && method.name,
        method.tier,
        method.arch,
        method.size > 0 && hex(method.address),
        method.size > 0 && counted(method.size, "byte"),
        method.comparedSize > method.size &&
          `${grouped(method.comparedSize)} with other code and constants`,
        method.samples > 0 &&
          `${counted(method.samples, "sample")}, ${percent(method.weight, method.profileWeight)}`,
      ]
    : ["not there"];
  for (const fact of facts) if (fact) line.append(make("span", "", fact));
  return line;
}

/** @param {import("./records.js").Entry} entry */
export function showHeading(entry) {
  const { method, sides, verdict } = entry;
  document.title = `${method.name} – jitdis`;
  byId("name").title = method.name;
  byId("name").replaceChildren(
    verdict ? make("span", `verdict ${verdict}`, verdict) : "",
    nameElement(method.name, true),
  );
  byId("facts").replaceChildren(
    ...sides.map((side, index) => factsOf(side, verdict && (index ? "new" : "old"), method.name)),
  );
  if (crashNote(entry)) byId("facts").lastElementChild?.append(make("span", "", crashNote(entry)));
}

/**
 * @param {import("./records.js").Report} report
 * @param {import("./records.js").Entry} entry
 */
export function whyNoCode({ tally }, { verdict }) {
  if (!tally) return "Only its samples are known: its code is not in the report.";
  if (numberOf(tally, "summary"))
    return "This report was made with --summary, which leaves out the code.";
  return verdict === "same"
    ? "Both sides have the same code, so it is left out."
    : "Only addresses differ, and the input does not say of what. With --unproven, the report shows where.";
}

/** @param {import("./code.js").Crash} crash */
export function describeCrash({ signal = "Crash", pc, text, fault_address, registers }) {
  const values = Object.entries(registers).map(([name, value]) => `${name} = ${value}`);
  return [
    `${signal} at ${pc}: ${text}`,
    fault_address && `fault address ${fault_address}`,
    ...values,
  ]
    .filter(Boolean)
    .join(" · ");
}
