/** @file A profile's views, timelines and call tree. render/html/html.h describes their lines. */
import { fileName } from "./names.js";
import { numberOf, recordsOf, unpackLines } from "./records.js";

/** In nanoseconds, how far a compiler's log and the code may disagree on a compilation's time. */
const MOST_LAG = 1e9;

/**
 * A share or a method.
 * @typedef {object} Timed
 * @property {string} kind  "jit", "runtime" or "other"
 * @property {string} share
 * @property {[slice: number, weight: number][]} slices  those that have any weight
 */

/**
 * @typedef {object} ViewRow
 * @property {number} weight
 * @property {string} kind  as above, or "overhead"
 * @property {string} name
 * @property {string} functionName
 * @property {string} file
 * @property {number} line
 * @property {import("./route.js").Place | undefined} place  where most of it lies
 * @property {ViewRow[]} parts
 */

/** @typedef {{name: string, kind: string, weight: number, caller?: Call, callees: Call[]}} Call */

/**
 * A compilation, or its deoptimizations at one place.
 * @typedef {object} Happening
 * @property {number} time  in nanoseconds from the first sample; NaN if it is not known
 * @property {string} name
 * @property {string} tier
 * @property {import("./records.js").Entry | undefined} entry  if its code is in the report
 * @property {number} count
 * @property {string} cause  of a deoptimization
 */

/**
 * @typedef {object} Views
 * @property {number} weight  of the whole profile
 * @property {number} duration  in nanoseconds
 * @property {number} sliceCount
 * @property {Timed[]} shares
 * @property {Timed[]} methods  by entry
 * @property {Record<string, ViewRow[] | undefined>} rows  by view
 * @property {Happening[]} compilations
 * @property {Happening[]} deoptimizations
 * @property {Call} calls  the root of their tree
 */

/**
 * @param {string[]} fields
 * @returns {Timed}
 */
function readTimed([kind, share, ...numbers]) {
  /** @type {Timed["slices"]} */
  const slices = [];
  for (let i = 0; i < numbers.length; i += 2)
    slices.push([Number(numbers[i]), Number(numbers[i + 1])]);
  return { kind, share, slices };
}

/**
 * @param {import("./records.js").Entry[]} entries
 * @param {string[]} fields
 * @returns {ViewRow}
 */
function readViewRow(entries, [weight, kind, name, functionName, file, line, method, address]) {
  const entry = entries[Number(method)];
  const place = entry && { entry, at: BigInt(address) || undefined };
  return {
    weight: Number(weight),
    kind,
    name,
    functionName,
    file,
    line: Number(line),
    place,
    parts: [],
  };
}

/**
 * @param {Call[]} path  from the root to the last call that was read
 * @param {string[]} fields
 */
function readCall(path, [depth, weight, kind, name]) {
  path.length = Number(depth) + 1;
  const caller = path[path.length - 1];
  const call = { name, kind, weight: Number(weight), caller, callees: [] };
  caller.callees.push(call);
  path.push(call);
}

/**
 * Addresses are reused, so a compilation's entry is the one there that is nearest in time.
 * @param {Map<bigint, Happening[]>} sampled  the compilations that have entries, by address
 * @param {string[]} fields
 * @returns {Happening}
 */
function readCompilation(sampled, [digits, name, tier, address]) {
  const time = parseFloat(digits);
  const [nearest] = (sampled.get(BigInt(address)) ?? [])
    .filter((each) => each.tier === tier && !(Math.abs(each.time - time) > MOST_LAG))
    .sort((one, other) => Math.abs(one.time - time) - Math.abs(other.time - time));
  return { time, name, tier, entry: nearest?.entry, count: 1, cause: "" };
}

/**
 * @param {Happening} compilation
 * @param {string[]} fields
 * @returns {Happening}
 */
function readDeoptimization(compilation, [time, count, reason, file, line]) {
  const cause = reason + (Number(line) ? ` at ${fileName(file)}:${line}` : "");
  return { ...compilation, time: parseFloat(time), count: Number(count), cause };
}

/**
 * @param {import("./records.js").Entry[]} entries
 * @param {number} start  the first sample's time; 0 if it is not known
 */
function compilationsByAddress(entries, start) {
  /** @type {Map<bigint, Happening[]>} */
  const found = new Map();
  for (const entry of entries) {
    const { name, tier, address, time } = entry.method;
    const each = {
      time: start && time ? time - start : NaN,
      name,
      tier,
      entry,
      count: 1,
      cause: "",
    };
    if (address && !found.get(address)?.push(each)) found.set(address, [each]);
  }
  return found;
}

/** @param {import("./records.js").Report} report  It is left as it is if it has no whole views. */
export async function addViews(report) {
  const { entries, profile } = report;
  const [record] = recordsOf("views");
  const lines = record && (await unpackLines(record).catch(() => undefined));
  if (!profile || !lines) return;
  const weight = numberOf(profile, "weight");
  /** @type {Views} */
  const views = {
    weight,
    duration: numberOf(profile, "duration"),
    sliceCount: numberOf(profile, "slices"),
    shares: [],
    methods: [],
    rows: {},
    compilations: [],
    deoptimizations: [],
    calls: { name: "all", kind: "other", weight, callees: [] },
  };
  const sampled = compilationsByAddress(entries, numberOf(profile, "start"));
  const { compilations, deoptimizations } = views;
  const path = [views.calls];
  /** @type {ViewRow[]} */
  let rows = [];
  for (const [kind, ...fields] of lines.map((line) => line.split("\t")))
    if (kind === "S") views.shares.push(readTimed(fields));
    else if (kind === "M") views.methods.push(readTimed(fields));
    else if (kind === "V") rows = views.rows[fields[0]] = [];
    else if (kind === "R") rows.push(readViewRow(entries, fields));
    else if (kind === "P") rows.at(-1)?.parts.push(readViewRow(entries, fields));
    else if (kind === "K") compilations.push(readCompilation(sampled, fields));
    else if (kind === "D")
      deoptimizations.push(readDeoptimization(compilations[compilations.length - 1], fields));
    else if (kind === "C") readCall(path, fields);

  if (!compilations.length)
    views.compilations = [...sampled.values()]
      .flat()
      .filter(({ entry }) => entry && views.methods[entry.index]?.kind === "jit");

  /* A method's tier is then the name that its time is counted under, as in the text report. */
  for (const { method, index } of entries) method.tier = views.methods[index]?.share ?? method.tier;
  report.views = views;
}
