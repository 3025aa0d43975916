// Exports the memories that are picked, without leaving the page.

import { toast } from "./forms.js";

/**
 * @param {Blob} file
 * @param {string} name
 */
function download(file, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
}

document.addEventListener("click", async (event) => {
  const button = /** @type {Element} */ (event.target).closest("button");
  if (!button?.dataset.export || !button.form) return;
  const picked = new URLSearchParams(/** @type {any} */ (new FormData(button.form)));
  if (picked.size === 0) return toast("Pick one to six memories first.", "bad");
  try {
    const response = await fetch(`${button.dataset.export}&${picked}`, { headers: { Accept: "application/json" } });
    if (!response.ok) return toast((await response.json()).problem, "bad");
    const file = await response.blob();
    if (button.id === "export-file") return download(file, "cradle-companion-return-v1.json");
    try {
      await navigator.clipboard.writeText(await file.text());
      toast("Copied. Paste it into the next conversation.");
    } catch {
      download(file, "memories.txt"); // a page that is not on https or loopback has no clipboard
    }
  } catch {
    toast("The gateway did not answer.", "bad");
  }
});
