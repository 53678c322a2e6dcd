/** @file The control-flow graph of the open method. dagre lays it out. */
import { chooseBlocks } from "./blocks.js";
import { heatCell, isCrashSite, textCells } from "./cells.js";
import { byId, having, hit, make, shape, showNotice } from "./dom.js";
import { edgeKind, edgeShape } from "./edges.js";
import { counted, grouped, hex, percent } from "./format.js";
import { sumOf } from "./records.js";
import { linkTo } from "./route.js";

/** @typedef {import("./code.js").Block} GraphBlock */

const MOST_ROWS_IN_BLOCK = 24;

/** @returns {typeof import("@dagrejs/dagre") | undefined} */
function layoutLibrary() {
  return Reflect.get(window, "dagre");
}

/**
 * A long block keeps its start, its end and its hottest items.
 * @param {import("./cells.js").Subject} subject
 * @param {GraphBlock} block
 */
function blockRows(subject, block) {
  const items = block.items.filter((item) => item.repeats);
  const hottest = items.filter((item) => item.samples).sort((a, b) => b.weight - a.weight);
  const third = MOST_ROWS_IN_BLOCK / 3;
  const kept = new Set([
    ...items.slice(0, third),
    ...items.slice(-third),
    ...hottest.slice(0, third),
  ]);
  const isShown = items.map(
    (item) => items.length <= MOST_ROWS_IN_BLOCK || kept.has(item) || isCrashSite(subject, item),
  );
  return items.flatMap((item, index) => {
    if (!isShown[index])
      return isShown[index - 1]
        ? [make("div", "row gap", `⋯ ${isShown.indexOf(true, index) - index} more`)]
        : [];
    const heat = subject.code.hottest ? heatCell(subject, item) : null;
    return [
      make(
        "div",
        isCrashSite(subject, item) ? "row crash" : "row",
        heat,
        ...textCells(subject, item, true),
      ),
    ];
  });
}

/**
 * @param {import("./cells.js").Subject} subject
 * @param {GraphBlock} block
 */
function blockNode(subject, block) {
  const { entry } = subject;
  const [{ address, label }] = block.items;
  const weight = sumOf(block.items, (item) => item.weight);
  const title = make(
    "header",
    "",
    label > 0 && make("b", "", `L${label}`),
    having(make("a", "address", hex(address)), {
      href: linkTo({ entry, at: address }),
      title: "Show in the listing",
    }),
    block.isHeader && make("span", "loop", block.depth > 1 ? `loop, depth ${block.depth}` : "loop"),
    weight > 0 && make("span", "share", percent(weight, entry.method.profileWeight)),
  );
  const node = make(
    "div",
    block.depth ? "block in-loop" : "block",
    title,
    ...blockRows(subject, block),
  );
  if (weight)
    title.style.setProperty("--heat", Math.sqrt(weight / entry.method.weight).toFixed(3));
  return having(node, { "data-block": block.index });
}

export class Graph {
  element = byId("graph");
  canvas = make("div", "canvas");
  frame = make("div", "frame", this.canvas);
  /** @type {Map<GraphBlock, HTMLElement>} */
  nodes = new Map();
  /** @type {GraphBlock | undefined} */
  current;
  /** @type {import("./cells.js").Subject | undefined} */
  subject;
  size = { width: 1, height: 1 };
  scale = 1;
  total = 0;
  exitCount = 0;
  showsExits = false;

  constructor() {
    const { element } = this;
    element.append(this.frame);
    element.addEventListener("click", (event) => {
      const index = hit(event, ".block")?.getAttribute("data-block");
      const block = index && this.subject?.code.blocks[Number(index)];
      if (!block || !this.subject) return;
      this.select(block);
      const place = { entry: this.subject.entry, at: block.items[0].address, isGraph: true };
      history.replaceState(null, "", linkTo(place));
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
        this.zoomTo(this.scale * (event.deltaY < 0 ? 1.1 : 1 / 1.1));
      },
      { passive: false },
    );
  }

  /**
   * @param {import("./cells.js").Subject} subject
   * @param {GraphBlock | undefined} centre
   */
  open(subject, centre) {
    const dagre = layoutLibrary();
    if (!dagre || !centre) {
      this.element.hidden = true;
      return showNotice(
        dagre
          ? "This listing has no blocks, and so no graph: it was made with --linear."
          : "This jitdis was built without dagre, which lays out graphs. Install npm, then configure and build it again.",
      );
    }
    const isNew = subject !== this.subject;
    if (isNew || !this.nodes.has(centre)) {
      this.subject = subject;
      this.draw(dagre, subject, centre);
      this.zoomTo(isNew ? Math.max(this.fittingScale, 0.8) : this.scale);
    }
    if (this.nodes.size < this.total)
      showNotice(
        `These are the ${grouped(this.nodes.size)} nearest of ${counted(this.total, "block")}. Follow a branch, or pick a row of the listing, to see others.`,
      );
    byId("exits").hidden = !this.exitCount;
    byId("exits").textContent = `Show ${counted(this.exitCount, "side exit")}`;
    byId("exits").setAttribute("aria-pressed", `${this.showsExits}`);
    this.select(centre);
    this.nodes.get(centre)?.scrollIntoView({ block: "center", inline: "center" });
  }

  toggleExits() {
    this.showsExits = !this.showsExits;
    this.nodes.clear();
    showNotice("");
    if (this.subject) this.open(this.subject, this.current);
  }

  /** @param {GraphBlock} block */
  select(block) {
    this.current = block;
    for (const [each, node] of this.nodes) node.classList.toggle("current", each === block);
  }

  /**
   * @param {typeof import("@dagrejs/dagre")} dagre
   * @param {import("./cells.js").Subject} subject
   * @param {GraphBlock} centre
   */
  draw(dagre, subject, centre) {
    const { code } = subject;
    const { chosen, total, exitCount } = chooseBlocks(code.blocks, centre, this.showsExits);
    this.exitCount = exitCount;
    this.total = total;
    this.nodes = new Map(chosen.map((block) => [block, blockNode(subject, block)]));
    this.canvas.replaceChildren(...this.nodes.values());

    const graph = new dagre.graphlib.Graph();
    graph.setGraph({ nodesep: 28, edgesep: 12, ranksep: 48, marginx: 24, marginy: 24 });
    for (const [block, node] of this.nodes)
      graph.setNode(`b${block.index}`, { width: node.offsetWidth, height: node.offsetHeight });
    for (const from of chosen)
      for (const to of from.successors.map((index) => code.blocks[index]))
        if (this.nodes.has(to))
          graph.setEdge(`b${from.index}`, `b${to.index}`, {
            kind: edgeKind(code, from, to),
            weight: 1 + Math.min(from.depth, to.depth),
          });
        else this.nodes.get(from)?.classList.add("goes-on");
    dagre.layout(graph);

    for (const [block, node] of this.nodes) {
      const { x, y, width, height } = graph.node(`b${block.index}`);
      node.style.left = `${x - width / 2}px`;
      node.style.top = `${y - height / 2}px`;
    }
    this.size = { width: graph.graph().width, height: graph.graph().height };
    const edges = shape("svg", this.size);
    for (const edge of graph.edges())
      edges.append(edgeShape(graph.node(edge.v), graph.node(edge.w), graph.edge(edge)));
    this.canvas.prepend(edges);
  }

  get fittingScale() {
    const { clientWidth, clientHeight } = this.element;
    return Math.min(1, clientWidth / this.size.width, clientHeight / this.size.height);
  }

  /** @param {number} wanted  What is in the middle stays there. */
  zoomTo(wanted) {
    const { element, size } = this;
    const scale = Math.max(Math.min(wanted, 2), this.fittingScale / 2);
    const ratio = scale / this.scale;
    const left = (element.scrollLeft + element.clientWidth / 2) * ratio - element.clientWidth / 2;
    const top = (element.scrollTop + element.clientHeight / 2) * ratio - element.clientHeight / 2;
    this.scale = scale;
    this.canvas.style.transform = `scale(${scale})`;
    this.frame.style.width = `${Math.floor(size.width * scale)}px`;
    this.frame.style.height = `${Math.floor(size.height * scale)}px`;
    element.scrollTo(left, top);
  }
}
