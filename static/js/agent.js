// An agent's page: the inspector's focus, the things in view, and the token that is shown once.

import { prefill } from "./command.js";

/** @param {string} id */
const byID = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const secret = () => /** @type {HTMLInputElement} */ (byID("secret-token"));

let inspected = byID("inspector").dataset.command;

document.addEventListener("live:update", () => {
  const { command } = byID("inspector").dataset;
  if (command === inspected) return;
  if (command) byID("inspector").focus();
  else /** @type {HTMLElement | null} */ (document.querySelector(`a[data-command="${CSS.escape(inspected ?? "")}"]`))?.focus({ preventScroll: true });
  inspected = command;
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && inspected && !document.querySelector("dialog[open]")) byID("close-inspector").click();
});

document.addEventListener("click", async (event) => {
  const button = /** @type {Element} */ (event.target).closest("button");
  if (button?.dataset.fills) prefill(button.dataset.fills, button.dataset.argument ?? "", button.value);
  if (button?.id !== "copy-token") return;
  secret().select();
  try {
    await navigator.clipboard.writeText(secret().value);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected: copy it by hand"; // a browser lends its clipboard only to HTTPS and localhost
  }
});

document.addEventListener("form:done", (event) => {
  const token = /** @type {CustomEvent<import("./forms.js").Outcome>} */ (event).detail.secret;
  if (!token) return;
  const dialog = /** @type {HTMLDialogElement} */ (byID("issued"));
  byID("copy-token").textContent = "Copy";
  secret().value = token;
  dialog.showModal();
  secret().select();
  dialog.addEventListener("close", () => (secret().value = ""), { once: true });
});

// The fleet page's remedy for a rejected key leads straight to its form.
if (location.hash === "#rekeying") {
  history.replaceState(null, "", location.pathname + location.search);
  document.getElementById("open-rekeying")?.click();
}
