/** @file A list of any length, of which only the rows in view are elements. */
import { make } from "./dom.js";

/** Browsers limit an element's height, so a longer list scrolls faster than its scroll bar. */
const MOST_PIXELS = 8e6;
const SPARE_ROWS = 12;

export class Scroller {
  count = 0;
  /** @type {Map<number, HTMLElement>} */
  shown = new Map();
  sheet = make("div", "sheet");
  spacer = make("div", "spacer", this.sheet);

  /**
   * @param {HTMLElement} element
   * @param {number} rowHeight
   * @param {(index: number) => HTMLElement} makeRow
   */
  constructor(element, rowHeight, makeRow) {
    this.element = element;
    this.rowHeight = rowHeight;
    this.makeRow = makeRow;
    element.style.setProperty("--row", `${rowHeight}px`);
    element.append(this.spacer);
    element.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(element);
  }

  /** @param {number} count */
  reset(count) {
    this.count = count;
    this.spacer.style.height = `${Math.min(count * this.rowHeight, MOST_PIXELS)}px`;
    this.redraw();
  }

  /** Pixels of rows for each pixel of scrolling. */
  get speed() {
    const view = this.element.clientHeight;
    return Math.max(1, (this.count * this.rowHeight - view) / (MOST_PIXELS - view));
  }

  get rowsInView() {
    return Math.floor(this.element.clientHeight / this.rowHeight);
  }

  /** Makes the rows again. */
  redraw() {
    this.shown.clear();
    this.sheet.replaceChildren();
    this.draw();
  }

  /** Keeps the rows that stay in view, and with them any text that is selected. */
  draw() {
    const { scrollTop } = this.element;
    const top = scrollTop * this.speed;
    const firstInView = Math.floor(top / this.rowHeight);
    const first = Math.max(0, Math.min(firstInView, this.count) - SPARE_ROWS);
    const end = Math.min(this.count, firstInView + this.rowsInView + SPARE_ROWS);
    for (const [index, row] of this.shown)
      if (index < first || index >= end) {
        row.remove();
        this.shown.delete(index);
      }
    /** @type {HTMLElement | null} */
    let next = null;
    for (let index = end - 1; index >= first; index--) {
      /** @type {HTMLElement} */
      const row = this.shown.get(index) ?? this.sheet.insertBefore(this.makeRow(index), next);
      row.dataset.index = `${index}`;
      this.shown.set(index, row);
      next = row;
    }
    this.sheet.style.top = `${scrollTop - top + first * this.rowHeight}px`;
  }

  /**
   * Scrolls as little as will do, or if `isJump`, so that there is room around the row.
   * @param {number} index
   * @param {boolean} isJump
   */
  reveal(index, isJump) {
    const view = this.element.clientHeight;
    if (!view) return;
    const top = this.element.scrollTop * this.speed;
    const start = index * this.rowHeight;
    const end = start + this.rowHeight;
    if (start < top || end > top + view)
      this.element.scrollTop =
        (isJump ? start - view * 0.4 : start < top ? start : end - view) / this.speed;
    this.draw();
  }
}
