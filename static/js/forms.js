// Sends forms without leaving the page, so that a refusal costs none of what was typed.

import { forgetInput, restore } from "./morph.js";

/** @typedef {{location?: string, notice?: string, advised?: boolean, secret?: string, problem?: string, field?: string}} Outcome */

const TOAST_TIME = 5000;
/** A dialog that closes with any other value was abandoned. */
const SENT = "sent";
let toastTimer = 0;

/**
 * @param {string} text
 * @param {"" | "warn" | "bad"} [tone]
 */
export function toast(text, tone = "") {
  const element = /** @type {HTMLElement} */ (document.getElementById("toast"));
  element.textContent = text;
  element.dataset.tone = tone;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.replaceChildren(), tone ? 2 * TOAST_TIME : TOAST_TIME);
}

/**
 * Posts fields to one of the dashboard's form routes. It never throws.
 * @param {string} action
 * @param {URLSearchParams} fields
 * @returns {Promise<Outcome>}
 */
export async function post(action, fields) {
  try {
    const response = await fetch(action, { method: "POST", body: fields, headers: { Accept: "application/json" } });
    return await response.json();
  } catch {
    return { problem: "The gateway did not answer, so this may or may not have been done." };
  }
}

/**
 * Asks the question that a button, or a ticked box, carries.
 * @param {HTMLElement} button
 * @returns {Promise<boolean>}
 */
function confirmed(button) {
  const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("confirm"));
  const { confirm = "", consequence = "", verb = "" } = button.dataset;
  for (const [id, text] of [["confirm-title", confirm], ["confirm-text", consequence], ["confirm-yes", verb]]) {
    /** @type {HTMLElement} */ (document.getElementById(id)).textContent = text;
  }
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

/** @param {Element} root */
function clearProblems(root) {
  for (const problem of root.querySelectorAll(".problem")) problem.replaceChildren();
  for (const control of root.querySelectorAll("[aria-invalid]")) control.removeAttribute("aria-invalid");
}

/**
 * Puts a problem beside the field that it names, or that it names a part of, and failing that under the form.
 * @param {HTMLFormElement} form
 * @param {string} problem
 * @param {string} path such as lines[2] or args.text
 */
function showProblem(form, problem, path) {
  const controls = /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll(".field [name]:enabled"));
  const named = [...controls].filter(({ name }) => path === name || path.startsWith(`${name}[`) || path.startsWith(`${name}.`));
  const index = path.match(/\[(\d+)\]$/)?.[1];
  const listed = named.length > 1 && !["checkbox", "radio"].includes(named[0].type); // one control for each entry
  const control = (listed && named[Number(index)]) || named[0];
  const field = control?.closest(".field");
  const place = field?.querySelector(".problem") ?? form.querySelector(".problem[data-general]");
  if (!place) return toast(problem, "bad");

  const label = field?.querySelector("label, legend")?.firstChild?.textContent?.trim();
  const subject = index && !listed && named.length === 1 ? `Entry ${Number(index) + 1}` : label;
  place.textContent = subject && problem.startsWith(`${path} `) ? subject + problem.slice(path.length) : problem;
  control?.setAttribute("aria-invalid", "true");
  control?.focus();
}

/**
 * @param {HTMLFormElement} form
 * @param {Outcome} outcome
 */
function conclude(form, outcome) {
  if (outcome.location) {
    sessionStorage.setItem("notice", outcome.notice ?? "");
    return location.assign(outcome.location);
  }
  forgetInput(form);
  if (form.hasAttribute("data-reset")) form.reset();
  form.closest("dialog")?.close(SENT);
  if (outcome.notice) toast(outcome.notice, outcome.advised ? "warn" : "");
  form.dispatchEvent(new CustomEvent("form:done", { bubbles: true, detail: outcome }));
}

document.addEventListener("submit", async (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const button = event.submitter;
  if (!form.hasAttribute("data-form")) return;
  event.preventDefault();
  if (form.hasAttribute("aria-busy")) return;
  // Read now: the page may change while a question is open, and the answer is about what was shown.
  const action = button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  const fields = new URLSearchParams(/** @type {any} */ (new FormData(form, button)));
  const asker = button?.dataset.confirm ? button : form.querySelector("[data-confirm]:checked");
  if (asker && !(await confirmed(/** @type {HTMLElement} */ (asker)))) return;

  clearProblems(form);
  form.setAttribute("aria-busy", "true");
  const outcome = await post(action, fields);
  if (!outcome.location) form.removeAttribute("aria-busy");
  if (outcome.problem) showProblem(form, outcome.problem, outcome.field ?? "");
  else conclude(form, outcome);
});

document.addEventListener("input", (event) => {
  const field = /** @type {Element} */ (event.target).closest(".field");
  if (field) clearProblems(field);
});

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  const opens = target.closest("[data-opens]")?.getAttribute("data-opens");
  if (opens) /** @type {HTMLDialogElement} */ (document.getElementById(opens)).showModal();
  target.closest("[data-closes]")?.closest("dialog")?.close();
});

document.addEventListener("close", (event) => {
  const dialog = /** @type {HTMLDialogElement} */ (event.target);
  const form = /** @type {HTMLFormElement | null} */ (dialog.querySelector("form[data-form]"));
  if (!form) return;
  if (dialog.returnValue !== SENT) restore(form);
  clearProblems(form);
  dialog.returnValue = "";
}, true);

addEventListener("pageshow", () => {
  // The Back button may restore a page as it was left, with its form still being sent.
  for (const form of document.querySelectorAll("form[aria-busy]")) form.removeAttribute("aria-busy");
  toast(sessionStorage.getItem("notice") ?? "");
  sessionStorage.removeItem("notice");
});
