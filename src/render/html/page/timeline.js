/** @file The time of each tier and kind of code as the program ran. A drag picks a part of it. */
import { having, hit, make, shape } from "./dom.js";
import { percent, seconds } from "./format.js";
import { mostOf, numberOf, recordsOf, sumOf } from "./records.js";
import { linkTo } from "./route.js";

/** @typedef {{first: number, last: number, words: string}} Span  of slices; all have no words */

const SHADE_COUNT = 4;
const MOST_TICKS = 500;
/** The legend names the shares that have this much of the time. */
const LEAST_NAMED_SHARE = 0.01;

/**
 * @param {import("./views.js").Timed} timed
 * @param {{first: number, last: number}} span
 */
export function weightBetween({ slices }, { first, last }) {
  return sumOf(slices, ([slice, weight]) => (slice >= first && slice <= last ? weight : 0));
}

/**
 * The classes that colour each share, by its name.
 * @param {import("./views.js").Views} views
 */
export function shareClasses({ shares }) {
  return new Map(
    shares.map(({ kind, share }, index) => {
      const rank = index - shares.findIndex((each) => each.kind === kind);
      return [share, `${kind} shade-${Math.min(rank, SHADE_COUNT - 1)}`];
    }),
  );
}

/** @param {import("./views.js").Views} views  A column for each slice, with the shares stacked. */
function stackedColumns(views) {
  const classes = shareClasses(views);
  const heights = Array.from({ length: views.sliceCount }, () => 0);
  const paths = views.shares.map(({ share, slices }) => {
    const columns = slices.map(([slice, weight]) => {
      heights[slice] += weight / views.weight;
      return `M${slice} ${-heights[slice] * 1000}h1v${(1000 * weight) / views.weight}h-1z`;
    });
    const path = shape("path", { d: columns.join(""), class: classes.get(share) ?? "" });
    path.appendChild(shape("title", {})).append(share);
    return path;
  });
  const top = 1000 * mostOf(heights, Number);
  const chart = shape("svg", {
    viewBox: `0 ${-top} ${views.sliceCount} ${top}`,
    preserveAspectRatio: "none",
  });
  chart.append(...paths);
  return chart;
}

export class Timeline {
  picked = make("i", "picked");
  status = make("span", "");

  /**
   * @param {import("./views.js").Views} views
   * @param {(span: Span) => void} onPick  is first called with all of the time
   */
  constructor(views, onPick) {
    this.views = views;
    this.onPick = onPick;
    const classes = shareClasses(views);
    this.settled = recordsOf("settled").map((record) => numberOf(record, "time"));
    const chart = make(
      "div",
      "timeline",
      stackedColumns(views),
      this.lane("compiled", views.compilations, ({ tier }) => classes.get(tier) ?? "other"),
      this.lane("deoptimized", views.deoptimizations, () => "removed"),
      ...this.settled.map((time) => this.placed(make("i", "settled"), time)),
      this.picked,
    );
    const legend = views.shares.flatMap((timed) => {
      const weight = weightBetween(timed, { first: 0, last: Infinity });
      if (weight < LEAST_NAMED_SHARE * views.weight) return [];
      const key = make("span", `dotted ${classes.get(timed.share)}`, timed.share);
      return [having(key, { title: percent(weight, views.weight) })];
    });
    const end = make("span", "", `${seconds(views.duration)} s`);
    this.elements = [
      chart,
      make("div", "axis", make("span", "", "0 s"), this.status, end),
      make("div", "legend", ...legend),
    ];
    this.listen(chart);
    this.pickAll();
  }

  /**
   * @param {HTMLElement} element
   * @param {number} time  from the first sample
   */
  placed(element, time) {
    element.style.left = `${(100 * time) / this.views.duration}%`;
    return element;
  }

  /**
   * @param {string} name
   * @param {import("./views.js").Happening[]} happenings  Of several in one place, one is shown.
   * @param {(happening: import("./views.js").Happening) => string} classOf
   */
  lane(name, happenings, classOf) {
    const shown = new Map();
    for (const happening of happenings) {
      const { time, tier, cause, entry } = happening;
      const slot = Math.floor((time / this.views.duration) * MOST_TICKS);
      if (!(slot >= 0 && slot < MOST_TICKS) || (shown.has(slot) && !entry)) continue;
      const tick = having(make("a", classOf(happening)), {
        title: [happening.name, tier, cause, `at ${seconds(time)} s`].filter(Boolean).join("\n"),
        tabindex: -1,
        ...(entry && { href: linkTo({ entry }) }),
      });
      shown.set(slot, this.placed(tick, time));
    }
    return shown.size > 0 && make("div", `lane ${name}`, make("span", "", name), ...shown.values());
  }

  /** @param {HTMLElement} chart */
  listen(chart) {
    const sliceAt = (/** @type {PointerEvent} */ event) => {
      const { left, width } = chart.getBoundingClientRect();
      const slice = Math.floor(((event.clientX - left) / width) * this.views.sliceCount);
      return Math.max(0, Math.min(slice, this.views.sliceCount - 1));
    };
    let anchor = 0;
    chart.addEventListener("pointerdown", (event) => {
      if (event.button || hit(event, "a")) return;
      chart.setPointerCapture(event.pointerId);
      anchor = sliceAt(event);
      this.pick(anchor, anchor);
    });
    chart.addEventListener("pointermove", (event) => {
      if (chart.hasPointerCapture(event.pointerId))
        this.pick(Math.min(anchor, sliceAt(event)), Math.max(anchor, sliceAt(event)));
    });
  }

  /**
   * @param {number} first
   * @param {number} last
   */
  pick(first, last) {
    const { duration, sliceCount } = this.views;
    const [from, to] = [first, last + 1].map((slice) => (slice * duration) / sliceCount);
    this.placed(this.picked, from).style.width = `${(100 * (to - from)) / duration}%`;
    this.picked.hidden = false;
    const all = make("button", "", "All the time");
    all.addEventListener("click", () => this.pickAll());
    const options = make("code", "", `--from ${seconds(from)} --to ${seconds(to)}`);
    this.status.replaceChildren("For a whole report of this range: ", options, all);
    this.onPick({ first, last, words: `from ${seconds(from)} to ${seconds(to)} s` });
  }

  pickAll() {
    const times = this.settled.map(seconds).join(", ");
    this.picked.hidden = true;
    this.status.replaceChildren(
      `Drag to pick a range.${times && ` Compilation settled at ${times} s.`}`,
    );
    this.onPick({ first: 0, last: Infinity, words: "" });
  }
}
