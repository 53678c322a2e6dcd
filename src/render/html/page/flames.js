/** @file The call tree as a flame graph, with the callers on top. A click zooms in on a call. */
import { having, make } from "./dom.js";
import { percent } from "./format.js";
import { nameElement } from "./names.js";

/** @typedef {import("./views.js").Call} DrawnCall */

const FLAME_HEIGHT = 18;
/** Of the whole width. */
const LEAST_FLAME_WIDTH = 0.002;
/** A caller that spends nearly all its time in one callee, as a thread's start does, gets no row. */
const NEARLY_ALL = 0.98;

/**
 * @param {DrawnCall} call
 * @returns {DrawnCall[]} it, and the calls below it that take nearly all its time and are not JIT code
 */
function plumbingFrom(call) {
  const chain = [call];
  for (let last = call; last.kind !== "jit"; chain.push(last)) {
    const next = last.callees.find((callee) => callee.weight >= NEARLY_ALL * call.weight);
    if (!next || next.kind === "jit") break;
    last = next;
  }
  return chain;
}

/** @param {import("./views.js").Views} views */
export function flameGraph({ calls, weight: total }) {
  const graph = make("div", "flames");

  /** @param {DrawnCall} top  takes the whole width, below its callers */
  function draw(top) {
    /** @type {HTMLElement[]} */
    const flames = [];
    let depthCount = 0;
    const add = (
      /** @type {DrawnCall[]} */ chain,
      /** @type {number[]} */ [depth, left, width],
    ) => {
      const [call] = chain;
      const name = nameElement(call.name, false);
      if (chain.length > 1)
        name.append(
          make("span", "context", ` and ${chain.length - 1} more, to ${chain.at(-1)?.name}`),
        );
      const flame = make("button", call.kind, name);
      const title = [percent(call.weight, total), ...chain.map((each) => each.name)].join("\n");
      flame.style.cssText = `top: ${depth * FLAME_HEIGHT}px; left: ${100 * left}%; width: ${100 * width}%`;
      flame.addEventListener("click", () => draw(call));
      flames.push(having(flame, { title, tabindex: -1 }));
      depthCount = Math.max(depthCount, depth + 1);
    };

    const callers = [];
    for (let caller = top.caller; caller; caller = caller.caller) callers.unshift(caller);
    callers.forEach((caller, depth) => add([caller], [depth, 0, 1]));
    const queue = [{ call: top, depth: callers.length, left: 0 }];
    for (const { call, depth, left } of queue) {
      const chain = call === top ? [call] : plumbingFrom(call);
      add(chain, [depth, left, call.weight / top.weight]);
      let next = left;
      for (const callee of [...chain[chain.length - 1].callees].sort(
        (a, b) => b.weight - a.weight,
      )) {
        if (callee.weight < LEAST_FLAME_WIDTH * top.weight) break;
        queue.push({ call: callee, depth: depth + 1, left: next });
        next += callee.weight / top.weight;
      }
    }
    graph.style.height = `${depthCount * FLAME_HEIGHT}px`;
    graph.replaceChildren(...flames);
  }

  draw(calls);
  return calls.callees.length ? [graph] : [];
}
