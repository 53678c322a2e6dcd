/** @file Long names in little room: packages, folders and signatures give way first. */
import { make } from "./dom.js";

/** @typedef {[kind: "context" | "owner" | "member", text: string]} NamePart */

/** "result package.Class::member(signature)". A class may have type arguments, or an address. */
const MEMBER_OF_CLASS =
  /^([^(<]*(?:[./ ]|::)(?!0x|:)|)([^(./ :<[\]]*(?:[<[][^(]*?[>\]]\w*)?(?:[./]0x\w+)?::)([^(:]+)(.*)$/s;
/** "function folder/file:line" */
const FUNCTION_IN_FILE = /^([^/]* )(\S*\/)([^/]+)$/s;
/** "package.Class.member(signature)" */
const DOTTED_MEMBER = /^((?:[\w$]+\.)*)([\w$]+\.)([\w$<>]+)(\(.*)$/s;

/**
 * @param {string} name
 * @returns {NamePart[]} which together are the name
 */
function partsOfName(name) {
  const placed = FUNCTION_IN_FILE.exec(name);
  const member = MEMBER_OF_CLASS.exec(name) ?? DOTTED_MEMBER.exec(name);
  /** @type {NamePart[0][]} */
  const kinds = member
    ? ["context", "owner", "member", "context"]
    : placed
      ? ["member", "context", "owner"]
      : ["member"];
  const texts = (member ?? placed)?.slice(1) ?? [name];
  return kinds.flatMap((kind, index) => (texts[index] ? [[kind, texts[index]]] : []));
}

/**
 * @param {string} name
 * @param {NamePart[0][]} kinds
 */
function textsOfName(name, kinds) {
  return partsOfName(name).flatMap(([kind, text]) => (kinds.includes(kind) ? [text] : []));
}

/** @param {string} name */
export function shortName(name) {
  return textsOfName(name, ["owner", "member"]).join("");
}

/** @param {string} name  What its short name leaves out. */
export function nameContext(name) {
  return textsOfName(name, ["context"])
    .map((text) => text.replace(/[.:]+$/, ""))
    .join(" ");
}

/**
 * @param {string} name
 * @param {boolean} isWhole  or else short
 */
export function nameElement(name, isWhole) {
  const parts = partsOfName(name).filter(([kind]) => isWhole || kind !== "context");
  return make("span", "name", ...parts.map(([kind, text]) => make("span", kind, text)));
}

/** @param {string} path */
export function fileName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** @param {import("./code.js").Frame} frame */
export function lineSuffix({ line }) {
  return /^\d/.test(line) ? `:${line}` : line;
}

/** @param {import("./code.js").Frame} frame  In full. */
export function describeFrame(frame) {
  return `${frame.name} ${frame.file}${lineSuffix(frame)}`.trim();
}

/** @param {import("./code.js").Frame} frame  In few characters: "compareTo:140". */
export function placeElement(frame) {
  const name = textsOfName(frame.name, ["member"])[0] ?? fileName(frame.file);
  const place = make("span", "place", make("span", "", name.trim()), lineSuffix(frame));
  place.title = describeFrame(frame);
  return place;
}
