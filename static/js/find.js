// Searches as the viewer types in a field whose data-finds names a parameter of the page's address.

import { visit } from "./live.js";

const REST = 200;
let timer = 0;

/**
 * @param {string} parameter
 * @param {string} words
 */
function find(parameter, words) {
  const address = new URL(location.href);
  for (const name of ["page", "cursor", parameter]) address.searchParams.delete(name);
  if (words) address.searchParams.set(parameter, words);
  visit(address.href, true);
}

document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || !target.dataset.finds) return;
  clearTimeout(timer);
  timer = setTimeout(find, REST, target.dataset.finds, target.value);
});
