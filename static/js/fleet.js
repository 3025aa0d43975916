// The fleet page: filters that apply as they are typed, and a selection that outlasts updates and paging.

import "./command.js";
import { visit } from "./live.js";

const TYPING_PAUSE = 150;

/** @type {Set<string>} the IDs that are ticked */
const ticked = new Set();
/** @type {string | null} the query whose agents are all selected, in place of those that are ticked */
let matching = null;
let typing = 0;

/** @param {string} id */
const byID = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const boxes = () => [.../** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("tbody .tick input"))];
/** @param {number} n */
const agents = (n) => `${n.toLocaleString("en")} ${n === 1 ? "agent" : "agents"}`;

/** @returns {string} the filters of the list that is on the screen */
function shownFilters() {
  const query = new URLSearchParams(byID("filters").dataset.query);
  for (const name of ["page", "sort", "view", "chart"]) query.delete(name);
  return query.toString();
}

/** @param {HTMLFormElement} form */
function applyFilters(form) {
  const query = new URLSearchParams(location.search);
  const refining = query.has("q");
  query.delete("page");
  for (const [name, value] of new FormData(form)) {
    if (value) query.set(name, String(value));
    else query.delete(name);
  }
  visit(query.size > 0 ? `/?${query}` : "/", refining);
}

function showSelection() {
  if (!document.getElementById("selection")) return;
  if (matching !== shownFilters()) matching = null;
  const all = boxes();
  for (const box of all) box.checked = matching !== null || ticked.has(box.value);
  const wholePage = all.length > 0 && all.every((box) => box.checked);
  const head = /** @type {HTMLInputElement | null} */ (document.getElementById("select-page"));
  if (head) Object.assign(head, { checked: wholePage, indeterminate: !wholePage && all.some((box) => box.checked) });

  const listed = Number(byID("filters").dataset.matching);
  const count = matching === null ? ticked.size : listed;
  byID("selected").hidden = count === 0;
  byID("select-matching").hidden = matching !== null || !wholePage || listed <= all.length;
  byID("release-selected").dataset.confirm = `Release ${agents(count)}?`;
  for (const [id, text] of [
    ["selected-count", `${count.toLocaleString("en")} selected`],
    ["select-matching", `Select all ${listed.toLocaleString("en")}`],
    ["commanding-title", `Send a command to ${agents(count)}`],
  ]) {
    if (byID(id).textContent !== text) byID(id).textContent = text;
  }
}

function selectNone() {
  ticked.clear();
  matching = null;
  showSelection();
}

/** @param {HTMLInputElement} box */
function tick(box) {
  const { checked } = box;
  if (matching !== null) boxes().forEach((other) => ticked.add(other.value));
  matching = null;
  for (const { value } of box.id === "select-page" ? boxes() : [box]) ticked[checked ? "add" : "delete"](value);
  showSelection();
}

document.addEventListener("input", (event) => {
  const control = /** @type {HTMLInputElement} */ (event.target);
  if (control.closest(".tick")) tick(control);
  if (control.form?.id !== "filters") return;
  clearTimeout(typing);
  typing = setTimeout(applyFilters, control.type === "search" ? TYPING_PAUSE : 0, control.form);
});

document.addEventListener("submit", (event) => {
  if (event.target === byID("filters")) event.preventDefault(); // typing has applied them
});

document.addEventListener("click", (event) => {
  const id = /** @type {Element} */ (event.target).closest("button")?.id;
  if (id === "select-none") selectNone();
  if (id !== "select-matching") return;
  ticked.clear();
  matching = shownFilters();
  showSelection();
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || /** @type {Element} */ (event.target).closest("input:not([type=checkbox]), select, dialog")) return;
  event.preventDefault();
  document.getElementById("search")?.focus();
});

document.addEventListener("formdata", (event) => {
  if (!/** @type {Element} */ (event.target).closest("#selection")) return;
  const { formData } = /** @type {FormDataEvent} */ (event);
  if (matching !== null) formData.set("matching", matching);
  else ticked.forEach((id) => formData.append("agents", id));
});

document.addEventListener("live:update", () => {
  showSelection();
  // A tab in the background still tells how many agents need help.
  const troubled = Number(document.getElementById("attention")?.dataset.troubled ?? 0);
  document.title = document.title.replace(/^(\(\d+\) )?/, troubled > 0 ? `(${troubled}) ` : "");
});
