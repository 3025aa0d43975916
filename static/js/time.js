// Writes each <time data-show> by the fleet's clock, in the viewer's zone.

/** How far the fleet's clock is ahead of this computer's, in milliseconds. */
let skew = 0;

const timeOfDay = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" });
const hourAndMinute = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const dayAndTime = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const inFull = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

/** @param {number} now milliseconds since the Unix epoch */
export function setClock(now) {
  skew = now - Date.now();
}

/** @returns {number} the fleet's clock, in milliseconds since the Unix epoch */
export const fleetNow = () => Date.now() + skew;

/**
 * @param {number} seconds
 * @returns {string}
 */
function span(seconds) {
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes < 1) return `${seconds} s`;
  if (hours < 1) return `${minutes} min`;
  if (hours < 10) return `${hours} h ${minutes % 60} min`;
  return hours < 48 ? `${Math.round(minutes / 60)} h` : `${Math.floor(hours / 24)} days`;
}

/**
 * @param {number} from
 * @param {number} to
 * @returns {number}
 */
const secondsBetween = (from, to) => Math.max(Math.round((to - from) / 1000), 0);

/**
 * @param {number} seconds
 * @returns {string}
 */
const stopwatch = (seconds) => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;

/** @type {Record<string, (at: number, now: number) => string>} */
const formats = {
  clock: (at, now) => (new Date(at).toDateString() === new Date(now).toDateString() ? timeOfDay : dayAndTime).format(at),
  minute: (at) => hourAndMinute.format(at),
  ago: (at, now) => `${span(secondsBetween(at, now))} ago`,
  until: (at, now) => span(secondsBetween(now, at)),
  countdown: (at, now) => stopwatch(secondsBetween(now, at)),
  elapsed: (at, now) => stopwatch(secondsBetween(at, now)),
};

/** @param {ParentNode} root */
export function showTimes(root) {
  const now = fleetNow();
  for (const time of root.querySelectorAll("time")) {
    const at = Date.parse(time.dateTime);
    const text = formats[time.dataset.show ?? "clock"](at, now);
    // Writing the same text again would drop a selection in it.
    if (time.textContent !== text) time.textContent = text;
    time.title ||= inFull.format(at);
  }
}
