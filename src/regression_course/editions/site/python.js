// Tries a function typed in a page. Python is fetched at the first try, and runs in a worker that can be stopped.

import { gettext } from "./messages.js";
import pyodide from "./pyodide.js";

// Python, NumPy and IPython: from a server that compresses, and from one that does not.
const MEGABYTES = { least: 14, most: 22 };
const PATIENCE_MS = 10_000;

let worker;
let overdue;
let isLoaded = false;
let settle = () => {}; // Ends the try under way.

export const weight = () =>
  isLoaded ? "" : gettext("The first try downloads Python and NumPy: {least} to {most} MB.", MEGABYTES);

function end(result) {
  clearTimeout(overdue);
  worker?.terminate();
  worker = undefined;
  settle(result);
}

export const stop = () => end({ state: "stopped", text: gettext("Stopped. Your answer is kept.") });

const fail = () =>
  end({
    state: "failed",
    text: gettext("Python could not be loaded. Check your connection, then try again. Your answer is kept."),
  });

function progress({ step, libraries }) {
  if (step === "starting") return `${gettext("Python is starting…")} ${weight()}`.trim();
  if (step === "running") return gettext("Your function is running…");
  return gettext("This exercise also needs {libraries}: downloading may take several tens of MB.", {
    libraries: libraries.join(", "),
  });
}

function advice({ kind, ...values }) {
  if (kind === "indentation") return gettext("Line {line} is not indented as it should be: under def, shift each line with ⇥.", values);
  if (kind === "sign") return gettext("On line {line}, replace {sign} by {python}.", values);
  if (kind === "comma") return gettext("A function is plain Python: write 12.5 with a point, and put commas only between values.");
  return gettext("Python does not understand line {line}: {code}", values);
}

function worded({ state, mistyped, call, text }) {
  if (mistyped) return { state, text: advice(mistyped) };
  return { state, text: call ? `${gettext("Tried: {call}", { call })}\n${text}` : text };
}

// `cells` are the student's sources, by cell id. Gives the `text` to show, and the answer's `state`.
export function tryAnswer({ notebook, name, cells, numbers = 0, onProgress = () => {} }) {
  if (worker?.onmessage) stop();
  return new Promise((resolve) => {
    settle = resolve;
    try {
      worker ??= new Worker(new URL("python-worker.js", import.meta.url), { type: "module" });
    } catch {
      return fail();
    }
    worker.onerror = fail;
    worker.onmessage = ({ data }) => {
      isLoaded ||= data.step === "running";
      clearTimeout(overdue);
      if (data.step === "running") {
        const suspicion = gettext("This is taking long. If your function has a loop that never ends, stop it.");
        overdue = setTimeout(onProgress, PATIENCE_MS, suspicion);
      }
      if (data.step) return onProgress(progress(data));
      worker.onmessage = null;
      if (data.state) resolve(worded(data));
      else fail();
    };
    worker.postMessage({ pyodide, notebook, name, cells, numbers });
  });
}
