/** @file An item's cells: its heat, its text with links and registers, and its comment. */
import { KINDS, covers, itemAt, labelledTarget, targetOf } from "./code.js";
import { having, make } from "./dom.js";
import { counted, percent } from "./format.js";
import { findCallee, holds } from "./records.js";
import { lightRegister, registerParts } from "./registers.js";
import { linkTo } from "./route.js";

/** @typedef {import("./code.js").Item} Item */

/**
 * The entry that is open.
 * @typedef {object} Subject
 * @property {import("./records.js").Report} report
 * @property {import("./records.js").Entry} entry
 * @property {import("./code.js").Code} code
 * @property {Map<Item, import("./route.js").Place | undefined>} destinations  as far as asked for
 */

/**
 * @param {Subject} subject
 * @param {Item} item
 */
export function methodOf(subject, item) {
  return /** @type {import("./records.js").Method} */ (subject.entry.sides[item.side]);
}

/**
 * @param {Subject} subject
 * @param {Item} item
 * @returns {import("./route.js").Place | undefined}
 */
function findDestination(subject, item) {
  const { report, entry, code } = subject;
  const { side } = item;
  const at = targetOf(code, item);
  if (at === undefined) return undefined;
  const method = methodOf(subject, item);
  if (holds(method, at) || itemAt(code, side, at)) return { entry, at, side };
  const callee = findCallee(report, method, side, at);
  return callee && { entry: callee, at, side };
}

/**
 * Where the item leads, if that is in the report.
 * @param {Subject} subject
 * @param {Item} item
 */
export function destinationOf(subject, item) {
  if (!subject.destinations.has(item))
    subject.destinations.set(item, findDestination(subject, item));
  return subject.destinations.get(item);
}

/**
 * From 0 to 1, the method's hottest item. The root keeps what is warm in sight.
 * @param {Subject} subject
 * @param {Item} item
 */
export function heatOf(subject, item) {
  const { hottest } = subject.code;
  if (!hottest || !item.samples) return 0;
  const share = (/** @type {Item} */ of) => of.weight / methodOf(subject, of).profileWeight;
  return Math.min(1, Math.sqrt(share(item) / share(hottest)));
}

/**
 * @param {Subject} subject
 * @param {Item} item
 */
export function heatCell(subject, item) {
  const method = methodOf(subject, item);
  const cell = make("span", "heat", percent(item.weight, method.profileWeight));
  if (item.samples) {
    cell.style.setProperty("--heat", heatOf(subject, item).toFixed(3));
    cell.title = `${counted(item.samples, "sample")}: ${percent(item.weight, method.weight)} of this method`;
  }
  return cell;
}

/**
 * Puts what a diff has marked in mark elements.
 * @param {HTMLElement} parent
 * @param {string[]} words
 * @param {(word: string) => Node | string} dress
 */
function appendMarked(parent, words, dress) {
  let into = parent;
  for (const word of words)
    if (word === "\x01") into = parent.appendChild(make("mark", ""));
    else if (word === "\x02") into = parent;
    else if (word) into.append(dress(word));
  return parent;
}

/**
 * @param {string} arch
 * @param {Map<string, string>} aliases
 * @param {string} word
 */
function dressOperand(arch, aliases, word) {
  const parts = registerParts(arch, aliases.get(word.replace(/^[%$]/, "")) ?? word);
  if (parts)
    return lightRegister(having(make("span", "register", word), { "data-register": parts }));
  return /^[$]?\d/.test(word) ? make("span", "number", word) : word;
}

/**
 * The class that gives a role its colour.
 * @param {string} role
 */
export function roleClass(role) {
  return `role-${/check|barrier|safepoint|lock|allocation|deopt/.exec(role) ?? "other"}`;
}

/**
 * Makes a tag of the words with which a comment names the item's role.
 * @param {HTMLElement} comment
 * @param {string} role
 */
function markRole(comment, role) {
  const holder = comment.firstChild instanceof Text ? comment : comment.firstElementChild;
  const first = holder?.firstChild;
  const words = [role, "reload"].find((each) => first?.textContent?.startsWith(each));
  if (words && first instanceof Text)
    first.data = first.data.slice(words.length).replace(/^[;:]/, "");
  else if (comment.firstChild) comment.prepend(" ");
  comment.prepend(make("span", `role ${roleClass(role)}`, words ?? role));
  comment.classList.add("has-role");
}

/**
 * @param {Subject} subject
 * @param {Item} item
 * @param {boolean} isGraph  whether its links are to stay in the graph
 * @returns {HTMLElement[]} its text, and its comment
 */
export function textCells(subject, item, isGraph) {
  const { arch } = methodOf(subject, item);
  const place = destinationOf(subject, item);
  const linked = (/** @type {string} */ text) =>
    place
      ? having(make("a", "target", text), { href: linkTo({ ...place, isGraph }), tabindex: -1 })
      : text;

  const words = item.text.split(/([%$]?\w+|\W)/).filter(Boolean);
  const split = words.includes(" ") ? words.indexOf(" ") : words.length;
  const operands = words.slice(split);
  const endsInTarget = item.target === "=" || labelledTarget(subject.code, item);
  const target = endsInTarget ? operands.filter((word) => word > " ").pop() : "";
  const mnemonic = appendMarked(make("span", "mnemonic"), words.slice(0, split), String);
  /* A mark that starts in the mnemonic may go on. */
  if (words.lastIndexOf("\x01", split) > words.lastIndexOf("\x02", split)) operands.unshift("\x01");
  const className = `text ${KINDS[item.kind]}${item.role ? " overhead" : ""}`;
  const text = appendMarked(make("span", className, mnemonic), operands, (word) =>
    word === target && place ? linked(word) : dressOperand(arch, subject.code.aliases, word),
  );

  const padding = item.repeats > 1 ? `padding: ${item.repeats} times, ${item.size} bytes` : "";
  const callee = place && place.entry !== subject.entry ? place.entry.method.name : "";
  const remark = [item.comment || callee, padding].filter(Boolean).join("; ");
  const comment = appendMarked(make("span", "comment"), remark.split(/(\p{Cc})/u), (part) =>
    callee || !endsInTarget ? linked(part) : part,
  );
  if (item.role) markRole(comment, item.role);
  return [text, comment];
}

/**
 * @param {Subject} subject
 * @param {Item} item
 */
export function isCrashSite({ code }, item) {
  return !!code.crash && covers(item, BigInt(code.crash.pc));
}

/**
 * Whether it rests on a guess of where the instructions before a crash start.
 * @param {Subject} subject
 * @param {Item} item
 */
export function isGuess({ code }, item) {
  return item.address < BigInt(code.crash?.sure_start ?? 0);
}
