/** @file The first screen: where the time went, what changed, or else what the report holds. */
import { having, make } from "./dom.js";
import { counted, grouped, percent, signed } from "./format.js";
import { nameElement } from "./names.js";
import { VERDICTS, growthOf, numberOf, recordsOf, shareOf, sumOf, textOf } from "./records.js";
import { linkTo } from "./route.js";

/** @typedef {{name: string, className: string, amount: number, figure: string}} Slice */
/** @typedef {import("./records.js").Entry} RankedEntry */

const USUAL_TOP = 10;

/** @type {Record<string, string>} */
const TIME_KINDS = { jit: "JIT code", runtime: "Runtime", other: "Other" };

/**
 * @param {string} title
 * @param {HTMLElement[]} parts  Without any, there is no section.
 */
function section(title, parts) {
  return parts.length ? [make("h2", "", title), ...parts] : [];
}

/** @param {Slice[]} slices */
function stackedBar(slices) {
  const bar = make("div", "stack");
  for (const { name, className, amount, figure } of slices)
    bar.appendChild(having(make("i", className), { title: `${name}: ${figure}` })).style.flexGrow =
      `${amount}`;
  const legend = slices.map(({ name, className, figure }) =>
    make("span", `dotted ${className}`, make("b", "", figure), ` ${name}`),
  );
  return [bar, make("div", "legend", ...legend)];
}

/**
 * @param {string} figure
 * @param {number} length  of its bar, from 0 to 1
 * @param {string} name
 * @param {string} detail
 * @param {string} [href]
 */
function rankRow(figure, length, name, detail, href) {
  const bar = make("span", "bar");
  bar.classList.toggle("time", figure.endsWith("%"));
  bar.style.setProperty("--share", `${100 * length}%`);
  const row = make(
    href ? "a" : "div",
    "rank",
    make("span", "figure", figure),
    bar,
    nameElement(name, true),
    make("span", "detail", detail),
  );
  return href ? having(row, { href }) : row;
}

/**
 * @param {RankedEntry[]} entries
 * @param {number} count
 * @param {(entry: RankedEntry) => number} measure  Those with more than 0 are ranked.
 * @param {(entry: RankedEntry) => string} figure
 * @param {(entry: RankedEntry) => string} [detail]
 */
function ranking(entries, count, measure, figure, detail = (entry) => entry.method.tier) {
  const top = entries
    .filter((entry) => measure(entry) > 0)
    .sort((one, other) => measure(other) - measure(one))
    .slice(0, count);
  return top.map((entry) =>
    rankRow(
      figure(entry),
      measure(entry) / measure(top[0]),
      entry.method.name,
      detail(entry),
      linkTo({ entry }),
    ),
  );
}

/** @param {Element} profile */
function timeSection(profile) {
  const total = numberOf(profile, "weight");
  const shares = recordsOf("share");
  const weightOf = (/** @type {Element} */ share) => numberOf(share, "weight");
  const slices = Object.entries(TIME_KINDS)
    .map(([kind, name]) => {
      const amount = sumOf(
        shares.filter((share) => textOf(share, "kind") === kind),
        weightOf,
      );
      return { name, className: kind, amount, figure: percent(amount, total) };
    })
    .filter((slice) => slice.amount);
  const largest = shares.sort((one, other) => weightOf(other) - weightOf(one)).slice(0, 6);
  const rows = largest.map((share) => {
    const kind = textOf(share, "kind");
    const row = rankRow(
      percent(weightOf(share), total),
      weightOf(share) / weightOf(largest[0]),
      textOf(share, "name"),
      TIME_KINDS[kind],
    );
    row.classList.add(kind);
    return row;
  });
  return section("Where the time went", [...stackedBar(slices), ...rows]);
}

/** @param {RankedEntry[]} entries */
function regionRows(entries) {
  const regions = recordsOf("region")
    .filter((region) => entries[numberOf(region, "method")])
    .slice(0, USUAL_TOP);
  return regions.map((region) => {
    const entry = entries[numberOf(region, "method")];
    const weight = numberOf(region, "weight");
    const label = numberOf(region, "loop-label");
    const loop = numberOf(region, "loop-depth") ? `in loop${label ? ` L${label}` : ""}` : "";
    return rankRow(
      percent(weight, entry.method.profileWeight),
      weight / numberOf(regions[0], "weight"),
      entry.method.name,
      [loop, counted(numberOf(region, "size"), "byte"), entry.method.tier]
        .filter(Boolean)
        .join(" · "),
      linkTo({ entry, at: BigInt(textOf(region, "address")) }),
    );
  });
}

/** @param {RankedEntry[]} entries */
function tierRows(entries) {
  /** @type {Map<string, {count: number, size: number}>} */
  const tiers = new Map();
  for (const { method } of entries) {
    const { count, size } = tiers.get(method.tier) ?? { count: 0, size: 0 };
    tiers.set(method.tier, { count: count + 1, size: size + method.size });
  }
  const sorted = [...tiers].sort((one, other) => other[1].size - one[1].size).slice(0, USUAL_TOP);
  return sorted.map(([tier, { count, size }]) =>
    rankRow(grouped(size), size / sorted[0][1].size, tier || "(no tier)", counted(count, "method")),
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
  const growth = (/** @type {RankedEntry} */ entry) => signed(growthOf(entry));
  const shift = (/** @type {RankedEntry} */ { sides }) =>
    sides.map((side) => percent(shareOf(side), 1) || "–").join(" → ");
  const heat = (/** @type {RankedEntry} */ entry) => Math.max(...entry.sides.map(shareOf));
  const standing = (/** @type {RankedEntry} */ entry) =>
    [shift(entry), entry.verdict, entry.method.tier].filter(Boolean).join(" · ");
  const doubts = recordsOf("doubt").map((doubt) => {
    const count = numberOf(doubt, "count");
    return rankRow(
      grouped(count),
      count / numberOf(tally, "unproven"),
      textOf(doubt, "reason"),
      "",
    );
  });
  return [
    ...section("What changed", stackedBar(slices)),
    ...section(
      "Hottest methods",
      ranking(entries, top, heat, (entry) => percent(heat(entry), 1), standing),
    ),
    ...section("Grew most, in bytes", ranking(changed, top, growthOf, growth)),
    ...section(
      "Shrank most, in bytes",
      ranking(changed, top, (entry) => -growthOf(entry), growth),
    ),
    ...section(
      "Different, but of the same size",
      ranking(
        changed,
        top,
        (entry) => (growthOf(entry) ? 0 : entry.method.size),
        (entry) => grouped(entry.method.size),
      ),
    ),
    ...section("Why methods are unproven", doubts),
  ];
}

/** @param {import("./records.js").Report} report */
export function overviewOf({ entries, tally, profile }) {
  if (tally) return diffSections(entries, tally);
  const hottest = ranking(
    entries,
    USUAL_TOP,
    ({ method }) => method.weight,
    ({ method }) => percent(shareOf(method), 1),
  );
  if (profile)
    return [
      ...timeSection(profile),
      ...section("Hottest methods", hottest),
      ...section("Hottest regions", regionRows(entries)),
    ];
  const largest = ranking(
    entries,
    USUAL_TOP,
    ({ method }) => method.size,
    ({ method }) => grouped(method.size),
  );
  return [
    ...section("Hottest methods", hottest),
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
