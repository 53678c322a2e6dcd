/** @file Showing the place that the URL names. */
import { itemAt, unpackCode } from "./code.js";
import { byId, showNotice } from "./dom.js";
import { hex } from "./format.js";
import { Graph } from "./graph.js";
import { describeCrash, showHeading, whyNoCode } from "./heading.js";
import { Listing } from "./listing.js";
import { overviewOf } from "./overview.js";
import { numberOf } from "./records.js";
import { linkTo, parsePlace } from "./route.js";
import { Sidebar } from "./sidebar.js";

export class App {
  listing = new Listing();
  graph = new Graph();
  /** @type {import("./cells.js").Subject | undefined} */
  subject;
  /** The section that is shown, or "". */
  view = "";
  /** Counts navigations, so that a slow one gives way to a later one. */
  turn = 0;

  /** @param {import("./records.js").Report} report */
  constructor(report) {
    this.report = report;
    this.sidebar = new Sidebar(report);
  }

  /** @param {string} view */
  showView(view) {
    this.view = view;
    for (const id of ["overview", "code", "graph"]) byId(id).hidden = id !== view;
    byId("heading").hidden = view === "overview";
    byId("tools").hidden = !view;
    byId("views").hidden = !!this.report.tally;
    byId("unfold").hidden = !this.report.tally;
    byId("zoom").hidden = view !== "graph";
    byId("exits").hidden = true;
    byId("finder").hidden = view !== "code";
    byId("show-listing").setAttribute("aria-pressed", `${view === "code"}`);
    byId("show-graph").setAttribute("aria-pressed", `${view === "graph"}`);
  }

  /** Where a report opens if the URL does not say: at a crash, or at its only method. */
  get firstPlace() {
    const { entries, profile } = this.report;
    const crashed = entries.find((entry) => numberOf(entry.record, "crashed"));
    const entry = crashed ?? (entries.length === 1 && !profile ? entries[0] : undefined);
    return entry && { entry };
  }

  async navigate() {
    const turn = ++this.turn;
    const fragment = location.hash.slice(1);
    const place = fragment ? parsePlace(this.report, fragment) : this.firstPlace;
    document.body.setAttribute("aria-busy", "true");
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
    document.body.setAttribute("aria-busy", "false");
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
    if (isNew) listing.open(subject);

    const hasChanges = code.rows.some((row) => row.verdict);
    if (at !== undefined) {
      if (!listing.goTo(side, at)) showNotice(`${hex(at)} is not in this method.`);
    } else if (code.crash) listing.goTo(0, BigInt(code.crash.pc));
    else if (code.hottest && !hasChanges) listing.goTo(code.hottest.side, code.hottest.address);
    else listing.moveTo(hasChanges ? listing.rows.findIndex((row) => row.verdict) : 0, true);

    if (isGraph && !entry.verdict) {
      const start = at === undefined && !code.hottest && !code.crash;
      this.showView("graph");
      this.graph.open(
        subject,
        (start ? itemAt(code, 0, entry.method.address) : listing.item)?.block,
      );
    }
    if (!document.activeElement?.closest("#sidebar input, #methods:focus")) this.focusCode();
  }

  focusCode() {
    byId(this.view === "graph" ? "graph" : "rows").focus({ preventScroll: true });
  }

  /** @param {boolean} isGraph  The cursor's place is kept. */
  switchView(isGraph) {
    const { subject, view, graph, listing } = this;
    if (!subject || this.report.tally || view !== (isGraph ? "code" : "graph")) return;
    const hasMoved = !isGraph && graph.subject === subject && graph.current !== listing.item?.block;
    const item = hasMoved ? graph.current?.items[0] : listing.item;
    location.hash = linkTo({ entry: subject.entry, at: item?.address, isGraph });
  }
}
