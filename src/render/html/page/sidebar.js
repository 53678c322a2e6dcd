/** @file The list of methods: searching, sorting and choosing. */
import { byId, having, inputById, make } from "./dom.js";
import { counted, grouped, parseAddress, percent, signed } from "./format.js";
import { VERDICTS, growthOf, holds, numberOf, shareOf } from "./records.js";
import { linkTo } from "./route.js";
import { Scroller } from "./scroller.js";

/** @typedef {import("./records.js").Entry} ListedEntry */

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {string} className
 * @property {(entry: ListedEntry) => string} text
 * @property {(entry: ListedEntry) => string | number} key  sorts upwards at first
 */

const ENTRY_HEIGHT = 26;

/**
 * @param {string} title
 * @param {number} side
 * @returns {Column}
 */
function shareColumn(title, side) {
  return {
    title,
    className: "figure share",
    text: (entry) => percent(shareOf(entry.sides[side]), 1),
    key: (entry) => -shareOf(entry.sides[side]),
  };
}

/**
 * @param {import("./records.js").Report} report
 * @returns {Column[]}
 */
function columnsOf({ tally, hasSamples }) {
  /** @type {Column[]} */
  const naming = [
    {
      title: "Method",
      className: "name",
      text: ({ method }) => method.name,
      key: ({ method }) => method.name.toLowerCase(),
    },
    {
      title: "Tier",
      className: "tier",
      text: ({ method }) => method.tier,
      key: ({ method }) => method.tier,
    },
  ];
  /** @type {Column} */
  const size = {
    title: "Bytes",
    className: "figure",
    text: (entry) =>
      tally
        ? growthOf(entry)
          ? signed(growthOf(entry))
          : ""
        : entry.method.size
          ? grouped(entry.method.size)
          : "",
    key: (entry) => -(tally ? growthOf(entry) : entry.method.size),
  };
  const shares = tally ? [shareColumn("Old", 0), shareColumn("New", 1)] : [shareColumn("Time", 0)];
  return [...naming, size, ...(hasSamples ? shares : [])];
}

/**
 * Every word must be in the name or tier, or be an address in the code. A * stands for any text.
 * @param {string} query
 * @returns {(method: import("./records.js").Method | null) => boolean}
 */
function matcherFor(query) {
  const words = query
    .toLowerCase()
    .split(/\s+/)
    .map((word) => ({ pieces: word.split("*"), address: parseAddress(word) }));
  return (method) => {
    if (!method) return false;
    const text = `${method.name} ${method.tier}`.toLowerCase();
    return words.every(({ pieces, address }) => {
      let at = 0;
      const isNamed = pieces.every((piece) => {
        const found = text.indexOf(piece, at);
        at = found + piece.length;
        return found >= 0;
      });
      return isNamed || (address !== null && holds(method, address));
    });
  };
}

export class Sidebar {
  /** @type {ListedEntry[]} */
  listed = [];
  /** @type {ListedEntry | undefined} */
  current;
  /** @type {Column | undefined} */
  sortedBy;
  direction = 1;
  /** @type {Set<string>} none means all */
  verdicts = new Set();

  /** @param {import("./records.js").Report} report */
  constructor(report) {
    this.columns = columnsOf(report);
    const heat = (/** @type {ListedEntry} */ entry) => Math.max(...entry.sides.map(shareOf));
    this.entries = [...report.entries].sort(
      (one, other) =>
        VERDICTS.indexOf(one.verdict) - VERDICTS.indexOf(other.verdict) ||
        heat(other) - heat(one) ||
        (report.tally ? Math.abs(growthOf(other)) - Math.abs(growthOf(one)) : 0),
    );
    this.scroller = new Scroller(byId("methods"), ENTRY_HEIGHT, (index) =>
      this.makeEntry(this.listed[index]),
    );
    for (const column of this.columns) {
      const button = byId("columns").appendChild(make("button", column.className, column.title));
      button.addEventListener("click", () => this.sortBy(column, button));
    }
    for (const verdict of VERDICTS)
      if (report.tally && numberOf(report.tally, verdict))
        this.addFilter(verdict, numberOf(report.tally, verdict));
    byId("sidebar").classList.toggle("wide", this.columns.length > 4);
    byId("search").addEventListener("input", () => this.update());
    this.update();
  }

  /**
   * @param {string} verdict
   * @param {number} count
   */
  addFilter(verdict, count) {
    const button = byId("verdicts").appendChild(
      make("button", `dotted ${verdict}`, `${grouped(count)} ${verdict}`),
    );
    button.addEventListener("click", () => {
      if (!this.verdicts.delete(verdict)) this.verdicts.add(verdict);
      button.setAttribute("aria-pressed", `${this.verdicts.has(verdict)}`);
      this.update();
    });
  }

  /**
   * One way, then the other, then as at first.
   * @param {Column} column
   * @param {HTMLElement} button
   */
  sortBy(column, button) {
    const isAgain = column === this.sortedBy;
    this.sortedBy = isAgain && this.direction < 0 ? undefined : column;
    this.direction = isAgain ? -1 : 1;
    for (const each of byId("columns").children) each.removeAttribute("data-order");
    const descends = column.className.includes("figure") === this.direction > 0;
    if (this.sortedBy) button.dataset.order = descends ? "↓" : "↑";
    this.update();
  }

  update() {
    const matches = matcherFor(inputById("search").value);
    const { sortedBy, direction, verdicts, entries } = this;
    this.listed = entries.filter(
      (entry) => (!verdicts.size || verdicts.has(entry.verdict)) && entry.sides.some(matches),
    );
    if (sortedBy)
      this.listed = this.listed
        .map((entry) => ({ entry, key: sortedBy.key(entry) }))
        .sort((one, other) =>
          one.key < other.key ? -direction : one.key > other.key ? direction : 0,
        )
        .map(({ entry }) => entry);
    const some = this.listed.length < entries.length ? `${grouped(this.listed.length)} of ` : "";
    byId("count").textContent = some + counted(entries.length, "method");
    this.scroller.element.scrollTop = 0;
    this.scroller.reset(this.listed.length);
  }

  /**
   * An address in the search leads to its instruction.
   * @param {ListedEntry} entry
   */
  linkFor(entry) {
    const at = parseAddress(inputById("search").value.trim());
    const side = at === null ? -1 : entry.sides.findIndex((method) => holds(method, at));
    return linkTo(at === null || side < 0 ? { entry } : { entry, at, side });
  }

  /** @param {ListedEntry} entry */
  makeEntry(entry) {
    const cells = this.columns.map((column) => make("span", column.className, column.text(entry)));
    if (entry.verdict) cells[0].classList.add("dotted", entry.verdict);
    const row = make("a", entry.record.firstChild ? "entry" : "entry no-code", ...cells);
    row.querySelectorAll("span.share").forEach((cell, side) => {
      cell.setAttribute("style", `--heat: ${Math.sqrt(shareOf(entry.sides[side])).toFixed(3)}`);
    });
    const title = [entry.method.name, entry.method.tier, entry.verdict].filter(Boolean).join("\n");
    return having(row, {
      href: this.linkFor(entry),
      title,
      tabindex: -1,
      "aria-current": `${entry === this.current}`,
    });
  }

  /** @param {ListedEntry | undefined} entry */
  markOpen(entry) {
    this.current = entry;
    this.scroller.redraw();
    const index = entry ? this.listed.indexOf(entry) : -1;
    if (index >= 0) this.scroller.reveal(index, false);
  }

  /** @param {number} distance  from the open method; with 0, it is opened again, or else the first */
  step(distance) {
    const index = this.current ? this.listed.indexOf(this.current) : -1;
    const entry = this.listed[Math.max(0, Math.min(index + distance, this.listed.length - 1))];
    if (!entry) return;
    this.current = entry;
    location.hash = this.linkFor(entry);
  }
}
