// The command form: shows the chosen verb's fields, and makes sure that one click is one command.

/** The ID of the command that is being written. It lasts until that is stored or changed, so a second try is harmless. */
let commandID = "";

const newID = () => `ui-${Array.from(crypto.getRandomValues(new Uint32Array(3)), (n) => n.toString(36)).join("")}`;
const commandForm = () => /** @type {HTMLFormElement | null} */ (document.getElementById("command"));

/**
 * @param {HTMLFormElement} form
 * @returns {HTMLFieldSetElement} the fields that it shows
 */
function showFields(form) {
  const sets = [...form.querySelectorAll("fieldset")];
  const chosen = sets.find((set) => set.dataset.verb === form.verb.value) ?? sets[sets.length - 1];
  for (const set of sets) set.hidden = set.disabled = set !== chosen;
  return chosen;
}

/**
 * Starts a command for the viewer to finish.
 * @param {string} verb
 * @param {string} argument
 * @param {string} value
 */
export function prefill(verb, argument, value) {
  const form = /** @type {HTMLFormElement} */ (commandForm());
  form.verb.value = verb;
  form.verb.dispatchEvent(new Event("input", { bubbles: true }));
  const fields = showFields(form);
  const control = /** @type {HTMLInputElement | null} */ (fields.elements.namedItem(argument));
  if (control) control.value = value;
  control?.focus();
}

document.addEventListener("input", (event) => {
  const form = commandForm();
  if (!form?.contains(/** @type {Node} */ (event.target))) return;
  commandID = "";
  showFields(form);
});

document.addEventListener("reset", (event) => {
  if (event.target === commandForm()) commandID = "";
});

document.addEventListener("formdata", (event) => {
  if (event.target === commandForm()) /** @type {FormDataEvent} */ (event).formData.set("id", (commandID ||= newID()));
});

document.addEventListener("form:done", (event) => {
  const form = commandForm();
  if (!form || event.target !== form) return;
  for (const input of showFields(form).querySelectorAll("input")) input.value = "";
  form.interrupt.checked = false;
  form.verb.dispatchEvent(new Event("input", { bubbles: true })); // the verb stays, for the next of its kind
});

// The verbs on offer may change, and the chosen one with them.
document.addEventListener("live:update", () => {
  const form = commandForm();
  if (form) showFields(form);
});
