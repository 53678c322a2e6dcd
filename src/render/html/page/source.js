/** @file The source of the open method and of all that is inlined in it, linked with its code. */
import { hottestOf } from "./code.js";
import { byId, having, hit, make } from "./dom.js";
import { percent } from "./format.js";
import { describeFrame, fileName, nameElement } from "./names.js";
import { mostOf, sumOf } from "./records.js";
import { Scroller } from "./scroller.js";

/**
 * A function's title, a line of it, or a gap between its lines.
 * @typedef {object} SourceRow
 * @property {import("./code.js").Excerpt} [title]
 * @property {number} [number]
 * @property {string} text
 * @property {import("./code.js").Item[]} items  its code, with what is inlined there
 * @property {number} weight  of those
 */

const SOURCE_ROW_HEIGHT = 20;

/** @param {import("./code.js").Frame} frame */
function keyOfFrame({ name, file, line }) {
  return `${name}\t${file}\t${line}`;
}

/**
 * The items of each line and, under an empty line, of each function.
 * @param {import("./code.js").Code} code
 */
function itemsByPlace(code) {
  /** @type {Map<string, import("./code.js").Item[]>} */
  const found = new Map();
  for (const item of code.rows.flatMap((row) => row.items[0] ?? [])) {
    const frames = item.frames.flatMap((frame) => [frame, { ...frame, line: "" }]);
    for (const key of new Set(frames.map(keyOfFrame)))
      if (!found.get(key)?.push(item)) found.set(key, [item]);
  }
  return found;
}

/**
 * The lines in stretches without a gap. Since room is short, each loses the indentation that its
 * lines share, and steps of four blanks become two.
 * @param {Map<number, string>} lines
 */
function stretchesOf(lines) {
  /** @type {{number: number, text: string}[][]} */
  const stretches = [];
  for (const [number, text] of lines) {
    if (!lines.has(number - 1)) stretches.push([]);
    stretches[stretches.length - 1].push({ number, text });
  }
  return stretches.map((stretch) => {
    const indents = stretch.map(({ text }) => text.search(/\S/)).filter((indent) => indent >= 0);
    const shared = indents.reduce((least, indent) => Math.min(least, indent), Infinity);
    const isWide = !indents.some((indent) => (indent - shared) % 4 === 2);
    const narrowed = (/** @type {string} */ blanks) =>
      blanks.slice(isWide ? blanks.length >> 1 : 0);
    return stretch.map(({ number, text }) => ({
      number,
      text: text.slice(shared).replace(/^ +/, narrowed),
    }));
  });
}

export class SourcePane {
  /** @type {SourceRow[]} */
  rows = [];
  /** @type {Map<string, SourceRow>} */
  byKey = new Map();
  /** @type {SourceRow | undefined} the line whose code is marked in the listing */
  chosen;
  /** @type {SourceRow[]} the lines of the cursor's frames */
  chain = [];
  /** @type {SourceRow | undefined} a line that was clicked, while the cursor is in its code */
  clicked;
  mostWeight = 0;
  profileWeight = 0;
  scroller = new Scroller(byId("source"), SOURCE_ROW_HEIGHT, (index) => this.makeRow(index));

  /** @param {import("./listing.js").Listing} listing */
  constructor(listing) {
    this.listing = listing;
    byId("source").addEventListener("click", (event) => {
      const index = hit(event, ".row")?.getAttribute("data-index");
      if (index && getSelection()?.isCollapsed) this.visit(this.rows[Number(index)]);
    });
  }

  /** @param {import("./cells.js").Subject} subject */
  open({ code, entry }) {
    const found = code.excerpts.length ? itemsByPlace(code) : undefined;
    this.byKey.clear();
    const functions = code.excerpts.map((excerpt) => {
      const rowAt = (/** @type {number | ""} */ line, /** @type {Partial<SourceRow>} */ rest) => {
        const key = keyOfFrame({ ...excerpt, line: `${line}` });
        const items = found?.get(key) ?? [];
        const row = { text: "", items, weight: sumOf(items, (item) => item.weight), ...rest };
        this.byKey.set(key, row);
        return row;
      };
      const lines = stretchesOf(excerpt.lines).flatMap((stretch, index) => [
        ...(index ? [{ text: "⋯", items: [], weight: 0 }] : []),
        ...stretch.map((line) => rowAt(line.number, line)),
      ]);
      return [rowAt("", { title: excerpt }), ...lines];
    });
    this.rows = functions
      .sort(([one], [other]) => other.weight - one.weight || other.items.length - one.items.length)
      .flat();
    this.mostWeight = mostOf(this.rows, (row) => (row.title ? 0 : row.weight));
    this.profileWeight = entry.method.profileWeight;
    const widest = mostOf(this.rows, (row) => row.text.length);
    this.scroller.element.style.setProperty("--widest", `${widest}ch`);
    this.scroller.element.scrollTo(0, 0);
    this.scroller.reset(this.rows.length);
  }

  /** @param {number} index */
  makeRow(index) {
    const row = this.rows[index];
    const { title, number, text, items, weight } = row;
    const heat =
      this.profileWeight > 0 && make("span", "heat", percent(weight, this.profileWeight));
    if (heat && weight && !title)
      heat.style.setProperty("--heat", Math.sqrt(weight / this.mostWeight).toFixed(3));
    const cells = title
      ? [nameElement(title.name, false), make("span", "where", fileName(title.file))]
      : [
          make("span", "line-number", `${number ?? ""}`),
          having(make("span", "line", text), { title: text.trim() }),
        ];
    const element = make("div", title ? "row title" : "row", heat, ...cells);
    element.classList.toggle("has-code", items.length > 0);
    this.markRow(element, row);
    return title ? having(element, { title: describeFrame({ ...title, line: "" }) }) : element;
  }

  /**
   * @param {HTMLElement} element
   * @param {SourceRow} row
   */
  markRow(element, row) {
    element.classList.toggle("chosen", row === this.chosen);
    element.classList.toggle("related", this.chain.includes(row));
  }

  /** @param {import("./code.js").Item | undefined} item  at the listing's cursor */
  follow(item) {
    this.chain = item?.frames.flatMap((frame) => this.byKey.get(keyOfFrame(frame)) ?? []) ?? [];
    if (!item || !this.clicked?.items.includes(item)) this.clicked = undefined;
    this.mark(this.clicked ?? this.chain[0]);
  }

  /** @param {import("./code.js").Frame} frame  one of the cursor's */
  choose(frame) {
    this.clicked = this.byKey.get(keyOfFrame(frame));
    this.mark(this.clicked);
  }

  /** @param {SourceRow | undefined} row */
  mark(row) {
    this.chosen = row;
    const items = new Set(row?.items);
    this.listing.relate((item) => items.has(item));
    if (row) this.scroller.reveal(this.rows.indexOf(row), true);
    for (const [index, element] of this.scroller.shown) this.markRow(element, this.rows[index]);
  }

  /**
   * Moves the listing to the line's hottest instruction, and then to each stretch of its code.
   * @param {SourceRow} row
   */
  visit(row) {
    const { items } = row;
    if (!items.length) return;
    const here = this.listing.item?.address ?? 0n;
    const starts = items.filter(
      ({ address }, i) => !i || items[i - 1].address + BigInt(items[i - 1].size) !== address,
    );
    const next = starts.find(({ address }) => address > here) ?? starts[0];
    const item = row === this.clicked ? next : hottestOf(items);
    this.clicked = row;
    this.listing.goTo(0, item.address);
  }
}
