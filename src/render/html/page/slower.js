/** @file Which methods of a diff took longer, and which less time. */
import { grouped } from "./format.js";
import { ranking, section } from "./ranks.js";
import { mostOf, sumOf } from "./records.js";
import { linkTo } from "./route.js";

/** @typedef {import("./records.js").Entry} TimedEntry */

/** A change counts if it is so many standard deviations of the sampling noise, and this much of all. */
const LEAST_DEVIATIONS = 3;
const LEAST_CHANGE_SHARE = 0.005;

/**
 * @param {number} weight
 * @param {string} unit
 */
function amountText(weight, unit) {
  return unit === "ns" ? `${grouped(Math.round(weight / 1e6))} ms` : `${grouped(weight)} ${unit}`;
}

/** @param {TimedEntry[]} compilations  of one method */
function changeOf(compilations) {
  const sideOf = (/** @type {number} */ side) =>
    compilations.flatMap(({ sides }) => sides[side] ?? []);
  const [before, after] = [0, 1].map((side) => sumOf(sideOf(side), (method) => method.weight));
  /* A count of samples has itself as its variance. */
  const variance = sumOf(
    [...sideOf(0), ...sideOf(1)],
    ({ weight, samples }) => samples && weight ** 2 / samples,
  );
  const heat = (/** @type {TimedEntry} */ { sides }) => sides[Number(after > before)]?.weight ?? 0;
  const entry = compilations.reduce((best, each) => (heat(each) > heat(best) ? each : best));
  return { entry, before, after, noise: Math.sqrt(variance) };
}

/**
 * There are none unless both sides have samples, of one unit.
 * @param {TimedEntry[]} entries
 */
export function timeChangeSections(entries) {
  const profiled = [0, 1].flatMap(
    (side) => entries.find(({ sides }) => sides[side]?.unit)?.sides[side] ?? [],
  );
  if (profiled.length < 2 || profiled[0].unit !== profiled[1].unit) return [];
  const [{ unit }] = profiled;
  const least = LEAST_CHANGE_SHARE * mostOf(profiled, (method) => method.profileWeight);
  /** @type {Map<string, TimedEntry[]>} */
  const byName = new Map();
  for (const entry of entries)
    if (!byName.get(entry.method.name)?.push(entry)) byName.set(entry.method.name, [entry]);
  const changes = [...byName.values()]
    .map(changeOf)
    .filter(
      ({ before, after, noise }) =>
        Math.abs(after - before) > Math.max(least, LEAST_DEVIATIONS * noise),
    );
  const ranks = (/** @type {number} */ sign) =>
    ranking(
      changes,
      ({ before, after }) => sign * (after - before),
      ({ entry, before, after }, amount) => ({
        figure: (sign > 0 ? "+" : "−") + amountText(amount, unit),
        name: entry.method.name,
        detail: `${amountText(before, unit)} → ${amountText(after, unit)} · ${entry.verdict}`,
        className: sign > 0 ? "removed" : "added",
        href: linkTo({ entry }),
      }),
    );
  return [
    ...section("Slower, with what is inlined", ranks(1), "wide slower"),
    ...section("Faster, with what is inlined", ranks(-1), "wide faster"),
  ];
}
