// Keeps a tournament's forecast, and its buttons of players, in step with its form.

import { showTimes } from "./time.js";

/** The forecast is asked for once the typing has rested for so many milliseconds. */
const REST = 250;

const form = /** @type {HTMLFormElement} */ (document.getElementById("start"));
const players = /** @type {HTMLTextAreaElement} */ (document.getElementById("field-players"));
let timer = 0;
let asking = new AbortController();

const entered = () => players.value.split("\n").map((line) => line.trim()).filter(Boolean);

async function forecast() {
  asking.abort();
  const { signal } = (asking = new AbortController());
  const body = new URLSearchParams(/** @type {any} */ (new FormData(form)));
  const markup = await fetch("/tournaments/forecast", { method: "POST", body, signal })
    .then((response) => (response.ok ? response.text() : ""))
    .catch(() => "");
  if (signal.aborted) return;
  const template = document.createElement("template");
  template.innerHTML = markup || "The gateway gave no forecast.";
  showTimes(template.content);
  document.getElementById("forecast")?.replaceChildren(template.content);
}

function follow() {
  const names = entered();
  for (const pick of form.querySelectorAll("#picks button")) pick.ariaPressed = String(names.includes(pick.getAttribute("value") ?? ""));
  clearTimeout(timer);
  timer = setTimeout(forecast, REST);
}

if (players) {
  form.addEventListener("input", follow);
  form.addEventListener("click", (event) => {
    const name = /** @type {Element} */ (event.target).closest("#picks button")?.getAttribute("value");
    if (!name) return;
    const others = entered().filter((other) => other !== name);
    players.value = (others.length < entered().length ? others : [...others, name]).join("\n");
    players.dispatchEvent(new Event("input", { bubbles: true }));
  });
}
