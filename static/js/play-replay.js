// Steps through a match's moves. An earlier position is drawn over the live one, which goes on changing unseen.

import { toast } from "./forms.js";

/** How many positions are fetched ahead of the one that is shown. */
const READ_AHEAD = 3;

/** @type {number | null} how many moves the shown position is after, or null while following the game */
let after = null;
/** @type {Map<string, Promise<string>>} positions by their address */
const positions = new Map();
let knownMoves = 0;
/** The address of the position that was last asked to be drawn. */
let drawn = "";

const byID = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const moveCount = () => Number(byID("scoresheet").dataset.moves);
const addressOf = (/** @type {number} */ moves) => `${byID("scoresheet").dataset.replay}${moves}`;

/**
 * @param {number} moves
 * @returns {Promise<string>} the markup, or "" if it could not be had
 */
async function position(moves) {
  const address = addressOf(moves);
  if (!positions.has(address)) positions.set(address, fetch(address).then((response) => (response.ok ? response.text() : "")).catch(() => ""));
  const markup = await positions.get(address);
  if (!markup) positions.delete(address);
  return markup ?? "";
}

/**
 * Marks the shown move in the list, and the buttons that would lead nowhere.
 * @param {boolean} reveal whether to scroll the list to it
 */
function markPlace(reveal) {
  const [list, shown] = [byID("moves"), after ?? moveCount()];
  for (const move of list.querySelectorAll("button")) {
    move.ariaCurrent = Number(move.dataset.after) === shown ? "step" : null;
  }
  for (const [step, spent] of Object.entries({ first: shown === 0, back: shown === 0, on: after === null, last: after === null })) {
    const button = document.getElementById(`step-${step}`);
    if (button) button.ariaDisabled = spent ? "true" : null;
  }
  document.getElementById("step-last")?.toggleAttribute("data-behind", after !== null);
  const current = /** @type {HTMLElement | null} */ (list.querySelector("[aria-current]"));
  if (reveal) list.scrollTop = current ? current.offsetTop - (list.clientHeight - current.offsetHeight) / 2 : 0;
}

/** @param {number} direction in which the viewer is stepping: 1 or -1 */
async function drawReplay(direction) {
  const [layer, wanted] = [byID("replay"), after];
  layer.hidden ||= wanted === null;
  if (wanted === null) return;
  const address = (drawn = addressOf(wanted));
  const markup = await position(wanted);
  if (after === null || address !== drawn) return;
  if (!markup) {
    toast("That position could not be fetched.", "bad");
    return go(Infinity);
  }
  if (layer.hidden) {
    layer.innerHTML = byID("position").innerHTML;
    layer.hidden = false;
    layer.getBoundingClientRect(); // the men slide only from where they have been laid out
  }
  layer.toggleAttribute("data-backwards", direction < 0);
  Idiomorph.morph(layer, markup, { morphStyle: "innerHTML" });
  for (let next = wanted + direction, left = READ_AHEAD; left > 0 && next >= 0 && next < moveCount(); next += direction, left--) position(next);
}

/** @param {number} moves to show the position after; from the last on, the game is followed again */
function go(moves) {
  const before = after ?? moveCount();
  after = moves < moveCount() && moveCount() > 0 ? Math.max(moves, 0) : null;
  markPlace(true);
  drawReplay(moves < before ? -1 : 1);
  remember();
}

let rememberSoon = 0;

/** Puts the position in the address, once the viewer rests: browsers limit how often that may be done. */
function remember() {
  clearTimeout(rememberSoon);
  rememberSoon = setTimeout(() => history.replaceState(null, "", location.pathname + location.search + (after === null ? "" : `#${after}`)), 300);
}

/** @type {Record<string, () => number>} */
const steps = { first: () => 0, back: () => (after ?? moveCount()) - 1, on: () => (after ?? moveCount()) + 1, last: () => Infinity };
/** @type {Record<string, string>} */
const keys = { Home: "first", ArrowLeft: "back", ArrowRight: "on", End: "last" };

document.addEventListener("click", (event) => {
  const button = /** @type {HTMLElement | null} */ (/** @type {Element} */ (event.target).closest("[data-step], [data-after]"));
  if (button) go(button.dataset.step ? steps[button.dataset.step]() : Number(button.dataset.after));
});

document.addEventListener("keydown", (event) => {
  const [step, target] = [keys[event.key], /** @type {HTMLElement} */ (event.target)];
  const typing = target instanceof HTMLInputElement && target.type === "text" && target.value !== "";
  if (!step || typing || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || target.closest("dialog, .targets")) return;
  if (!document.getElementById("step-first")) return;
  event.preventDefault();
  go(steps[step]());
});

/** Whether the list of moves is at its end, where it stays as moves arrive. */
let listAtEnd = true;
document.addEventListener("scroll", ({ target }) => {
  if (target instanceof HTMLElement && target.id === "moves") listAtEnd = target.scrollHeight - target.scrollTop - target.clientHeight < 40;
}, true);

document.addEventListener("live:update", () => {
  if (moveCount() < knownMoves) { // a table that was lost is played again from the start
    positions.clear();
    go(Infinity);
  }
  knownMoves = moveCount();
  markPlace(after === null && listAtEnd);
  if (after !== null && addressOf(after) !== drawn) go(after); // the board has been turned round
});

function followAddress() {
  if (/^#\d+$/.test(location.hash) && document.getElementById("step-first")) go(Number(location.hash.slice(1)));
  else markPlace(true);
}

addEventListener("hashchange", followAddress);
followAddress();
