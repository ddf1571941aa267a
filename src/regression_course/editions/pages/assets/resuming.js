// Takes back the answers of a zip that the pages wrote, perhaps on another device.

import { gettext } from "../messages.js";
import { byId, editableTexts, element, sourceOf } from "./dom.js";
import { read, update } from "./store.js";
import { MOST_MEGABYTES, notebooksIn } from "./zip.js";

const isText = (value) => typeof value === "string";

// What the page wrote in the notebook's metadata, unless the notebook has been changed since.
function typedIn(text) {
  const { cells, metadata } = JSON.parse(text);
  const { key, answers, identifier, data, texts } = metadata.regcourse_page ?? {};
  if (!isText(key) || JSON.stringify(texts) !== JSON.stringify(editableTexts(cells))) return null;
  const sound = Object.entries(answers).filter(([, typed]) => Array.isArray(typed) && typed.every(isText));
  const title = cells.map((cell) => cell.cell_type === "markdown" && sourceOf(cell).match(/^# (.+)/)?.[1]).find(Boolean);
  return { title, key, answers: Object.fromEntries(sound), identifier: isText(identifier) ? identifier : undefined, data };
}

function resume(file, text) {
  const theirs = typedIn(text);
  if (!theirs) return gettext("{name} was worked in Jupyter, which alone can open it again.", { name: file });
  const { title: name = file, key, answers, identifier, data } = theirs;
  const differs = ([each, typed]) => typed.some(Boolean) && answers[each] && `${typed}` !== `${answers[each]}`;
  const question = gettext("This device has other answers to {name}. Replace them with those of the file?", { name });
  if (Object.entries(read(key).answers).some(differs) && !confirm(question)) {
    return gettext("{name}: the answers of this device were kept.", { name });
  }
  update(key, (record) => {
    const merged = { ...record.answers, ...answers };
    Object.assign(record, { answers: merged, identifier, data, shown: undefined, checked: {}, changed: Date.now(), done: 1, total: 0 });
  });
  return gettext("{name}: your answers are back.", { name });
}

async function open(file) {
  const { name } = file;
  if (file.size > MOST_MEGABYTES * 1e6) return [gettext("{name} is too large to be your work.", { name })];
  const unknown = (name) => gettext("{name} is not a file that these pages wrote, or it is damaged.", { name });
  const isZip = (await file.slice(0, 2).text()) === "PK";
  const notebooks = isZip ? await notebooksIn(file).catch(() => []) : [[name, await file.text()]];
  const said = notebooks.map(([name, text]) => {
    try {
      return resume(name, text);
    } catch {
      return unknown(name);
    }
  });
  return said.length ? said : [unknown(name)];
}

export function offerToResume(resumed) {
  byId("resume").onchange = async ({ target }) => {
    const said = [];
    for (const file of target.files) said.push(...(await open(file)));
    byId("resumed").replaceChildren(...said.map((words) => element("p", { className: "how" }, words)));
    target.value = "";
    resumed();
  };
}
