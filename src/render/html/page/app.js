/** @file Showing the place that the URL names. */
import { unpackCode } from "./code.js";
import { byId, inputById, showNotice } from "./dom.js";
import { hex } from "./format.js";
import { Graph, whyNoGraph } from "./graph.js";
import { describeCrash, showHeading, whyNoCode } from "./heading.js";
import { inspect } from "./inspector.js";
import { Listing } from "./listing.js";
import { overviewOf } from "./overview.js";
import { textOf } from "./records.js";
import { linkTo, parsePlace } from "./route.js";
import { Sidebar } from "./sidebar.js";
import { SourcePane } from "./source.js";

export class App {
  listing = new Listing(() => this.followCursor());
  graph = new Graph(this.listing);
  source = new SourcePane(this.listing);
  /** @type {import("./cells.js").Subject | undefined} */
  subject;
  /** The section that is shown, or "". */
  view = "";
  /** Counts navigations, so that a slow one gives way to a later one. */
  turn = 0;
  isNavigating = false;
  /** Browsers limit how often the URL may change, so it waits until a repeating key is let go. */
  isKeyHeld = false;

  /** @param {import("./records.js").Report} report */
  constructor(report) {
    this.report = report;
    this.sidebar = new Sidebar(report);
  }

  /** @param {string} view */
  showView(view) {
    this.view = view;
    const code = view && view !== "overview" ? this.subject?.code : undefined;
    const isDiff = !!this.report.tally;
    const hasSource = view === "code" && !!code?.excerpts.length;
    const shown = {
      overview: view === "overview",
      heading: view !== "overview",
      tools: code,
      panes: code,
      inspector: code,
      views: !isDiff,
      unfold: isDiff || view === "graph",
      flow: view === "graph",
      zoom: view === "graph",
      exits: false,
      find: view === "code",
      source: hasSource,
      "show-source": hasSource,
      dim: code?.rows.some((row) => row.items.some((item) => item?.role)),
    };
    for (const [id, isShown] of Object.entries(shown)) byId(id).hidden = !isShown;
    byId("show-listing").setAttribute("aria-pressed", `${view === "code"}`);
    byId("show-graph").setAttribute("aria-pressed", `${view === "graph"}`);
  }

  /** Where a report opens if the URL does not say: at a crash, or at its only method. */
  get firstPlace() {
    const { entries, profile } = this.report;
    const crashed = (/** @type {string} */ part) =>
      entries.find((entry) => textOf(entry.record, "crash") === part);
    const entry =
      crashed("method") ??
      crashed("window") ??
      (entries.length === 1 && !profile ? entries[0] : undefined);
    return entry && { entry };
  }

  async navigate() {
    const turn = ++this.turn;
    const fragment = location.hash.slice(1);
    const place = fragment ? parsePlace(this.report, fragment) : this.firstPlace;
    this.setNavigating(true);
    this.sidebar.markOpen(place?.entry);
    const subject = place && (await this.load(place.entry));
    if (turn !== this.turn) return;
    showNotice("");
    if (place) showHeading(place.entry);
    if (!place) this.showOverview(fragment);
    else if (typeof subject === "object") this.showCode(subject, place);
    else {
      this.showView("");
      showNotice(subject ?? "");
    }
    this.setNavigating(false);
  }

  /** @param {boolean} isNavigating */
  setNavigating(isNavigating) {
    this.isNavigating = isNavigating;
    document.body.setAttribute("aria-busy", `${isNavigating}`);
  }

  /** Everything that depends on the listing's cursor follows it. */
  followCursor() {
    const { subject, listing, source } = this;
    if (!subject) return;
    inspect(subject, listing, (frame) => source.choose(frame));
    source.follow(listing.item);
    if (this.view === "graph") this.graph.markCursor();
    this.rememberPlace();
  }

  /** Puts the cursor in the URL, for a link to it and for Back. */
  rememberPlace() {
    const { subject, view } = this;
    const { item } = this.listing;
    if (!subject || !item || this.isNavigating || this.isKeyHeld || byId("panes").hidden) return;
    const { address: at, side } = item;
    history.replaceState(
      null,
      "",
      linkTo({ entry: subject.entry, at, side, isGraph: view === "graph" }),
    );
  }

  startSearch() {
    if (!byId("sidebar").offsetWidth) byId("show-methods").click();
    inputById("search").select();
  }

  /**
   * @param {import("./records.js").Entry} entry
   * @returns {Promise<import("./cells.js").Subject | string>} or else why there is no code
   */
  async load(entry) {
    const { report, subject } = this;
    if (subject?.entry === entry) return subject;
    if (!entry.record.firstChild) return whyNoCode(report, entry);
    try {
      return { report, entry, code: await unpackCode(entry.record), destinations: new Map() };
    } catch (error) {
      return `This code cannot be unpacked. The file is damaged, or the browser too old (${error}).`;
    }
  }

  /** @param {string} fragment */
  showOverview(fragment) {
    document.title = "jitdis";
    if (!byId("overview").firstChild)
      for (const part of overviewOf(this.report)) byId("overview").append(part);
    this.showView("overview");
    this.takeFocus();
    if (fragment && fragment !== "overview")
      showNotice(`Nothing in this report is at #${fragment}.`);
  }

  /**
   * @param {import("./cells.js").Subject} subject
   * @param {import("./route.js").Place} place
   */
  showCode(subject, { at, side = 0, isGraph }) {
    const { code, entry } = subject;
    const { listing } = this;
    const isNew = subject !== this.subject;
    this.subject = subject;
    this.showView("code");
    if (code.crash) showNotice(describeCrash(code.crash));
    if (isNew) {
      listing.open(subject);
      this.source.open(subject);
    } else listing.showTools();

    const hasChanges = code.rows.some((row) => row.verdict);
    if (at !== undefined) {
      if (!listing.goTo(side, at)) {
        showNotice(`${hex(at)} is not in this method.`);
        listing.moveTo(listing.cursor, true);
      }
    } else if (code.crash) listing.goTo(0, BigInt(code.crash.pc));
    else if (hasChanges) listing.moveTo(listing.hottestStop, true);
    else if (code.hottest) listing.goTo(code.hottest.side, code.hottest.address);
    else if (!isGraph || !listing.goTo(0, entry.method.address)) listing.moveTo(0, true);

    if (isGraph && !entry.verdict) {
      const why = whyNoGraph(listing.item);
      if (why) showNotice(why);
      else {
        this.showView("graph");
        this.graph.open(subject);
      }
    }
    this.takeFocus();
  }

  /** Keys then move in what is shown, unless the reader is busy with the methods. */
  takeFocus() {
    if (!document.activeElement?.closest("#sidebar input, #methods:focus")) this.focusView();
  }

  focusView() {
    byId(this.view === "code" ? "rows" : this.view || "rows").focus({ preventScroll: true });
  }

  /** @param {boolean} isGraph  The cursor's place is kept. */
  switchView(isGraph) {
    const { subject, view, listing } = this;
    if (!subject || this.report.tally || view !== (isGraph ? "code" : "graph")) return;
    location.hash = linkTo({ entry: subject.entry, at: listing.item?.address, isGraph });
  }
}
