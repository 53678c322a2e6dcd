/** @file A profile's views, timelines and call tree. render/html/html.h describes their lines. */
import { numberOf, recordsOf, unpackLines } from "./records.js";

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
 * @typedef {object} Views
 * @property {number} weight  of the whole profile
 * @property {number} start  on the clock of the methods' times; 0 if it is not known
 * @property {number} duration  in nanoseconds
 * @property {number} sliceCount
 * @property {Timed[]} shares
 * @property {Timed[]} methods  by entry
 * @property {Record<string, ViewRow[] | undefined>} rows  by view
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
    start: numberOf(profile, "start"),
    duration: numberOf(profile, "duration"),
    sliceCount: numberOf(profile, "slices"),
    shares: [],
    methods: [],
    rows: {},
    calls: { name: "all", kind: "other", weight, callees: [] },
  };
  const path = [views.calls];
  /** @type {ViewRow[]} */
  let rows = [];
  for (const [kind, ...fields] of lines.map((line) => line.split("\t")))
    if (kind === "S") views.shares.push(readTimed(fields));
    else if (kind === "M") views.methods.push(readTimed(fields));
    else if (kind === "V") rows = views.rows[fields[0]] = [];
    else if (kind === "R") rows.push(readViewRow(entries, fields));
    else if (kind === "P") rows.at(-1)?.parts.push(readViewRow(entries, fields));
    else if (kind === "C") readCall(path, fields);

  /* A method's tier is then the name that its time is counted under, as in the text report. */
  for (const { method, index } of entries) method.tier = views.methods[index]?.share ?? method.tier;
  report.views = views;
}
