// The student's answers, in the browser's storage: one record for each page and set of numbers.

import { gettext } from "../messages.js";
import { ROOT, byId } from "./dom.js";

const PREFIX = `regcourse ${ROOT.pathname} `;
const DAYS_IN_SAFARI = 7;
const unsaved = new Map(); // What the browser refused to store lasts as long as the page.

export function read(key) {
  try {
    return { answers: {}, ...JSON.parse(unsaved.get(key) ?? localStorage.getItem(PREFIX + key)) };
  } catch {
    return { answers: {} };
  }
}

// It reads the record again each time, so that two tabs never undo each other's answers.
export function update(key, change) {
  const record = read(key);
  change(record);
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(record));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, JSON.stringify(record));
  }
  byId("unsaved").hidden = !unsaved.size;
}

export function forgetAnswers() {
  for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) localStorage.removeItem(key);
}

// Calls back when another tab writes, or when the Back button brings this page out of the browser's cache.
export function whenChangedElsewhere(callback) {
  addEventListener("storage", ({ key }) => (key === null || key.startsWith(PREFIX)) && callback());
  addEventListener("pageshow", ({ persisted }) => persisted && callback());
}

// Safari, and every browser of an iPhone, erases a site's storage after a week with no visit.
export function warnOfErasure() {
  if (!navigator.vendor?.startsWith("Apple") || navigator.standalone) return;
  const day = new Date(Date.now() + DAYS_IN_SAFARI * 24 * 3600 * 1000);
  const date = day.toLocaleDateString(document.documentElement.lang, { dateStyle: "full" });
  byId("erasure").textContent = gettext(
    "This browser may erase your answers from {date}, unless you come back before. Download what you must hand in.",
    { date },
  );
  byId("erasure").hidden = false;
}
