/** @file The overview of a profile. */
import { roleClass } from "./cells.js";
import { make } from "./dom.js";
import { flameGraph } from "./flames.js";
import { counted, grouped, percent, seconds } from "./format.js";
import { fileName, shortName } from "./names.js";
import { aboutEntry, ranking, section, stackedBar } from "./ranks.js";
import { numberOf, recordsOf, sumOf, textOf } from "./records.js";
import { linkTo } from "./route.js";
import { Timeline, shareClasses, weightBetween } from "./timeline.js";

/** @typedef {import("./views.js").Views} ShownViews */
/** @typedef {import("./views.js").ViewRow} ShownRow */
/** @typedef {import("./records.js").Entry} ProfiledEntry */

/** @type {Record<string, string>} */
const TIME_KINDS = { jit: "JIT code", runtime: "runtime", other: "other" };

/**
 * @param {ShownViews} views
 * @param {ShownRow[] | undefined} rows
 * @param {(row: ShownRow) => Partial<import("./ranks.js").Rank>} describe
 */
function viewRanking(views, rows, describe) {
  return ranking(
    rows ?? [],
    (row) => row.weight,
    (row) => ({
      figure: percent(row.weight, views.weight),
      name: row.name,
      className: row.kind,
      href: row.place?.entry.record.firstChild ? linkTo(row.place) : undefined,
      ...describe(row),
    }),
  );
}

/**
 * @param {string} words
 * @param {ShownRow[]} parts
 */
function namesOfParts(words, parts) {
  return parts.length ? `${words} ${parts.map((part) => shortName(part.name)).join(", ")}` : "";
}

/** @param {ShownRow} row */
function aboutFunction({ name, kind, parts }) {
  const others = parts.filter((part) => part.name !== name);
  return { detail: namesOfParts(kind === "jit" ? "inlined in" : "called by", others) };
}

/** @param {ShownRow} row */
function aboutLine({ functionName, file, line }) {
  return { name: `${fileName(file)}:${line}`, detail: shortName(functionName) };
}

/** @param {ShownViews} views  The time in JIT code: the program's own work, and the overhead. */
function roleRows(views) {
  const rows = views.rows.role?.filter(({ kind }) => kind === "jit" || kind === "overhead");
  if (!rows?.some(({ kind }) => kind === "overhead")) return [];
  return viewRanking(views, rows, ({ kind, name, place }) => {
    const words = name.replace("-", " ");
    const detail = place ? `most in ${shortName(place.entry.method.name)}` : "";
    return kind === "overhead" ? { name: words, detail, className: roleClass(words) } : { detail };
  });
}

/**
 * @param {ProfiledEntry[]} entries
 * @param {ShownViews} views
 */
function regionRows(entries, views) {
  return ranking(
    recordsOf("region").filter((region) => entries[numberOf(region, "method")]),
    (region) => numberOf(region, "weight"),
    (region, weight) => {
      const entry = entries[numberOf(region, "method")];
      const label = numberOf(region, "loop-label");
      const loop = numberOf(region, "loop-depth") ? `in loop${label ? ` L${label}` : ""}` : "";
      const facts = [entry.method.tier, loop, counted(numberOf(region, "size"), "byte")];
      return {
        figure: percent(weight, views.weight),
        name: entry.method.name,
        detail: facts.filter(Boolean).join(" · "),
        className: views.methods[entry.index].kind,
        href: linkTo({ entry, at: BigInt(textOf(region, "address")) }),
      };
    },
  );
}

/**
 * The sections that count only the slices of time from `first` to `last`.
 * @param {ProfiledEntry[]} entries
 * @param {ShownViews} views
 * @param {import("./timeline.js").Span} span
 */
function sectionsBetween(entries, views, span) {
  const weigh = (/** @type {import("./views.js").Timed} */ timed) => weightBetween(timed, span);
  const total = sumOf(views.shares, weigh);
  const classes = shareClasses(views);
  const slices = Object.entries(TIME_KINDS)
    .map(([kind, name]) => {
      const amount = sumOf(views.shares, (share) => (share.kind === kind ? weigh(share) : 0));
      return { name, className: kind, amount, figure: percent(amount, total) };
    })
    .filter((slice) => slice.amount);
  const shares = ranking(
    views.shares,
    weigh,
    ({ kind, share }, weight) => ({
      figure: percent(weight, total),
      name: share,
      detail: TIME_KINDS[kind],
      className: classes.get(share),
    }),
    6,
  );
  const methods = ranking(
    entries,
    (entry) => weigh(views.methods[entry.index]),
    (entry, weight) => ({
      ...aboutEntry(entry),
      figure: percent(weight, total),
      className: classes.get(entry.method.tier),
    }),
  );
  const isInSpan = (/** @type {number} */ time) => {
    const slice = Math.floor((time / views.duration) * views.sliceCount);
    return !span.words || (slice >= span.first && slice <= span.last);
  };
  const deoptimizations = ranking(
    views.deoptimizations.filter(({ time }) => isInSpan(time)),
    ({ count }) => count,
    ({ name, tier, cause, time, entry }, count) => ({
      figure: `${grouped(count)}×`,
      name,
      detail: [cause, tier, time >= 0 && `${seconds(time)} s`].filter(Boolean).join(" · "),
      className: "removed",
      href: entry && linkTo({ entry }),
    }),
  );
  const when = span.words && ` ${span.words}`;
  return [
    ...section(`Hottest methods${when}`, methods, "hottest-methods"),
    ...section(`Where the time went${when}`, total ? [...stackedBar(slices), ...shares] : []),
    ...section(`Deoptimizations${when}`, deoptimizations, "wide deoptimizations"),
  ];
}

/**
 * @param {ProfiledEntry[]} entries
 * @param {ShownViews} views
 */
export function profileSections(entries, views) {
  const timed = make("div", "wide pairs-of-sections");
  const timeline = new Timeline(views, (span) =>
    timed.replaceChildren(...sectionsBetween(entries, views, span)),
  );
  const lines = views.rows.line?.filter((row) => row.line);
  const threads = viewRanking(views, views.rows.thread, () => ({ href: undefined }));
  const callers = viewRanking(views, views.rows.caller, ({ parts }) => ({
    detail: namesOfParts("calls", parts),
  }));
  return [
    ...section(
      "Hottest functions, through inlining",
      viewRanking(views, views.rows.inlined, aboutFunction),
      "functions",
    ),
    ...section("Hottest lines", viewRanking(views, lines, aboutLine), "lines"),
    ...section("JIT code by role", roleRows(views), "roles"),
    ...section("Hottest loops and regions", regionRows(entries, views)),
    ...section("Over time", views.duration ? timeline.elements : [], "wide"),
    timed,
    ...section("Calls, with what is inlined", flameGraph(views), "wide"),
    ...section("Time by caller", callers),
    ...section("Time by thread", threads.length > 1 ? threads : []),
  ];
}
