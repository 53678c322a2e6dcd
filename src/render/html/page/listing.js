/** @file The rows of the open method or pair: the cursor, folds and finding. */
import { Arrows } from "./arrows.js";
import { destinationOf, heatOf } from "./cells.js";
import { covers, unmarked } from "./code.js";
import { byId, hit, inputById, make } from "./dom.js";
import { counted, grouped, hex } from "./format.js";
import { drawMap } from "./map.js";
import { describeFrame } from "./names.js";
import { foldRows, isChange, roomFor, stacked } from "./pairs.js";
import { mostOf, numberOf } from "./records.js";
import { linkTo } from "./route.js";
import { listingRow, pairRow } from "./rows.js";
import { Scroller } from "./scroller.js";

/** @typedef {import("./code.js").Row} ListedRow */

const ROW_HEIGHT = 20;
const SCROLL_BARS_WIDTH = 32;
/** `next` stops at items with this much of the hottest one's heat. */
const WARM = 0.3;

/** @param {ListedRow} row */
function searchableText({ items, note, startsPlace }) {
  const texts = items.map((item) =>
    item
      ? `${hex(item.address)} ${item.label ? `L${item.label}:` : ""} ${item.text} ${item.comment}`
      : "",
  );
  if (startsPlace) texts.push(...(items[0]?.frames ?? []).map(describeFrame));
  return unmarked(note ?? texts.join("\n")).toLowerCase();
}

export class Listing {
  /** @type {ListedRow[]} before any are folded */
  allRows = [];
  /** @type {ListedRow[]} */
  rows = [];
  /** @type {number[]} the rows that `step` goes through */
  stops = [];
  /** @type {Set<ListedRow>} */
  matches = new Set();
  /** @type {Set<ListedRow>} the rows of the folds that the reader has opened */
  unfolded = new Set();
  /** @type {(item: import("./code.js").Item) => boolean} whether it is of the chosen source line */
  isRelated = () => false;
  cursor = 0;
  /** Of a diff, the side that the cursor is on. */
  side = 1;
  showsAll = false;
  isStacked = false;
  /** In characters, what half a row needs so that no change is cut off. */
  halfWidth = 0;
  /** @type {import("./cells.js").Subject | undefined} */
  subject;
  /** @type {Arrows | undefined} */
  arrows;
  scroller = new Scroller(byId("rows"), ROW_HEIGHT, (index) => this.makeRow(index));

  /** @param {() => void} onMove  hears of every move of the cursor */
  constructor(onMove) {
    this.onMove = onMove;
    byId("rows").addEventListener("click", (event) => {
      const index = hit(event, ".row")?.getAttribute("data-index");
      if (!index) return;
      this.side = Number(hit(event, ".half")?.getAttribute("data-side") ?? this.side);
      if (this.rows[Number(index)].folded) this.unfold(Number(index));
      this.moveTo(Number(index), false);
    });
    byId("map").addEventListener("click", (event) => {
      const { top, height } = byId("map").getBoundingClientRect();
      this.moveTo(Math.floor(((event.clientY - top) / height) * this.rows.length), true);
    });
    byId("find").addEventListener("input", () => {
      this.arrange();
      if (this.matches.size && !this.matches.has(this.rows[this.cursor])) this.step(1);
    });
    new ResizeObserver(() => requestAnimationFrame(() => this.refit())).observe(byId("code"));
  }

  /** @param {import("./cells.js").Subject} subject */
  open(subject) {
    const { entry, code } = subject;
    this.subject = subject;
    this.arrows = entry.verdict ? undefined : new Arrows(code);
    this.rows = [];
    this.side = 1;
    this.isRelated = () => false;
    inputById("find").value = "";
    const { element } = this.scroller;
    const itemsOf = (/** @type {ListedRow[]} */ rows) =>
      rows.flatMap((row) => row.items).filter((item) => item !== undefined);
    const items = itemsOf(code.rows);
    const widths = {
      address: entry.verdict ? 5 : hex(items.at(-1)?.address ?? 0n).length,
      label: Math.max(
        4,
        mostOf(items, (item) => `L${item.label}: `.length),
      ),
      text:
        Math.min(
          34,
          mostOf(items, (item) => item.text.length),
        ) + 6,
      bytes: Math.min(
        22,
        mostOf(items, (item) => item.bytes.length && item.bytes.length + 2),
      ),
    };
    for (const [name, width] of Object.entries(widths))
      element.style.setProperty(`--${name}`, `${width}ch`);
    const margin = (subject.report.hasSamples ? 8 : 0) + widths.address + 2 + widths.label;
    const changed = itemsOf(code.rows.filter((row) => row.verdict));
    this.halfWidth = margin + widths.bytes + mostOf(changed, roomFor);
    element.classList.toggle("pairs", !!entry.verdict);
    element.scrollTo(0, 0);
    this.layOut();
  }

  /** Whether this is a diff whose sides do not fit beside each other. */
  get mustStack() {
    const ruler = this.scroller.element.appendChild(make("div", "row ruler"));
    ruler.style.width = `${2 * this.halfWidth + 3}ch`;
    const fits = ruler.offsetWidth <= byId("code").clientWidth - SCROLL_BARS_WIDTH;
    ruler.remove();
    return !!this.subject?.entry.verdict && !fits;
  }

  layOut() {
    const rows = this.subject?.code.rows ?? [];
    this.isStacked = this.mustStack;
    this.allRows = this.isStacked ? rows.flatMap(stacked) : rows;
    this.unfolded.clear();
    this.scroller.element.classList.toggle("stacked", this.isStacked);
    this.arrange();
  }

  refit() {
    const { item } = this;
    if (!byId("code").clientWidth || this.isStacked === this.mustStack) return;
    this.layOut();
    if (item) this.goTo(item.side, item.address);
  }

  /** @param {ListedRow} row */
  heatOfRow({ items }) {
    const { subject } = this;
    return Math.max(0, ...items.map((item) => (item && subject ? heatOf(subject, item) : 0)));
  }

  /** Decides again which rows are shown and which are stops. The cursor stays on its row. */
  arrange() {
    if (!this.subject) return;
    const { tally } = this.subject.report;
    const query = inputById("find").value.trim().toLowerCase();
    const current = this.rows[this.cursor];
    this.matches = new Set(
      query ? this.allRows.filter((row) => searchableText(row).includes(query)) : [],
    );
    const matters = (/** @type {ListedRow} */ row) =>
      !!row.verdict || this.matches.has(row) || this.unfolded.has(row) || this.heatOfRow(row) > 0;
    this.rows =
      tally && !this.showsAll
        ? foldRows(this.allRows, numberOf(tally, "context"), matters)
        : this.allRows;
    this.cursor = Math.max(
      0,
      this.indexWhere((row) => row === current),
    );
    this.show();
  }

  /** The row that was found stays open. */
  endFinding() {
    if (!this.matches.size && !inputById("find").value) return;
    inputById("find").value = "";
    this.unfolded.add(this.rows[this.cursor]);
    this.arrange();
    this.scroller.reveal(this.cursor, true);
  }

  /** @param {(row: ListedRow) => boolean} test  which may also be met inside a fold */
  indexWhere(test) {
    return this.rows.findIndex((row) => test(row) || row.folded?.some(test));
  }

  /**
   * What `step` goes through: the matches, or else the first kind of row of which there is any.
   * @returns {[number[], string]} their indexes, and their count in words
   */
  findStops() {
    const where = (/** @type {(row: ListedRow, index: number) => boolean} */ test) =>
      this.rows.flatMap((row, index) => (test(row, index) ? [index] : []));
    const matches = where((row) => this.matches.has(row));
    if (inputById("find").value.trim()) return [matches, counted(matches.length, "matching row")];
    const changes = where((row, index) => isChange(row) && !isChange(this.rows[index - 1]));
    const doubts = where(({ verdict, items }) => verdict === "unproven" && !!items[1]);
    const unproven = doubts.length ? [`${grouped(doubts.length)} unproven`] : [];
    if (changes.length)
      return [changes, [counted(changes.length, "change"), ...unproven].join(", ")];
    if (doubts.length) return [doubts, unproven[0]];
    const hot = where((row) => this.heatOfRow(row) >= WARM);
    return [hot, hot.length ? counted(hot.length, "hot instruction") : ""];
  }

  show() {
    this.showTools();
    this.scroller.reset(this.rows.length);
    drawMap(this.rows, this.matches, (row) => this.heatOfRow(row));
  }

  showTools() {
    [this.stops, byId("stops").textContent] = this.findStops();
    byId("unfold").textContent = "All rows";
    byId("unfold").ariaPressed = `${this.showsAll}`;
  }

  /** Of a diff's stops, the one whose change has the hottest row, or else the first. */
  get hottestStop() {
    const heats = this.stops.map((start) => {
      let heat = 0;
      for (let index = start; isChange(this.rows[index]); index++)
        heat = Math.max(heat, this.heatOfRow(this.rows[index]));
      return heat;
    });
    return this.stops[heats.indexOf(mostOf(heats, Number))];
  }

  /** @param {Listing["isRelated"]} isRelated */
  relate(isRelated) {
    this.isRelated = isRelated;
    this.markCursor();
  }

  /** @param {number} index */
  makeRow(index) {
    const subject = /** @type {import("./cells.js").Subject} */ (this.subject);
    const row = this.rows[index];
    const element = this.arrows
      ? listingRow(subject, row, this.arrows.cell(index, ROW_HEIGHT))
      : pairRow(subject, row, this.isStacked);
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
    const [item] = this.rows[index].items;
    element.classList.toggle("related", !!item && this.isRelated(item));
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
    this.onMove();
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
    this.side = side;
    this.moveTo(find(), true);
    return true;
  }

  /** @param {number} index */
  unfold(index) {
    for (const row of this.rows[index].folded ?? []) this.unfolded.add(row);
    this.arrange();
  }

  toggleAll() {
    this.showsAll = !this.showsAll;
    this.unfolded.clear();
    this.arrange();
    this.moveTo(this.cursor, true);
  }

  /** @param {1 | -1} direction  to the next match, change or hot instruction, going round */
  step(direction) {
    const stops = direction > 0 ? this.stops : [...this.stops].reverse();
    const next = stops.find((stop) => (stop - this.cursor) * direction > 0) ?? stops[0];
    if (next !== undefined) this.moveTo(next, true);
  }

  /** The row at the cursor, or the next below a note or a fold. */
  get row() {
    for (let index = this.cursor; index < this.rows.length; index++)
      if (this.rows[index].items.length) return this.rows[index];
    return undefined;
  }

  get item() {
    const { row, side } = this;
    return row?.items[side] ?? row?.items[1 - side];
  }

  /**
   * Follows the branch or call at the cursor, or opens the fold there.
   * @param {boolean} [isGraph]
   */
  follow(isGraph) {
    const { cursor } = this;
    if (this.rows[cursor]?.folded) {
      this.unfold(cursor);
      return this.moveTo(cursor, false);
    }
    const place = this.subject && this.item && destinationOf(this.subject, this.item);
    if (!place) return;
    this.onMove();
    location.hash = linkTo({ ...place, isGraph });
  }
}
