// Keeps the page current from its websocket, and says so when it is not.

import { setClock, showTimes } from "./time.js";

/** @typedef {{id: string, html: string}} Patch */
/** @typedef {{now: number, parts?: Patch[], problem?: string}} Frame */

const SIGNED_OUT = 4401;
/** The gateway sends a frame at least every ten seconds. */
const LONGEST_SILENCE = 25_000;
const FIRST_RETRY = 500;
const LONGEST_RETRY = 8000;

/**
 * @param {"live" | "stale"} state
 * @param {string} label
 * @param {string} [notice]
 */
function showConnection(state, label, notice = "") {
  document.body.dataset.connection = state;
  for (const [id, text] of [["connection", label], ["notice", notice]]) {
    const element = /** @type {HTMLElement} */ (document.getElementById(id));
    if (element.textContent !== text) element.textContent = text; // a screen reader announces each write
  }
}

/**
 * Morphing keeps the nodes that stay, and with them focus, scroll and selection.
 * @param {Patch} patch
 */
function apply({ id, html }) {
  const template = document.createElement("template");
  template.innerHTML = html;
  showTimes(template.content);
  Idiomorph.morph(document.getElementById(id), template.content.firstElementChild, {
    ignoreActiveValue: true,
    callbacks: { beforeAttributeUpdated: (/** @type {string} */ name) => name !== "open" }, // what is unfolded is the viewer's choice
  });
}

/** @param {Frame} frame */
function receive({ now, parts = [], problem }) {
  setClock(now);
  parts.forEach(apply);
  if (problem) showConnection("stale", "Not live", `${problem} What you see may be out of date.`);
  else showConnection("live", "Live");
}

/** A script cannot see why a handshake failed, so this asks whether the page itself is still to be had. */
async function reloadIfRefused() {
  const response = await fetch(location.href, { redirect: "manual" }).catch(() => null);
  if (response?.type === "opaqueredirect" || response?.status === 404) location.reload();
}

/**
 * @param {string} path
 * @param {number} retry how long to wait if this attempt fails, in milliseconds
 */
function connect(path, retry) {
  const socket = new WebSocket(location.origin.replace(/^http/, "ws") + path);
  let heard = false;
  let silence = setTimeout(lost, LONGEST_SILENCE);

  function lost() {
    clearTimeout(silence);
    socket.onmessage = socket.onclose = null;
    socket.close();
    showConnection("stale", "Reconnecting", "The connection to the gateway is lost. What you see may be out of date.");
    if (!heard) reloadIfRefused();
    const wait = heard ? FIRST_RETRY : retry;
    setTimeout(connect, wait * (0.5 + Math.random() / 2), path, Math.min(2 * wait, LONGEST_RETRY));
  }

  socket.onmessage = (event) => {
    heard = true;
    clearTimeout(silence);
    silence = setTimeout(lost, LONGEST_SILENCE);
    receive(JSON.parse(event.data));
  };
  socket.onclose = (event) => (event.code === SIGNED_OUT ? location.reload() : lost());
}

const { now, socket } = document.body.dataset;
setClock(Number(now));
showTimes(document);
setInterval(() => showTimes(document), 500);
if (socket) connect(socket, FIRST_RETRY);
