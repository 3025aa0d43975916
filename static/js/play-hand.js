// Lets the person in a seat move by pointer or keyboard. The gateway lists the legal moves, so no rules are known here.

import { post, toast } from "./forms.js";
import { fleetNow } from "./time.js";

/** A clock turns red with so many milliseconds left. */
const SHORT_OF_TIME = 15_000;
/** A press becomes a drag after so many pixels. */
const DRAG_BEGINS = 5;

/** The square whose man has been picked up, and the cell that the keyboard is on. */
let [picked, cursor] = ["", ""];
/** @type {{after: string, taken: boolean, undo: () => void} | null} the move that is shown, but has yet to be made */
let sent = null;
/** @type {{x: number, y: number, from: HTMLButtonElement, man: SVGElement | null, again: boolean} | null} */
let drag = null;

const cells = () => [.../** @type {NodeListOf<HTMLButtonElement>} */ (document.querySelectorAll("#targets button"))];
const cellAt = (/** @type {EventTarget | null} */ target) =>
  /** @type {HTMLButtonElement | null} */ (target instanceof Element ? target.closest("#targets button") : null);
const movesFrom = (/** @type {HTMLElement | undefined} */ cell) => cell?.dataset.moves?.split(" ") ?? [];
const isChess = () => document.getElementById("targets")?.dataset.game === "chess";
const moveFields = () => new URLSearchParams(/** @type {any} */ (new FormData(/** @type {HTMLFormElement} */ (document.getElementById("move")))));

/**
 * @param {HTMLButtonElement} cell
 * @returns {string[]} the picked man's moves that end there, which are several if it promotes
 */
const movesTo = (cell) => movesFrom(cells().find(({ value }) => value === picked)).filter((move) => move.startsWith(picked + cell.value));

/** Shows what is picked up and where it may go, and keeps one cell in the order of the Tab key. */
function mark() {
  const all = cells();
  const reachable = movesFrom(all.find(({ value }) => value === picked)).map((move) => move.slice(2, 4));
  const stop = all.find(({ value }) => value === cursor) ?? all.find((cell) => cell.dataset.moves) ?? all[0];
  if (reachable.length === 0) picked = "";
  for (const cell of all) {
    cell.tabIndex = cell === stop ? 0 : -1;
    cell.ariaPressed = cell.value === picked ? "true" : null;
    cell.ariaDisabled = cell.toggleAttribute("data-reachable", reachable.includes(cell.value)) || cell.dataset.moves ? null : "true";
  }
}

/**
 * @param {HTMLButtonElement} cell
 * @returns {string} the transform of a chessman that stands there
 */
function placeOf(cell) {
  const at = cells().indexOf(cell);
  return `translate(${at % 8} ${Math.floor(at / 8)})`;
}

const manOn = (/** @type {HTMLButtonElement} */ cell) =>
  /** @type {SVGElement | null} */ (document.querySelector(`#position .men [transform="${placeOf(cell)}"]`));

/**
 * Shows a move at once, and takes that back if it is refused.
 * @param {string} move
 * @param {HTMLButtonElement} to
 * @param {HTMLButtonElement} [from]
 */
async function send(move, to, from) {
  const [fields, man] = [moveFields(), from && manOn(from)];
  const home = man?.getAttribute("transform") ?? "";
  const undo = () => {
    man?.setAttribute("transform", home);
    to.removeAttribute("data-sent");
    sent = null;
  };
  const sending = (sent = { after: fields.get("after") ?? "", taken: false, undo });
  man?.setAttribute("transform", placeOf(to));
  to.toggleAttribute("data-sent", true);
  fields.set("move", move);
  const { problem, field } = await post(document.getElementById("move")?.getAttribute("action") ?? "", fields);
  if (problem) toast(field ? `The ${problem}` : problem, "bad");
  if (problem && sent === sending) undo();
}

/** Forgets a sent move once it is made. If the seat is gone, or Cradle refuses it and it is asked for again, it is taken back. */
function settle() {
  const form = document.getElementById("move");
  if (!sent || sent.after !== document.getElementById("scoresheet")?.dataset.moves) sent = null;
  else if (form && !form.hasAttribute("data-awaited")) sent.taken = true;
  else if (!form || sent.taken) sent.undo();
}

/** @returns {Promise<string>} the letter of the man that a pawn becomes, or "" if the player backs out */
function promotion() {
  const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("promotion"));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

/** @param {HTMLButtonElement} cell */
async function choose(cell) {
  if (sent) return;
  if (!isChess()) return movesFrom(cell).forEach((move) => send(move, cell));
  const [moves, from] = [movesTo(cell), cells().find(({ value }) => value === picked)];
  picked = moves.length === 0 && cell.value !== picked ? cell.value : "";
  mark();
  const ending = moves.length > 1 ? await promotion() : "";
  const move = moves.find((name) => name.slice(4) === ending);
  if (move) send(move, cell, from);
}

/** A question that opened in the middle of a click would be answered by the rest of that click. */
const asksFirst = (/** @type {HTMLButtonElement} */ cell) => movesTo(cell).length > 1;

// Otherwise a pointer plays chess by pressing and letting go, below. Only the keyboard's clicks have no detail.
document.addEventListener("click", (event) => {
  const cell = cellAt(event.target);
  if (cell && (!isChess() || event.detail === 0 || asksFirst(cell))) choose(cell);
});

// A click leaves the focus where it was, so that the arrow keys still step the replay.
document.addEventListener("mousedown", (event) => cellAt(event.target) && event.preventDefault());

document.addEventListener("pointerdown", (event) => {
  const cell = cellAt(event.target);
  if (!cell || !isChess() || event.button !== 0 || asksFirst(cell)) return;
  const again = cell.value === picked;
  if (!again) choose(cell);
  if (cell.value === picked) drag = { x: event.clientX, y: event.clientY, from: cell, man: manOn(cell), again };
});

document.addEventListener("pointermove", ({ clientX, clientY }) => {
  if (!drag?.man || (!drag.man.style.translate && Math.hypot(clientX - drag.x, clientY - drag.y) < DRAG_BEGINS)) return;
  const { x, y, width } = drag.from.getBoundingClientRect();
  drag.man.style.translate = `${(clientX - x) / width - 0.5}px ${(clientY - y) / width - 0.5}px`;
});

/** @param {PointerEvent} event */
function drop({ type, clientX, clientY }) {
  if (!drag) return;
  const [{ from, man, again }, to] = [drag, type === "pointerup" ? cellAt(document.elementFromPoint(clientX, clientY)) : null];
  drag = null;
  man?.style.removeProperty("translate");
  if (!to || (to === from ? !again : movesTo(to).length === 0)) return;
  man?.toggleAttribute("data-dragged", true); // it is there already, and need not slide
  choose(to);
}

document.addEventListener("pointerup", drop);
document.addEventListener("pointercancel", drop);

document.addEventListener("keydown", (event) => {
  const cell = cellAt(event.target);
  if (!cell || event.altKey || event.ctrlKey || event.metaKey) return;
  const all = cells();
  const columns = getComputedStyle(/** @type {Element} */ (cell.parentElement)).gridTemplateColumns.split(" ").length;
  const [at, column] = [all.indexOf(cell), all.indexOf(cell) % columns];
  /** @type {Record<string, number>} */
  const steps = {
    ArrowLeft: -Math.min(column, 1), ArrowRight: Math.min(columns - 1 - column, 1), ArrowUp: -columns, ArrowDown: columns,
    Home: -column, End: columns - 1 - column, Escape: 0,
  };
  if (!(event.key in steps)) return;
  event.preventDefault();
  if (event.key === "Escape") picked = "";
  all[at + steps[event.key]]?.focus();
  mark();
});

document.addEventListener("focusin", ({ target }) => {
  cursor = cellAt(target)?.value ?? cursor;
});

document.addEventListener("live:update", () => {
  settle();
  mark();
});
mark();

setInterval(() => {
  for (const time of /** @type {NodeListOf<HTMLTimeElement>} */ (document.querySelectorAll(".clock [data-show=countdown]"))) {
    time.parentElement?.toggleAttribute("data-short", Date.parse(time.dateTime) - fleetNow() < SHORT_OF_TIME);
  }
}, 500);
