// Starts what every page needs.

import "./forms.js";
import { connect } from "./live.js";
import { setClock, showTimes } from "./time.js";

setClock(Number(document.body.dataset.now));
showTimes(document);
setInterval(() => showTimes(document), 500);
const section = /** @type {HTMLElement | null} */ (document.querySelector(".masthead [aria-current]"));
section?.parentElement?.scrollTo(section.offsetLeft + (section.offsetWidth - innerWidth) / 2, 0);
if (document.body.hasAttribute("data-live")) connect();
