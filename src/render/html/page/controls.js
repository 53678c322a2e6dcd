/** @file What the buttons and keys do. */
import { byId, hit, inputById, make } from "./dom.js";
import { toggleRegister } from "./registers.js";
import { rowAsText } from "./rows.js";
import { startTheme, toggleTheme } from "./theme.js";

/** @typedef {import("./app.js").App} ControlledApp */

/**
 * @typedef {object} Command
 * @property {string[]} keys  The first is shown in the help.
 * @property {string} help
 * @property {() => void} run
 * @property {string} [button]  its id
 * @property {string[]} [views]  the only ones that it works in
 */

const ZOOM_STEP = 1.25;

/**
 * Switches a class of the page, and shows that on its button.
 * @param {string} className
 * @param {string} button
 */
function switcher(className, button) {
  return () => {
    document.body.classList.toggle(className);
    byId(button).ariaPressed = `${byId(button).ariaPressed !== "true"}`;
  };
}

/**
 * @param {ControlledApp} app
 * @returns {Command[]}
 */
function commandsOf(app) {
  const { listing, graph, sidebar } = app;
  const views = ["code", "graph"];
  const stepper = () => (app.view === "graph" ? graph : listing);
  const keysDialog = /** @type {HTMLDialogElement} */ (byId("keys"));
  return [
    { keys: ["/"], help: "Search the methods", run: () => app.startSearch() },
    { keys: ["]"], help: "Next method", run: () => sidebar.step(1) },
    { keys: ["["], help: "Previous method", run: () => sidebar.step(-1) },
    { keys: ["o"], help: "Overview", run: () => (location.hash = "overview") },
    {
      keys: ["j"],
      help: "Next row (also ↓, PgDn, End)",
      views,
      run: () => listing.moveTo(listing.cursor + 1, false),
    },
    {
      keys: ["k"],
      help: "Previous row (also ↑, PgUp, Home)",
      views,
      run: () => listing.moveTo(listing.cursor - 1, false),
    },
    {
      keys: ["Enter"],
      help: "Follow the branch or call, or open the fold",
      views,
      run: () => stepper().follow(),
    },
    { keys: ["u", "Backspace"], help: "Go back", run: () => history.back() },
    {
      keys: ["f"],
      help: "Find in the code",
      views: ["code"],
      run: () => inputById("find").select(),
    },
    {
      keys: ["n"],
      help: "Next match, change, hot instruction or hot block",
      views,
      button: "next",
      run: () => stepper().step(1),
    },
    {
      keys: ["N"],
      help: "The previous one",
      views,
      button: "previous",
      run: () => stepper().step(-1),
    },
    {
      keys: ["r"],
      help: "Light up each register of the row in turn",
      views,
      run: lightNextRegister,
    },
    {
      keys: ["a"],
      help: "All rows of a diff, or all blocks of a graph",
      views,
      button: "unfold",
      run: () => stepper().toggleAll(),
    },
    {
      keys: ["d"],
      help: "Dim the overhead: checks, barriers, spills and so on",
      views,
      button: "dim",
      run: switcher("dims", "dim"),
    },
    {
      keys: ["s"],
      help: "Show or hide the source",
      views: ["code"],
      button: "show-source",
      run: switcher("no-source", "show-source"),
    },
    {
      keys: ["m"],
      help: "Show or hide the methods",
      button: "show-methods",
      run: switcher("no-methods", "show-methods"),
    },
    { keys: ["g"], help: "Graph or listing", run: () => app.switchView(app.view === "code") },
    {
      keys: ["+", "="],
      help: "Zoom in (also Ctrl and the wheel)",
      views: ["graph"],
      button: "zoom-in",
      run: () => graph.zoomBy(ZOOM_STEP),
    },
    {
      keys: ["-"],
      help: "Zoom out",
      views: ["graph"],
      button: "zoom-out",
      run: () => graph.zoomBy(1 / ZOOM_STEP),
    },
    {
      keys: ["0"],
      help: "Fit the graph",
      views: ["graph"],
      button: "zoom-fit",
      run: () => graph.fit(),
    },
    {
      keys: ["w"],
      help: "Widen the graph to the loop around it, or the method",
      views: ["graph"],
      run: () => graph.widen(),
    },
    {
      keys: ["x"],
      help: "Side exits in the graph",
      views: ["graph"],
      button: "exits",
      run: () => graph.toggleExits(),
    },
    { keys: ["t"], help: "Light or dark", button: "theme", run: toggleTheme },
    {
      keys: ["Escape"],
      help: "Leave a box, end the finding, or put out the register",
      run: () => {
        toggleRegister("");
        listing.endFinding();
      },
    },
    { keys: ["?"], help: "These keys", button: "show-keys", run: () => keysDialog.showModal() },
  ];
}

function lightNextRegister() {
  const registers = [...document.querySelectorAll(".cursor [data-register]")];
  const partsOf = (/** @type {Element | undefined} */ element) =>
    element?.getAttribute("data-register") ?? "";
  const choices = [...new Set(registers.map(partsOf))];
  const lit = partsOf(registers.filter((element) => element.matches(".lit")).pop());
  toggleRegister(choices[choices.indexOf(lit) + 1] ?? "");
}

/**
 * The arrows and their like move in the methods if those have the focus, and else in the code.
 * @param {ControlledApp} app
 * @param {KeyboardEvent} event
 * @returns {boolean} whether it was such a key
 */
function move({ sidebar, listing, view }, event) {
  const isInSidebar = !!hit(event, "#sidebar");
  const page = (isInSidebar ? sidebar : listing).scroller.rowsInView;
  /** @type {Record<string, number | undefined>} */
  const distances = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page };
  if (!hit(event, "input")) Object.assign(distances, { End: Infinity, Home: -Infinity });
  const distance = distances[event.key];
  if (!distance || (!isInSidebar && view !== "code")) return false;
  if (isInSidebar) sidebar.step(distance);
  else listing.moveTo(listing.cursor + distance, false);
  return true;
}

/**
 * @param {ControlledApp} app
 * @param {Command[]} commands
 * @param {KeyboardEvent} event
 * @returns {boolean} whether the page has dealt with it
 */
function handleKey(app, commands, event) {
  const { key } = event;
  const isAltGraph = event.getModifierState("AltGraph");
  if (hit(event, "dialog") || (!isAltGraph && (event.ctrlKey || event.metaKey || event.altKey)))
    return false;
  if (move(app, event)) return true;
  if (key === "Enter" && hit(event, "#find")) app.listing.step(event.shiftKey ? -1 : 1);
  else if (
    (key === "Enter" && hit(event, "#search, #methods")) ||
    (key === "Escape" && hit(event, "input"))
  ) {
    if (key === "Enter") app.sidebar.step(0);
    if (hit(event, "#find")) app.listing.endFinding();
    if (event.target instanceof HTMLElement) event.target.blur();
    app.focusView();
  } else if (hit(event, "input") || (key === "Enter" && hit(event, "a, button"))) return false;
  else {
    const command = commands.find(
      ({ keys, views }) => keys.includes(key) && (!views || views.includes(app.view)),
    );
    command?.run();
    return !!command;
  }
  return true;
}

/** @param {ClipboardEvent} event */
function copyRows(event) {
  const selection = getSelection();
  if (!selection?.rangeCount || selection.isCollapsed) return;
  const range = selection.getRangeAt(0);
  const { commonAncestorContainer: within } = range;
  const holder = within instanceof Element ? within : within.parentElement;
  if (!holder?.closest(".sheet, .block") || holder.closest(".row > :not(.half), .half > *")) return;
  const rows = [...document.querySelectorAll("main .row")].filter((row) =>
    range.intersectsNode(row),
  );
  if (!rows.length) return;
  event.clipboardData?.setData("text/plain", rows.map((row) => `${rowAsText(row)}\n`).join(""));
  event.preventDefault();
}

/** @param {ControlledApp} app */
export function bindControls(app) {
  const commands = commandsOf(app);
  for (const { keys, help, button, run } of commands) {
    if (button) byId(button).addEventListener("click", run);
    byId("key-list").append(make("dt", "", make("kbd", "", keys[0])), make("dd", "", help));
  }
  byId("show-listing").addEventListener("click", () => app.switchView(false));
  byId("show-graph").addEventListener("click", () => app.switchView(true));
  document.addEventListener("keydown", (event) => {
    app.isKeyHeld = event.repeat;
    if (handleKey(app, commands, event)) event.preventDefault();
  });
  document.addEventListener("keyup", () => {
    const wasHeld = app.isKeyHeld;
    app.isKeyHeld = false;
    if (wasHeld) app.rememberPlace();
  });
  document.addEventListener("copy", copyRows);
  document.addEventListener("click", (event) => {
    const parts = hit(event, "[data-register]")?.getAttribute("data-register");
    if (parts) toggleRegister(parts);
  });
  startTheme();
}
