/** @file Making elements. Strings always become text nodes, so no input is ever read as markup. */

/** @typedef {Node | string | null | false} Child */

/**
 * @param {string} tag
 * @param {string} className
 * @param {...Child} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Record<string, string | number>} attributes
 */
export function having(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
export function shape(tag, attributes) {
  return having(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * The nearest element that matches, from where an event happened upwards.
 * @param {Event} event
 * @param {string} selector
 */
export function hit(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/** @param {string | Node} notice  "" for none */
export function showNotice(notice) {
  byId("notice").replaceChildren(notice);
  byId("notice").hidden = !notice;
}
