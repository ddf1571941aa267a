// The bar under a notebook. A phone has no Shift + Enter.

import graded from "./graded.js";
import { gettext } from "./messages.js";
import pyodide from "./pyodide.js";
import { Runner } from "./running.js";
import { ERASED, isSaved } from "./work.js";

const path = new URLSearchParams(location.search).get("path") ?? "";
const folder = path.split("/")[0];
const bar = document.body.appendChild(document.createElement("nav"));
const message = document.body.appendChild(document.createElement("p"));
bar.id = "course-bar";
message.id = "course-message";
message.role = "status";
message.onclick = () => say("");
const say = (text) => (message.textContent = text);

function addButton(label, action) {
  const button = bar.appendChild(document.createElement("button"));
  button.textContent = label;
  button.onclick = action;
  return button;
}

const PAUSE_MS = 300; // Without a change, after which the notebook is saved.
const PROBE_MS = 3000; // Between two looks at the network, while Python starts.
const SLOW_MS = 90_000; // After which the start may have failed unseen.
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

const notebook = (async () => {
  while (!window.jupyterapp?.shell.currentWidget?.context?.isReady) await pause(PAUSE_MS);
  return window.jupyterapp.shell.currentWidget;
})();

// Saving

let isErased = false;
let wasSaved = false;

function leaveErased() {
  isErased = true;
  const model = window.jupyterapp?.shell.currentWidget?.context?.model;
  if (model) model.dirty = false; // Or the browser would ask before leaving.
  location.replace("../index.html");
}
const erasures = new BroadcastChannel(ERASED);
erasures.onmessage = leaveErased;

// A tab that slept through the erasure heard nothing, but finds its notebook gone.
async function saveUnlessErased() {
  const { context } = await notebook;
  if (isErased || (wasSaved && !(await isSaved(context.path)))) return leaveErased();
  await context.save();
  wasSaved = await isSaved(context.path);
}

// One after the other: two at once would look like a change from another tab.
let saving = Promise.resolve();
const save = () => (saving = saving.catch(() => {}).then(saveUnlessErased));

// Jupyter's own autosave is slow, and misses what is typed while it writes. A phone closes a tab without asking.
notebook.then(async ({ context }) => {
  let timer;
  context.model.contentChanged.connect(() => {
    clearTimeout(timer);
    timer = setTimeout(save, PAUSE_MS);
  });
  wasSaved ||= await isSaved(context.path);
});

async function leaveFor(page) {
  if (window.jupyterapp?.shell.currentWidget?.context?.model.dirty) await save();
  if (!isErased) location.assign(`../${page}`);
}

// A phone keeps old tabs, and two on one notebook would overwrite each other's answers.
const tabs = new BroadcastChannel(`${location.pathname}:${path}`);
tabs.onmessage = () => leaveFor("index.html");
tabs.postMessage("opened");

// Running

const published = fetch(`../files/${path.split("/").map(encodeURIComponent).join("/")}`)
  .then((response) => response.json())
  .catch(() => ({ cells: [] }));
const runner = notebook.then((panel) => new Runner(panel, published));
runner.then((each) => each.restoreFigures());

async function pythonAnswers() {
  const { sessionContext } = await notebook;
  await sessionContext.ready;
  await sessionContext.session.kernel.requestExecute({ code: "", silent: true }).done;
  return true;
}

const isReachable = () =>
  fetch(new URL(pyodide, import.meta.url), { method: "HEAD", cache: "no-store" }).then(Boolean, () => false);

// When one of its downloads fails, JupyterLite waits for ever and says nothing. So we watch the network.
let isStarted = false;
let wasCut = false;
let isWaiting = false;
const sayCut = () =>
  say(gettext("No connection: Python could not start. Your answers are saved. Run again once you are back online."));
addEventListener("offline", () => (wasCut = true));
const started = pythonAnswers().then(() => (isStarted = true), () => new Promise(() => {}));
(async () => {
  while (!isStarted) {
    if (!(await isReachable())) wasCut = true;
    if (isWaiting && !isStarted) {
      if (wasCut) sayCut();
      else if (performance.now() > SLOW_MS) say(gettext("Python is slow to start. Wait, or tap Stop to try again."));
    }
    await pause(PROBE_MS);
  }
})();

// Loading the page again is the only way to end a start that hangs, or a loop that has no end.
async function startAgain() {
  await save();
  if (await isReachable()) location.reload();
  else sayCut();
}

let queue = Promise.resolve();
let pending = 0;

async function runNow(last, everything) {
  await started;
  isWaiting = false;
  say("");
  const [failed] = await (await runner).runDownTo(last, everything);
  if (!failed || (failed === last && !everything)) return;
  say(gettext("A cell failed: read the error under it. The other cells were run."));
  if (everything) failed.node.scrollIntoView({ block: "center" });
}

async function run(everything, movesOn) {
  if (!isStarted && wasCut) return startAgain();
  if (!isStarted) say(gettext("Python is starting… The first time, this may take a few minutes."));
  isWaiting = !isStarted;
  const { content } = await notebook;
  const last = everything ? content.widgets.at(-1) : content.activeCell;
  for (const cell of everything ? content.widgets : [last]) if (cell.model.type === "markdown") cell.rendered = true;
  content.mode = "command";
  if (movesOn) window.jupyterapp.commands.execute("notebook:move-cursor-down");
  pending++;
  stopButton.hidden = false;
  queue = queue.then(() => runNow(last, everything)).catch(console.error);
  await queue;
  stopButton.hidden = --pending === 0;
}

notebook.then(({ content }) => {
  if (!content.widgets) return;
  const { commands } = window.jupyterapp;
  commands.addCommand("course:run", { execute: ({ movesOn }) => void run(false, movesOn) });
  // These selectors outrank those of Jupyter's own keys.
  for (const selector of ["#main .jp-Notebook", "#main .jp-Notebook .jp-Cell"]) {
    commands.addKeyBinding({ command: "course:run", keys: ["Shift Enter"], selector, args: { movesOn: true } });
    commands.addKeyBinding({ command: "course:run", keys: ["Accel Enter"], selector });
  }
});

addButton(gettext("Home"), () => leaveFor("index.html"));
addButton(gettext("Run"), () => run(false, true));
addButton(gettext("Run all"), () => run(true, false));
if (graded.includes(folder)) {
  const handIn = () => leaveFor(`${encodeURIComponent(folder)}/hand-in.html`);
  addButton(gettext("Download to hand in"), handIn).className = "hand-in";
}
const stopButton = addButton(gettext("Stop"), startAgain);
stopButton.className = "stop";
stopButton.hidden = true;

navigator.storage?.persist?.(); // Or the browser may clear the work when it is short of room.
