// Narrows a large tournament's table to the entrants whose names are being typed.

import { visit } from "./live.js";

const REST = 200;
let timer = 0;

/** @param {string} name */
function find(name) {
  const address = new URL(location.href);
  address.searchParams.delete("page");
  if (name) address.searchParams.set("find", name);
  else address.searchParams.delete("find");
  visit(address.href, true);
}

document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || target.id !== "find") return;
  clearTimeout(timer);
  timer = setTimeout(find, REST, target.value);
});
