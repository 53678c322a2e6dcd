/** @file The control-flow graph of the open method: its scope, folds and zoom. */
import { Flow } from "./blocks.js";
import { blockName, hottestOf, loopsAround } from "./code.js";
import { byId, having, hit, make, showNotice } from "./dom.js";
import { drawNodes, layoutLibrary } from "./drawing.js";
import { chooseNodes, ownersOf } from "./folds.js";
import { counted, grouped, hex, percent } from "./format.js";
import { itemsOfNode, nodeElement } from "./nodes.js";
import { mostOf } from "./records.js";

/** @typedef {import("./code.js").Block} GraphBlock */
/** @typedef {import("./blocks.js").FlowNode} GraphNode */

/** Code is not drawn smaller than this. Further out, the nodes are laid out again as labels. */
const LEAST_CODE_SCALE = 0.65;
const MOST_CODE_SCALE = 2;
const MOST_FAR_SCALE = 1.2;
/** A graph opens no smaller than this, at which its labels can still be read. */
const LEAST_OPENING_SCALE = 0.6;
/** `step` stops at runs with this much of the hottest one's samples. */
const HOT_RUN_SHARE = 0.1;

/** @param {import("./code.js").Item | undefined} item  at the cursor. Returns "" if there is one. */
export function whyNoGraph(item) {
  if (!layoutLibrary())
    return "This jitdis was built with JITDIS_GRAPHS=OFF, so it draws no graphs.";
  return item?.block
    ? ""
    : "This listing has no blocks, and so no graph: it was made with --linear.";
}

export class Graph {
  element = byId("graph");
  canvas = make("div", "canvas");
  frame = make("div", "frame", this.canvas);
  /** @type {Map<GraphNode, HTMLElement>} */
  elements = new Map();
  /** @type {Map<GraphBlock, GraphNode>} */
  owners = new Map();
  /** @type {import("./cells.js").Subject | undefined} */
  subject;
  /** @type {Flow | undefined} */
  flow;
  /** @type {GraphBlock | undefined} the header of the loop that is drawn, or else all is */
  scope;
  /** @type {Set<GraphBlock>} those of the folds that the reader has opened */
  opened = new Set();
  /** @type {Set<GraphBlock>} the first of each long run that the reader wants whole */
  whole = new Set();
  size = { width: 1, height: 1 };
  scale = 1;
  isFar = false;
  showsExits = false;
  showsAll = false;
  /** How many nodes are too far from the cursor to be drawn. */
  leftOut = 0;

  /** @param {import("./listing.js").Listing} listing  Its cursor is the graph's too. */
  constructor(listing) {
    this.listing = listing;
    const { element } = this;
    element.append(this.frame);
    element.addEventListener("click", (event) => this.click(event));
    element.addEventListener("dblclick", (event) => {
      if (this.isFar && hit(event, ".block")) this.follow();
    });
    element.addEventListener("pointerdown", (event) => {
      if (event.target !== element && !hit(event, ".block"))
        element.setPointerCapture(event.pointerId);
    });
    element.addEventListener("pointermove", (event) => {
      if (element.hasPointerCapture(event.pointerId))
        element.scrollBy(-event.movementX, -event.movementY);
    });
    element.addEventListener(
      "wheel",
      (event) => {
        if (!event.ctrlKey) return;
        event.preventDefault();
        this.zoomBy(event.deltaY < 0 ? 1.1 : 1 / 1.1);
      },
      { passive: false },
    );
  }

  /** The node that the cursor is in, if that is drawn. */
  get current() {
    const block = this.listing.item?.block;
    return block && this.owners.get(block);
  }

  /** @param {import("./cells.js").Subject} subject  Shows the block at the cursor. */
  open(subject) {
    const centre = this.listing.item?.block;
    if (!centre) return;
    const isNew = subject !== this.subject;
    if (isNew) {
      this.subject = subject;
      this.opened.clear();
      this.whole.clear();
    }
    if (isNew || !this.flow?.runOf.has(centre))
      this.flow = new Flow(subject.code.blocks, centre, this.showsExits);
    if (isNew || (this.scope && !loopsAround(centre).includes(this.scope)))
      this.setScope(this.flow.scopeAround(centre));
    else if (this.current?.kind !== "run") this.draw();
    this.showTools();
    this.showCursor();
  }

  /** @param {GraphBlock | undefined} scope */
  setScope(scope) {
    this.scope = scope;
    this.fit();
    this.zoomTo(Math.max(this.scale, LEAST_OPENING_SCALE));
    this.showCursor();
  }

  widen() {
    if (this.scope) this.setScope(this.scope.outer);
  }

  draw() {
    const { subject, scope, opened, showsAll, isFar } = this;
    const centre = this.listing.item?.block;
    if (!subject || !this.flow || !centre) return;
    const { nodes, total } = chooseNodes(this.flow, { scope, centre, opened, showsAll });
    const mostWeight = mostOf(nodes, (node) => node.weight);
    this.leftOut = total - nodes.length;
    this.owners = ownersOf(nodes);
    this.elements = new Map(
      nodes.map((node) => {
        const isWhole = this.whole.has(node.blocks[0]);
        return [node, nodeElement(subject, node, { isFar, isWhole, mostWeight })];
      }),
    );
    byId("flow").classList.toggle("far", isFar);
    this.size = drawNodes(this.canvas, this.elements, { ...subject, flow: this.flow, isFar });
    this.zoomTo(this.scale);
    this.showTools();
    this.markCursor();
  }

  showTools() {
    const exitCount = this.flow?.exitCount ?? 0;
    byId("exits").hidden = !exitCount;
    byId("exits").textContent =
      `${this.showsExits ? "Hide" : "Show"} ${counted(exitCount, "side exit")}`;
    byId("unfold").textContent = "All blocks";
    byId("unfold").ariaPressed = `${this.showsAll}`;
    const hotCount = this.hotRuns.length;
    byId("stops").textContent = hotCount ? counted(hotCount, "hot block") : "";
    if (this.leftOut || !this.subject?.code.crash)
      showNotice(
        this.leftOut
          ? `These are the ${grouped(this.elements.size)} nearest of ${counted(this.elements.size + this.leftOut, "block")}. Follow a branch, or pick a row of the listing, to see others.`
          : "",
      );
  }

  /** The loops around the cursor, or else those around the scope, to choose from. */
  showScopes() {
    const around = loopsAround(this.listing.item?.block);
    const loops = !this.scope || around.includes(this.scope) ? around : loopsAround(this.scope);
    const buttons = [undefined, ...loops.reverse()].map((scope) => {
      const share = percent(
        this.flow?.weightIn(scope) ?? 0,
        this.subject?.entry.method.profileWeight ?? 0,
      );
      const name = scope ? `loop ${blockName(scope)}` : "Whole method";
      const button = make("button", "", name, share && make("span", "where", ` ${share}`));
      button.addEventListener("click", () => {
        this.setScope(scope);
        this.element.focus();
      });
      return having(button, {
        "aria-pressed": `${scope === this.scope}`,
        title: scope?.summary ?? "",
      });
    });
    byId("scopes").replaceChildren(...buttons);
  }

  markCursor() {
    const { current } = this;
    const address = hex(this.listing.item?.address ?? 0n);
    for (const [node, element] of this.elements)
      element.classList.toggle("current", node === current);
    for (const row of this.canvas.querySelectorAll("[data-address]"))
      row.classList.toggle("cursor", row.getAttribute("data-address") === address);
    this.showScopes();
    this.cursorElement?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  get cursorElement() {
    return this.canvas.querySelector(".cursor") ?? this.canvas.querySelector(".current");
  }

  showCursor() {
    this.markCursor();
    this.cursorElement?.scrollIntoView({ block: "center", inline: "center" });
    this.listing.scroller.reveal(this.listing.cursor, true);
  }

  /** @param {MouseEvent} event */
  click(event) {
    const element = hit(event, ".block");
    const node = [...this.elements].find(([, each]) => each === element)?.[0];
    if (!node) return;
    const address = hit(event, "[data-address]")?.getAttribute("data-address");
    this.listing.goTo(0, address ? BigInt(address) : hottestOf(itemsOfNode(node)).address);
    if (hit(event, ".gap")) this.whole.add(node.blocks[0]);
    else if (node.kind === "run") return;
    for (const block of node.kind === "cold" ? node.blocks : [node.blocks[0]])
      this.opened.add(block);
    this.draw();
    this.showCursor();
  }

  /** From afar, goes in to the cursor's code. There, follows its branch or call. */
  follow() {
    if (this.isFar) this.setDistance(false, 1);
    else this.listing.follow(true);
  }

  /** Hottest first. */
  get hotRuns() {
    const runs = this.flow?.runs.filter((run) => run.weight) ?? [];
    const least = HOT_RUN_SHARE * mostOf(runs, (run) => run.weight);
    return runs.filter((run) => run.weight >= least).sort((a, b) => b.weight - a.weight);
  }

  /** @param {1 | -1} direction  to the next hot block, going round */
  step(direction) {
    const { hotRuns, subject } = this;
    if (!subject || !hotRuns.length) return;
    const index = hotRuns.findIndex((run) =>
      run.blocks.some((b) => b === this.listing.item?.block),
    );
    const run = hotRuns.at(index < 0 ? 0 : (index + direction) % hotRuns.length) ?? hotRuns[0];
    this.listing.goTo(0, hottestOf(itemsOfNode(run)).address);
    this.open(subject);
  }

  toggleExits() {
    this.showsExits = !this.showsExits;
    this.flow = undefined;
    this.owners.clear();
    if (this.subject) this.open(this.subject);
  }

  toggleAll() {
    this.showsAll = !this.showsAll;
    this.opened.clear();
    this.setScope(this.scope);
  }

  get fittingScale() {
    const { clientWidth, clientHeight } = this.element;
    return Math.min(clientWidth / this.size.width, clientHeight / this.size.height);
  }

  /** Shows all of it: with its code if that can then be read. */
  fit() {
    this.isFar = true;
    this.draw();
    /* Nodes with code are the larger, so those are not laid out unless they may fit. */
    if (this.fittingScale >= 1) {
      this.setDistance(false, 1);
      if (this.fittingScale < LEAST_CODE_SCALE) this.setDistance(true, 1);
    }
    this.zoomTo(Math.min(this.fittingScale, this.isFar ? MOST_FAR_SCALE : 1));
  }

  /**
   * @param {boolean} isFar
   * @param {number} scale
   */
  setDistance(isFar, scale) {
    this.isFar = isFar;
    this.scale = scale;
    this.draw();
    this.showCursor();
  }

  /** @param {number} factor */
  zoomBy(factor) {
    const wanted = this.scale * factor;
    if (this.isFar && wanted > MOST_FAR_SCALE) this.setDistance(false, LEAST_CODE_SCALE);
    else if (!this.isFar && wanted < LEAST_CODE_SCALE) this.setDistance(true, 1);
    else this.zoomTo(Math.max(wanted, Math.min(this.fittingScale, LEAST_OPENING_SCALE)));
  }

  /** @param {number} wanted  What is in the middle stays there. */
  zoomTo(wanted) {
    const { element, size } = this;
    const scale = Math.min(wanted, MOST_CODE_SCALE);
    const ratio = scale / this.scale;
    const left = (element.scrollLeft + element.clientWidth / 2) * ratio - element.clientWidth / 2;
    const top = (element.scrollTop + element.clientHeight / 2) * ratio - element.clientHeight / 2;
    this.scale = scale;
    this.canvas.style.setProperty("--scale", `${scale}`);
    this.frame.style.width = `${Math.floor(size.width * scale)}px`;
    this.frame.style.height = `${Math.floor(size.height * scale)}px`;
    element.scrollTo(left, top);
  }
}
