/** @file The list of methods: searching, sorting and choosing. */
import { byId, having, inputById, make } from "./dom.js";
import { counted, grouped, parseAddress, percent, signed } from "./format.js";
import { nameContext, nameElement, shortName } from "./names.js";
import { VERDICTS, crashNote, growthOf, holds, numberOf, shareOf } from "./records.js";
import { linkTo } from "./route.js";
import { Scroller } from "./scroller.js";

/** @typedef {import("./records.js").Entry} ListedEntry */

/**
 * @typedef {object} Order
 * @property {string} title
 * @property {(entry: ListedEntry) => string | number} key  Text sorts upwards, numbers downwards.
 */

const ENTRY_HEIGHT = 40;

/**
 * @param {import("./records.js").Report} report
 * @returns {Order[]}
 */
function ordersOf({ tally, hasSamples }) {
  const shares = (tally ? ["Old", "New"] : ["Time"]).map((title, side) => ({
    title,
    key: (/** @type {ListedEntry} */ entry) => shareOf(entry.sides[side]),
  }));
  return [
    { title: "Name", key: ({ method }) => shortName(method.name).toLowerCase() },
    { title: "Tier", key: ({ method }) => method.tier },
    { title: "Bytes", key: (entry) => (tally ? growthOf(entry) : entry.method.size) },
    ...(hasSamples ? shares : []),
  ];
}

/**
 * @param {ListedEntry} entry
 * @returns {HTMLElement[]} a line with its name and share, and a line with the rest
 */
function entryLines(entry) {
  const { method, verdict, sides } = entry;
  const name = nameElement(method.name, false);
  if (verdict) name.classList.add("dotted", verdict);
  const shares = sides
    .filter(() => sides.some((side) => side?.samples))
    .map((side) => {
      const cell = make("span", "share", percent(shareOf(side), 1) || "–");
      cell.style.setProperty("--heat", Math.sqrt(shareOf(side)).toFixed(3));
      return cell;
    });
  const growth = verdict && growthOf(entry);
  const facts = {
    crashed: crashNote(entry),
    tier: method.tier,
    size: growth ? `${signed(growth)} bytes` : method.size > 0 && counted(method.size, "byte"),
    context: nameContext(method.name),
  };
  const cells = Object.entries(facts).map(([kind, text]) => text && make("span", kind, text));
  const [first, second] = [make("div", "", name), make("div", "", make("span", "about", ...cells))];
  (verdict ? second : first).append(...shares);
  return [first, second];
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
  /** Whether the open method was chosen since the search last changed. */
  isChosen = false;
  /** @type {Order | undefined} */
  sortedBy;
  direction = 1;
  /** @type {Set<string>} none means all */
  verdicts = new Set();

  /** @param {import("./records.js").Report} report */
  constructor(report) {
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
    for (const order of ordersOf(report)) {
      const button = byId("orders").appendChild(make("button", "", order.title));
      button.addEventListener("click", () => this.sortBy(order, button));
    }
    for (const verdict of VERDICTS)
      if (report.tally && numberOf(report.tally, verdict))
        this.addFilter(verdict, numberOf(report.tally, verdict));
    byId("search").addEventListener("input", () => {
      this.isChosen = false;
      this.update();
    });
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
   * @param {Order} order
   * @param {HTMLElement} button
   */
  sortBy(order, button) {
    const usual = this.entries.some((entry) => typeof order.key(entry) === "number") ? -1 : 1;
    const isAgain = order === this.sortedBy;
    this.sortedBy = isAgain && this.direction !== usual ? undefined : order;
    this.direction = isAgain ? -usual : usual;
    for (const each of byId("orders").children) each.removeAttribute("data-order");
    if (this.sortedBy) button.dataset.order = this.direction < 0 ? "↓" : "↑";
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
    const className = entry.record.firstChild ? "entry" : "entry no-code";
    const row = make("a", className, ...entryLines(entry));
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
    this.isChosen = true;
    this.scroller.redraw();
    const index = entry ? this.listed.indexOf(entry) : -1;
    if (index >= 0) this.scroller.reveal(index, false);
  }

  /** @param {number} distance  from the open method. After a search, any leads to the first hit. */
  step(distance) {
    const index = this.current && this.isChosen ? this.listed.indexOf(this.current) : -1;
    const entry = this.listed[Math.max(0, Math.min(index + distance, this.listed.length - 1))];
    if (!entry) return;
    this.current = entry;
    this.isChosen = true;
    location.hash = this.linkFor(entry);
  }
}
