// The zip to hand in: one notebook for each exercise, from its page or from JupyterLite.

import { gettext, ngettext } from "../messages.js";
import { notebookWork, savedFiles } from "../work.js";
import { all, built, byId, element, fetched, pageData, say } from "./dom.js";
import { holdsWork, readings, writtenNotebook } from "./notebook.js";
import { keepForOffline } from "./offline.js";
import { offerToResume } from "./resuming.js";
import { read, warnOfErasure, whenChangedElsewhere } from "./store.js";
import { zip } from "./zip.js";

const { folder, work: works } = pageData();
const exercises = all("[data-key]").map((item) => {
  const file = item.dataset.path.slice(folder.length + 1);
  return { key: item.dataset.key, file, work: works[file.replace(/\.ipynb$/, "")], place: item.lastChild, copies: [] };
});
const line = (state, ...content) => {
  const made = element("div", { className: "verdict" });
  say(made, state, ...content);
  return made;
};
const when = (date) => new Date(date).toLocaleString(document.documentElement.lang, { dateStyle: "long", timeStyle: "short" });
const handout = async ({ file }) => (await fetched(`../files/${encodeURIComponent(folder)}/${encodeURIComponent(file)}`)).json();
let others = [];

function whatIsLacking(work, record) {
  const found = readings(work, record);
  const listed = (state, title, ...states) => {
    const lacking = work.answers.filter(({ name }) => states.includes(found[name].state));
    const items = [...new Set(lacking.map(({ part }) => part))].map((part) => {
      const labels = lacking.filter((answer) => answer.part === part).map(({ label }) => label);
      return built("li", `${part ? `<b>${part}</b> · ` : ""}${labels.join("\u00a0; ")}`);
    });
    return lacking.length ? [line(state, title(lacking.length), element("ul", {}, ...items))] : [];
  };
  const lines = [
    ...listed("incomplete", (n) => ngettext("{count} answer is blank or unfinished:", "{count} answers are blank or unfinished:", n), "missing", "incomplete"),
    ...listed("unreadable", (n) => ngettext("{count} answer cannot be read:", "{count} answers cannot be read:", n), "unreadable"),
  ];
  if (record.data?.split?.(" ")[0] !== work.data || (record.shown && record.shown !== record.data)) {
    lines.push(line("unreadable", gettext("The data have changed since you answered: open the exercise again.")));
  }
  if (!lines.length) lines.push(line("right", gettext("Every question has an answer.")));
  if (work.is_personal) lines.push(line("recorded", gettext("On the numbers of {identifier}.", { identifier: record.identifier ?? "?" })));
  return lines;
}

function copiesOf(exercise, notebooks = []) {
  const { key, work } = exercise;
  const record = read(key);
  const copies = notebooks.map(({ path, name, modified, bytes }) => ({
    id: path,
    title: gettext("The notebook {name}, changed on {date}", { name, date: when(modified) }),
    lines: [],
    bytes: async () => bytes,
  }));
  if (work && holdsWork(work, record)) {
    const written = async () => writtenNotebook(await handout(exercise), work, { ...read(key), key });
    copies.unshift({
      id: "page",
      title: gettext("The answers typed in the page, changed on {date}", { date: when(record.changed) }),
      lines: whatIsLacking(work, record),
      bytes: async () => new TextEncoder().encode(JSON.stringify(await written(), null, 1)),
    });
  }
  return copies;
}

const chosen = ({ copies, place }) =>
  copies.length > 1 ? copies.find(({ id }) => id === place.querySelector(":checked")?.value) : copies[0];

function show(exercise) {
  const { copies, place, key } = exercise;
  if (!copies.length) return place.replaceChildren(line("missing", gettext("Not begun.")));
  if (copies.length === 1) return place.replaceChildren(...(copies[0].lines.length ? copies[0].lines : [line("recorded", copies[0].title)]));
  const before = chosen(exercise);
  const choices = copies.flatMap((copy) => {
    const button = element("input", { type: "radio", name: key, value: copy.id, checked: copy === before });
    return [element("label", {}, button, element("span", {}, copy.title)), ...copy.lines];
  });
  const question = element("legend", {}, gettext("This exercise has several copies. Which do you hand in?"));
  place.replaceChildren(element("fieldset", { className: "options" }, question, ...choices));
}

// Telling a notebook that holds work from one that was only opened takes the handouts.
async function keptAsNotebooks() {
  const saved = (await savedFiles().catch(() => [])).filter(({ path }) => path.startsWith(`${folder}/`));
  if (!saved.length) return { copies: {}, others: [] };
  const isNeeded = ({ file }) => saved.some(({ name }) => name === file || !exercises.some((each) => each.file === name));
  const handouts = await Promise.all(exercises.filter(isNeeded).map(async (each) => [each.file, await handout(each)]));
  return notebookWork(folder, Object.fromEntries(handouts));
}

async function gather() {
  const kept = await keptAsNotebooks();
  others = kept.others;
  for (const exercise of exercises) {
    exercise.copies = copiesOf(exercise, kept.copies[exercise.file]);
    show(exercise);
  }
}

async function download() {
  await gather();
  const begun = exercises.filter(({ copies }) => copies.length);
  const undecided = begun.find((exercise) => !chosen(exercise));
  if (undecided) {
    undecided.place.querySelector("input").focus();
    return say(byId("outcome"), "unreadable", gettext("First choose which copy to hand in."));
  }
  if (!begun.length && !others.length) return say(byId("outcome"), "unreadable", gettext("There is nothing to download: this browser holds no answer."));
  const entries = await Promise.all(begun.map(async (each) => [`${folder}/${each.file}`, await chosen(each).bytes()]));
  const archive = zip([...entries, ...others.map(({ path, bytes }) => [path, bytes])]);
  const name = gettext("{folder}-to-hand-in.zip", { folder });
  element("a", { href: URL.createObjectURL(archive), download: name }).click();
  const files = [...begun.map(({ file }) => file), ...others.map((other) => other.name)].join(", ");
  say(byId("outcome"), "recorded", gettext("You still have to upload {name} to Moodle. It holds: {files}.", { name, files }));
}

const failed = () =>
  say(byId("outcome"), "unreadable", gettext("Your work is safe, but making the zip needs the network. Connect, then reload this page."));
const refresh = () => gather().catch(failed);

byId("hand-in").onsubmit = (event) => (event.preventDefault(), download().catch(failed));
whenChangedElsewhere(refresh);
offerToResume(refresh);
refresh();
warnOfErasure();
keepForOffline(["../index.html"]);
