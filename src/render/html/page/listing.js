/** @file The rows of the open method or pair: the cursor, folds, finding, and the map beside them. */
import { Arrows } from "./arrows.js";
import { destinationOf, heatOf } from "./cells.js";
import { covers, unmarked } from "./code.js";
import { byId, hit, inputById, make } from "./dom.js";
import { counted, hex } from "./format.js";
import { numberOf } from "./records.js";
import { linkTo } from "./route.js";
import { listingRow, pairRow } from "./rows.js";
import { Scroller } from "./scroller.js";

/** @typedef {import("./code.js").Row} ListedRow */

const ROW_HEIGHT = 20;
const MAP_MARKS = 300;
/** `next` stops at items with this much of the hottest one's heat. */
const WARM = 0.3;

/**
 * Folds the rows that are further than `context` from all that matter.
 * @param {ListedRow[]} rows
 * @param {number} context
 * @param {(row: ListedRow) => boolean} matters
 */
function foldRows(rows, context, matters) {
  /** @type {ListedRow[][]} */
  const pieces = [];
  let start = 0;
  for (let end = 0; end <= rows.length; end++) {
    if (end < rows.length && !matters(rows[end])) continue;
    const first = start && start + context;
    const last = end === rows.length ? end : end - context;
    if (last - first > 1 && last - first < rows.length) {
      const fold = { items: [], folded: rows.slice(first, last) };
      pieces.push(rows.slice(start, first), [fold], rows.slice(last, end + 1));
    } else pieces.push(rows.slice(start, end + 1));
    start = end + 1;
  }
  return pieces.flat();
}

/** @param {ListedRow} row */
function searchableText({ items, note }) {
  const texts = items.map((item) =>
    item
      ? `${hex(item.address)} ${item.label ? `L${item.label}:` : ""} ${item.text} ${item.comment}`
      : "",
  );
  return unmarked(note ?? texts.join("\n")).toLowerCase();
}

export class Listing {
  /** @type {ListedRow[]} */
  rows = [];
  /** @type {number[]} the rows that `step` goes through */
  stops = [];
  /** @type {Set<ListedRow>} */
  matches = new Set();
  cursor = 0;
  showsAll = false;
  /** @type {import("./cells.js").Subject | undefined} */
  subject;
  /** @type {Arrows | undefined} */
  arrows;
  scroller = new Scroller(byId("rows"), ROW_HEIGHT, (index) => this.makeRow(index));

  constructor() {
    byId("rows").addEventListener("click", (event) => {
      const index = hit(event, ".row")?.getAttribute("data-index");
      if (!index) return;
      this.moveTo(Number(index), false);
      if (this.rows[this.cursor].folded) this.unfold(this.cursor);
      else this.rememberPlace();
    });
    byId("map").addEventListener("click", (event) => {
      const { top, height } = byId("map").getBoundingClientRect();
      this.moveTo(Math.floor(((event.clientY - top) / height) * this.rows.length), true);
    });
    byId("find").addEventListener("input", () => {
      this.arrange();
      if (this.matches.size && !this.matches.has(this.rows[this.cursor])) this.step(1);
    });
  }

  /** @param {import("./cells.js").Subject} subject */
  open(subject) {
    const { entry, code } = subject;
    this.subject = subject;
    this.arrows = entry.verdict ? undefined : new Arrows(code);
    this.rows = [];
    const { element } = this.scroller;
    const items = code.rows.flatMap((row) => row.items).filter((item) => item !== undefined);
    const widest = (/** @type {"text" | "bytes"} */ key, /** @type {number} */ limit) =>
      Math.min(
        limit,
        items.reduce((most, item) => Math.max(most, item[key].length), 0),
      );
    const addressWidth = entry.verdict ? 5 : hex(items.at(-1)?.address ?? 0n).length;
    element.style.setProperty("--address", `${addressWidth}ch`);
    element.style.setProperty("--text", `${widest("text", 38) + 6}ch`);
    element.style.setProperty(
      "--bytes",
      `${items.some((item) => item.bytes) ? widest("bytes", 20) + 2 : 0}ch`,
    );
    element.classList.toggle("pairs", !!entry.verdict);
    element.scrollTo(0, 0);
    this.arrange();
  }

  /** @param {ListedRow} row */
  heatOfRow({ items }) {
    const { subject } = this;
    return Math.max(0, ...items.map((item) => (item && subject ? heatOf(subject, item) : 0)));
  }

  /** Decides again which rows are shown and which are stops. The cursor stays on its row. */
  arrange() {
    if (!this.subject) return;
    const { report, code } = this.subject;
    const query = inputById("find").value.trim().toLowerCase();
    const current = this.rows[this.cursor];
    this.matches = new Set(
      query ? code.rows.filter((row) => searchableText(row).includes(query)) : [],
    );
    const matters = (/** @type {ListedRow} */ row) =>
      !!row.verdict || this.matches.has(row) || this.heatOfRow(row) > 0;
    this.rows =
      report.tally && !this.showsAll
        ? foldRows(code.rows, numberOf(report.tally, "context"), matters)
        : code.rows;
    this.cursor = Math.max(
      0,
      this.indexWhere((row) => row === current),
    );
    byId("unfold").setAttribute("aria-pressed", `${this.showsAll}`);
    this.show();
  }

  /** @param {(row: ListedRow) => boolean} test  which may also be met inside a fold */
  indexWhere(test) {
    return this.rows.findIndex((row) => test(row) || row.folded?.some(test));
  }

  show() {
    const isFinding = inputById("find").value.trim() !== "";
    const hasChanges = this.rows.some((row) => row.verdict);
    this.stops = this.rows.flatMap((row, index) => {
      const startsChange = row.verdict && !this.rows[index - 1]?.verdict;
      const isStop = isFinding
        ? this.matches.has(row)
        : hasChanges
          ? startsChange
          : this.heatOfRow(row) >= WARM;
      return isStop ? [index] : [];
    });
    const noun = isFinding ? "matching row" : hasChanges ? "change" : "hot instruction";
    byId("stops").textContent =
      this.stops.length || isFinding ? counted(this.stops.length, noun) : "";
    this.scroller.reset(this.rows.length);
    this.markCursor();
    this.drawMap();
  }

  drawMap() {
    /** @type {Map<string, {slot: number, kind: string, heat: number}>} */
    const marks = new Map();
    this.rows.forEach((row, index) => {
      const slot = Math.floor((index / this.rows.length) * MAP_MARKS);
      const note = (/** @type {string} */ kind, /** @type {number} */ heat) => {
        if (heat > (marks.get(kind + slot)?.heat ?? 0))
          marks.set(kind + slot, { slot, kind, heat });
      };
      note("hot", this.heatOfRow(row));
      if (row.verdict) note(`change ${row.verdict}`, 1);
      if (this.matches.has(row)) note("match", 1);
    });
    const ticks = [...marks.values()].map(({ slot, kind, heat }) => {
      const tick = make("i", kind);
      tick.style.top = `${(100 * slot) / MAP_MARKS}%`;
      tick.style.opacity = `${0.25 + 0.75 * heat}`;
      return tick;
    });
    byId("map").replaceChildren(...ticks);
    byId("map").hidden = !ticks.length;
  }

  /** @param {number} index */
  makeRow(index) {
    const subject = /** @type {import("./cells.js").Subject} */ (this.subject);
    const row = this.rows[index];
    const element = this.arrows
      ? listingRow(subject, row, this.arrows.cell(index, ROW_HEIGHT))
      : pairRow(subject, row);
    element.classList.toggle("match", this.matches.has(row));
    this.markRow(element, index);
    return element;
  }

  /**
   * @param {HTMLElement} element
   * @param {number} index
   */
  markRow(element, index) {
    element.classList.toggle("cursor", index === this.cursor);
    for (const path of element.querySelectorAll("path"))
      path.classList.toggle(
        "active",
        [path.dataset.from, path.dataset.to].includes(`${this.cursor}`),
      );
  }

  markCursor() {
    for (const [index, element] of this.scroller.shown) this.markRow(element, index);
  }

  /**
   * @param {number} index
   * @param {boolean} isJump
   */
  moveTo(index, isJump) {
    this.cursor = Math.max(0, Math.min(index, this.rows.length - 1));
    this.scroller.reveal(this.cursor, isJump);
    this.markCursor();
  }

  /**
   * @param {number} side
   * @param {bigint} address
   * @returns {boolean} whether it is there
   */
  goTo(side, address) {
    const find = () => this.indexWhere((row) => covers(row.items[side], address));
    const index = find();
    if (index < 0) return false;
    if (this.rows[index].folded) this.unfold(index);
    this.moveTo(find(), true);
    return true;
  }

  /** @param {number} index */
  unfold(index) {
    this.rows = this.rows.flatMap((row, at) => (at === index && row.folded) || [row]);
    this.show();
  }

  toggleAll() {
    this.showsAll = !this.showsAll;
    this.arrange();
    this.moveTo(this.cursor, true);
  }

  /** @param {1 | -1} direction  to the next match, change or hot instruction, going round */
  step(direction) {
    const stops = direction > 0 ? this.stops : [...this.stops].reverse();
    const next = stops.find((stop) => (stop - this.cursor) * direction > 0) ?? stops[0];
    if (next !== undefined) this.moveTo(next, true);
  }

  /** The item at the cursor, or the next below a note. */
  get item() {
    const row = this.rows.find(({ items }, index) => index >= this.cursor && items.length);
    return row?.items[1] ?? row?.items[0];
  }

  /** Puts the cursor in the URL, for a link to it and for Back. */
  rememberPlace() {
    const { item, subject } = this;
    if (item && subject)
      history.replaceState(
        null,
        "",
        linkTo({ entry: subject.entry, at: item.address, side: item.side }),
      );
  }

  /** Follows the branch or call at the cursor, or opens the fold there. */
  follow() {
    if (this.rows[this.cursor]?.folded) return this.unfold(this.cursor);
    const place = this.subject && this.item && destinationOf(this.subject, this.item);
    if (!place) return;
    this.rememberPlace();
    location.hash = linkTo(place);
  }
}
