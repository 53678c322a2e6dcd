/** @file What the buttons and keys do. */
import { byId, hit, inputById, make } from "./dom.js";
import { toggleRegister } from "./registers.js";

/** @typedef {import("./app.js").App} ControlledApp */

/**
 * @typedef {object} Command
 * @property {string[]} keys  The first is shown in the help.
 * @property {string} help
 * @property {() => void} run
 * @property {string} [button]  its id
 * @property {string} [view]  the only one that it works in
 */

const ZOOM_STEP = 1.25;

function toggleTheme() {
  const { dataset } = document.documentElement;
  dataset.theme = dataset.theme === "dark" ? "light" : "dark";
}

/** The page follows the system, until the reader chooses. */
function followSystemTheme() {
  const query = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => (document.documentElement.dataset.theme = query.matches ? "dark" : "light");
  query.addEventListener("change", follow);
  follow();
}

/**
 * @param {ControlledApp} app
 * @returns {Command[]}
 */
function commandsOf(app) {
  const { listing, graph, sidebar } = app;
  const view = "code";
  const zoom = (/** @type {number} */ factor) => () => graph.zoomTo(graph.scale * factor);
  const keysDialog = /** @type {HTMLDialogElement} */ (byId("keys"));
  return [
    { keys: ["/"], help: "Search the methods", run: () => inputById("search").select() },
    { keys: ["]"], help: "Next method", run: () => sidebar.step(1) },
    { keys: ["["], help: "Previous method", run: () => sidebar.step(-1) },
    { keys: ["o"], help: "Overview", run: () => (location.hash = "overview") },
    {
      keys: ["j"],
      help: "Next row (also ↓, PgDn, End)",
      view,
      run: () => listing.moveTo(listing.cursor + 1, false),
    },
    {
      keys: ["k"],
      help: "Previous row (also ↑, PgUp, Home)",
      view,
      run: () => listing.moveTo(listing.cursor - 1, false),
    },
    {
      keys: ["Enter"],
      help: "Follow the branch or call, or open the fold",
      view,
      run: () => listing.follow(),
    },
    { keys: ["u", "Backspace"], help: "Go back", run: () => history.back() },
    { keys: ["f"], help: "Find in the code", view, run: () => inputById("find").select() },
    {
      keys: ["n"],
      help: "Next match, change or hot instruction",
      view,
      button: "next",
      run: () => listing.step(1),
    },
    {
      keys: ["N"],
      help: "The previous one",
      view,
      button: "previous",
      run: () => listing.step(-1),
    },
    {
      keys: ["r"],
      help: "Light up each register of the row in turn",
      view,
      run: lightNextRegister,
    },
    {
      keys: ["a"],
      help: "All rows of a diff",
      view,
      button: "unfold",
      run: () => listing.toggleAll(),
    },
    { keys: ["g"], help: "Graph or listing", run: () => app.switchView(app.view === "code") },
    {
      keys: ["+", "="],
      help: "Zoom in (also Ctrl and the wheel)",
      view: "graph",
      button: "zoom-in",
      run: zoom(ZOOM_STEP),
    },
    { keys: ["-"], help: "Zoom out", view: "graph", button: "zoom-out", run: zoom(1 / ZOOM_STEP) },
    {
      keys: ["0"],
      help: "Fit the graph",
      view: "graph",
      button: "zoom-fit",
      run: () => graph.zoomTo(graph.fittingScale),
    },
    {
      keys: ["x"],
      help: "Side exits in the graph",
      view: "graph",
      button: "exits",
      run: () => graph.toggleExits(),
    },
    { keys: ["t"], help: "Light or dark", button: "theme", run: toggleTheme },
    {
      keys: ["Escape"],
      help: "Leave a box, or put out the register",
      run: () => toggleRegister(""),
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
    if (event.target instanceof HTMLElement) event.target.blur();
    app.focusCode();
  } else if (hit(event, "input") || (key === "Enter" && hit(event, "a, button"))) return false;
  else {
    const command = commands.find(
      ({ keys, view }) => keys.includes(key) && (!view || view === app.view),
    );
    command?.run();
    return !!command;
  }
  return true;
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
    if (handleKey(app, commands, event)) event.preventDefault();
  });
  document.addEventListener("click", (event) => {
    const parts = hit(event, "[data-register]")?.getAttribute("data-register");
    if (parts) toggleRegister(parts);
  });
  followSystemTheme();
}
