// Tries a function typed in a page. Python is fetched at the first try, and runs in a worker that can be stopped.

import { gettext } from "./messages.js";
import pyodide from "./pyodide.js";

// Python, NumPy and IPython: from a server that compresses, and from one that does not.
const MEGABYTES = { least: 14, most: 22 };

let worker;
let isLoaded = false;
let settle = () => {}; // Ends the try under way.

export const weight = () =>
  isLoaded ? "" : gettext("The first try downloads Python and NumPy: {least} to {most} MB.", MEGABYTES);

function end(result) {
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
      if (data.step) return onProgress(progress(data));
      worker.onmessage = null;
      if (data.state) resolve(data);
      else fail();
    };
    worker.postMessage({ pyodide, notebook, name, cells, numbers });
  });
}
