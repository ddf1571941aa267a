// Runs the notebook's own check on an answer. Python is loaded only when the student agrees to its weight.

import { gettext } from "../messages.js";
import { element, say } from "./dom.js";

let running; // One at a time.
let hasAgreed = false;

function button(text, className = "") {
  const made = element("button", { type: "button", className }, text);
  return [made, new Promise((tapped) => (made.onclick = tapped))];
}

// `request()` gives what python.js needs, but for the name. Resolves to the last name's { text, state }.
export async function tryInPython(place, names, request) {
  const python = await import("../python.js").catch(() => null);
  if (!python) return { state: "failed", text: gettext("Python could not be loaded: it needs the network.") };
  if (python.weight() && !hasAgreed) {
    const [agree, agreed] = button(gettext("Download and try"), "primary");
    say(place, "", python.weight(), element("p", { className: "actions" }, agree));
    agree.focus();
    await agreed;
    hasAgreed = true;
  }
  if (running) {
    python.stop();
    await running;
  }
  const [stop, stopped] = button(gettext("Stop"));
  const progress = element("span", {}, gettext("Python is running…"));
  stopped.then(() => python.stop());
  say(place, "", progress, element("p", { className: "actions" }, stop));
  stop.focus();
  const results = [];
  for (const name of names) {
    running = python.tryAnswer({ ...request(), name, onProgress: (words) => (progress.textContent = words) });
    results.push(await running);
    if (["stopped", "failed"].includes(results.at(-1).state)) break;
  }
  running = null;
  const telling = results.find(({ state }) => !["right", "carried", "recorded"].includes(state)) ?? results[0];
  return { state: telling.state, text: results.map(({ text }) => text).join("\n") };
}
