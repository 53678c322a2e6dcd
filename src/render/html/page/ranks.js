/** @file The pieces that the overview is made of: sections, bars and ranked rows. */
import { having, make } from "./dom.js";
import { nameElement } from "./names.js";
import { linkTo } from "./route.js";

/** @typedef {{name: string, className: string, amount: number, figure: string}} Slice */

/**
 * @typedef {object} Rank
 * @property {number} amount  sets the length of its bar
 * @property {string} figure
 * @property {string} name
 * @property {string} [detail]
 * @property {string} [className]  gives its bar a colour
 * @property {string} [href]
 */

const USUAL_TOP = 8;
const MOST_RANKS = 200;

/**
 * @param {string} title
 * @param {HTMLElement[]} parts  Without any, there is no section.
 */
export function section(title, parts, className = "") {
  return parts.length ? [make("section", className, make("h2", "", title), ...parts)] : [];
}

/** @param {Slice[]} slices */
export function stackedBar(slices) {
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
 * @param {Rank} rank
 * @param {number} most  the amount of a full bar
 */
function rankRow({ amount, figure, name, detail = "", className = "", href }, most) {
  const bar = make("span", "bar");
  bar.style.setProperty("--share", `${(100 * amount) / most}%`);
  const row = make(
    href ? "a" : "div",
    `rank ${className}`,
    make("span", "figure", figure),
    bar,
    nameElement(name, false),
    make("span", "detail", detail),
  );
  return having(row, { title: `${name}\n${detail}`.trim(), ...(href && { href }) });
}

/**
 * The largest, and a button for more.
 * @template T
 * @param {T[]} things
 * @param {(thing: T) => number} measure  Those with more than 0 are ranked.
 * @param {(thing: T, amount: number) => Omit<Rank, "amount">} describe
 * @returns {HTMLElement[]}
 */
export function ranking(things, measure, describe, count = USUAL_TOP) {
  const ranked = things
    .map((thing) => ({ thing, amount: measure(thing) }))
    .filter(({ amount }) => amount > 0)
    .sort((one, other) => other.amount - one.amount)
    .slice(0, Math.max(count, MOST_RANKS));
  const rowsOf = (/** @type {typeof ranked} */ some) =>
    some.map(({ thing, amount }) =>
      rankRow({ amount, ...describe(thing, amount) }, ranked[0].amount),
    );
  if (ranked.length <= count) return rowsOf(ranked);
  const more = make("button", "more", "More");
  more.addEventListener("click", () => more.replaceWith(...rowsOf(ranked.slice(count))));
  return [...rowsOf(ranked.slice(0, count)), more];
}

/**
 * What a rank says of a method.
 * @param {import("./records.js").Entry} entry
 */
export function aboutEntry(entry) {
  return { name: entry.method.name, detail: entry.method.tier, href: linkTo({ entry }) };
}
