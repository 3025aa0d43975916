// Applies new markup to the page, and leaves alone whatever is the viewer's.

import { showTimes } from "./time.js";

/** @typedef {{id: string, html: string}} Patch */

/** What is unfolded, being sent or at fault is known only here. */
const VIEWERS_ATTRIBUTES = ["open", "aria-busy", "aria-invalid"];
const INPUT_ATTRIBUTES = ["value", "checked", "selected"];

/** @type {WeakSet<EventTarget>} the controls that hold the viewer's input */
const edited = new WeakSet();
document.addEventListener("input", (event) => edited.add(/** @type {EventTarget} */ (event.target)), true);

/**
 * Lets updates set the controls in an element again.
 * @param {ParentNode} root
 */
export function forgetInput(root) {
  for (const control of root.querySelectorAll("input, select, textarea")) edited.delete(control);
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
function holdsInput(element) {
  if (element instanceof HTMLInputElement && element.type === "radio" && element.form) {
    return [...element.form.elements].some((other) => other.getAttribute("name") === element.name && edited.has(other));
  }
  return edited.has(element.closest("select") ?? element);
}

/** @type {WeakMap<HTMLFormElement, Node>} the latest drawing of each dialog's form, which the viewer's input may have kept out */
const drawn = new WeakMap();

const callbacks = {
  beforeNodeMorphed: (/** @type {Node} */ old, /** @type {Node} */ fresh) => {
    if (old instanceof HTMLFormElement && old.closest("dialog")) drawn.set(old, fresh.cloneNode(true));
    return ![old, fresh].every((node) => node instanceof Element && node.hasAttribute("data-keep"));
  },
  beforeAttributeUpdated: (/** @type {string} */ name, /** @type {Element} */ element) =>
    !VIEWERS_ATTRIBUTES.includes(name) && !(INPUT_ATTRIBUTES.includes(name) && holdsInput(element)),
};

/**
 * Morphing keeps the nodes that stay, and with them focus, scroll and selection.
 * @param {Patch} patch
 */
export function morph({ id, html }) {
  const template = document.createElement("template");
  template.innerHTML = html;
  showTimes(template.content);
  Idiomorph.morph(document.getElementById(id), template.content.firstElementChild, { callbacks });
}

/**
 * Drops the viewer's input from a dialog's form.
 * @param {HTMLFormElement} form
 */
export function restore(form) {
  forgetInput(form);
  form.reset();
  if (drawn.has(form)) Idiomorph.morph(form, drawn.get(form), { callbacks });
  document.dispatchEvent(new Event("live:update"));
}
