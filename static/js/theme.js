// Applies the viewer's choice of theme before the first paint. With none, the system's holds.

document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";

document.addEventListener("click", (event) => {
  if (!(/** @type {Element} */ (event.target).closest("#theme"))) return;
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = other === system ? "" : other;
  localStorage.setItem("theme", root.dataset.theme);
});
