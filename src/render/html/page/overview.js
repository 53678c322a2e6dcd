/** @file The first screen: where the time went, what changed, or else what the report holds. */
import { counted, grouped, percent, signed } from "./format.js";
import { profileSections } from "./profile.js";
import { aboutEntry, ranking, section, stackedBar } from "./ranks.js";
import { VERDICTS, growthOf, numberOf, recordsOf, shareOf, sumOf, textOf } from "./records.js";
import { timeChangeSections } from "./slower.js";

/** @typedef {import("./records.js").Entry} RankedEntry */

/** @param {RankedEntry[]} entries */
function tierRows(entries) {
  /** @type {Map<string, {count: number, size: number}>} */
  const tiers = new Map();
  for (const { method } of entries) {
    const { count, size } = tiers.get(method.tier) ?? { count: 0, size: 0 };
    tiers.set(method.tier, { count: count + 1, size: size + method.size });
  }
  return ranking(
    [...tiers],
    ([, { size }]) => size,
    ([tier, { count, size }]) => ({
      figure: grouped(size),
      name: tier || "(no tier)",
      detail: counted(count, "method"),
    }),
  );
}

/**
 * @param {RankedEntry[]} entries
 * @param {Element} tally
 */
function diffSections(entries, tally) {
  const top = numberOf(tally, "top");
  const slices = VERDICTS.filter((verdict) => numberOf(tally, verdict)).map((name) => {
    const amount = numberOf(tally, name);
    return { name, className: name, amount, figure: grouped(amount) };
  });
  const changed = entries.filter((entry) => entry.verdict === "different");
  const byGrowth = (/** @type {number} */ sign) =>
    ranking(
      changed,
      (entry) => sign * growthOf(entry),
      (entry) => ({ ...aboutEntry(entry), figure: signed(growthOf(entry)) }),
      top,
    );
  const hottest = ranking(
    entries,
    (entry) => Math.max(...entry.sides.map(shareOf)),
    (entry, share) => {
      const shift = entry.sides.map((side) => percent(shareOf(side), 1) || "–").join(" → ");
      const detail = [shift, entry.verdict, entry.method.tier].filter(Boolean).join(" · ");
      return { ...aboutEntry(entry), figure: percent(share, 1), detail, className: "jit" };
    },
    top,
  );
  const alike = ranking(
    changed,
    (entry) => (growthOf(entry) ? 0 : entry.method.size),
    (entry, size) => ({ ...aboutEntry(entry), figure: grouped(size) }),
    top,
  );
  const doubts = ranking(
    recordsOf("doubt"),
    (doubt) => numberOf(doubt, "count"),
    (doubt, count) => ({ figure: grouped(count), name: textOf(doubt, "reason") }),
  );
  return [
    ...timeChangeSections(entries),
    ...section("What changed", stackedBar(slices), "wide"),
    ...section("Hottest methods", hottest, "wide"),
    ...section("Grew most, in bytes", byGrowth(1)),
    ...section("Shrank most, in bytes", byGrowth(-1)),
    ...section("Different, but of the same size", alike),
    ...section("Why methods are unproven", doubts),
  ];
}

/** @param {import("./records.js").Report} report */
export function overviewOf({ entries, tally, views }) {
  if (tally) return diffSections(entries, tally);
  if (views) return profileSections(entries, views);
  const hottest = ranking(
    entries,
    ({ method }) => shareOf(method),
    (entry, share) => ({ ...aboutEntry(entry), figure: percent(share, 1), className: "jit" }),
  );
  const largest = ranking(
    entries,
    ({ method }) => method.size,
    (entry, size) => ({ ...aboutEntry(entry), figure: grouped(size) }),
  );
  return [
    ...section("Hottest methods", hottest, "wide"),
    ...section("Bytes of code by tier", tierRows(entries)),
    ...section("Largest methods, in bytes", largest),
  ];
}

/**
 * The line at the top of the page.
 * @param {import("./records.js").Report} report
 */
export function totalsOf({ entries, tally, profile }) {
  const parts = [counted(entries.length, "method")];
  if (tally) {
    const [before, after] = [numberOf(tally, "old-bytes"), numberOf(tally, "new-bytes")];
    parts.push(`${grouped(before)} → ${grouped(after)} bytes (${signed(after - before)})`);
  } else if (profile) {
    parts.push(counted(numberOf(profile, "samples"), "sample"));
    if (numberOf(profile, "ambiguous"))
      parts.push(`${grouped(numberOf(profile, "ambiguous"))} ambiguous`);
    if (numberOf(profile, "unlisted"))
      parts.push(`${counted(numberOf(profile, "unlisted"), "colder method")} left out`);
  } else {
    parts.push(
      `${counted(
        sumOf(entries, ({ method }) => method.size),
        "byte",
      )} of code`,
    );
    if (entries[0]?.method.inProfile) parts.push(counted(entries[0].method.inProfile, "sample"));
  }
  return parts.join(" · ");
}
