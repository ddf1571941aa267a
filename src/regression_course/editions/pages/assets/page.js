// A lesson or an exercise: keeps each answer, and shows what there is to say of it.

import { gettext, ngettext } from "../messages.js";
import { built, byId, element, pageData, say } from "./dom.js";
import { Fields } from "./fields.js";
import { fitTables, showOutline } from "./layout.js";
import { cellSources, holdsWork, readings } from "./notebook.js";
import { keepForOffline } from "./offline.js";
import { startSliders } from "./sliders.js";
import { read, update, warnOfErasure, whenChangedElsewhere } from "./store.js";
import { tryInPython } from "./trying.js";
import { EARNED, boxesRight, lookUp, mistakesBefore } from "./verdicts.js";
import { identifierIn, personalNumber, showVersion } from "./versions.js";

const SITE = ""; // The record of what holds for every page.
const page = pageData();
const { work, isGraded } = page;
const fields = new Map(work.answers.map((answer) => [answer.name, new Fields(answer, (typed) => save(answer, typed))]));
const strong = (text) => element("strong", {}, text);
let tables = page.tables;
let number = 0;

// Each practice set has answers of its own. A student's personal numbers are the only ones.
const key = () => (number && !isGraded ? `${page.key} ${number}` : page.key);
const dataShown = () => (work.is_personal ? `${work.data} ${number}` : work.data);

function save({ name }, typed) {
  update(key(), (record) => {
    if (!holdsWork(work, record)) record.data = dataShown();
    record.answers[name] = typed;
    record.changed = Date.now();
    delete record.checked?.[name];
  });
  update(SITE, (site) => (site.latest = page.key));
  show();
}

function note(kind, name, value) {
  update(key(), (record) => (record[kind] = { ...record[kind], [name]: value }));
}

// { state, content, tones } for an answer that was checked.
function opinion({ name, is_list }, found) {
  const { state, why, echo, faulty, numbers } = found[name];
  const tones = faulty?.map((is) => (is ? "wrong" : ""));
  if (state === "missing") return { state, content: [gettext("No answer yet.")] };
  if (state === "incomplete") return { state, tones, content: [gettext("Some boxes are still empty.")] };
  if (state === "unreadable") return { state, tones, content: [strong(gettext("This cannot be read.")), " ", why] };
  if (isGraded) return { state, content: [echo ? gettext("Saved: {value}", { value: echo }) : gettext("Your answer is saved.")] };
  const verdict = numbers && lookUp(tables[name], name, found);
  if (!verdict) return { state: "recorded", content: [numbers ? "" : gettext("Saved. To know whether it is right, tap “Try it”.")] };
  const isEarned = EARNED.includes(verdict.status);
  const mistakes = mistakesBefore(tables, name, found).slice(0, 1);
  const labels = mistakes.map((earlier) => built("em", fields.get(earlier).answer.label));
  if (mistakes.length && verdict.status === "wrong") {
    return { state: "waiting", content: [gettext("This rests on an earlier answer, to be mended first:"), " ", ...labels] };
  }
  const content = [strong(verdict.headline), " ", built("span", verdict.message)];
  if (mistakes.length && verdict.status === "carried") content.push(gettext("Still to be mended:"), " ", ...labels);
  const marksBoxes = is_list && numbers.length > 1 && !isEarned;
  const boxes = marksBoxes ? boxesRight(tables[name], numbers).map((is) => (is ? "right" : "wrong")) : [];
  return { state: verdict.status, content, tones: boxes, isSound: !mistakes.length };
}

function showHelp(own, record) {
  const { name, checked = [name] } = own.answer;
  const known = checked.map((each) => tables[each]).filter(Boolean);
  const hints = known.flatMap((table) => table.hints);
  const [given, revealed] = [record.hints?.[name] ?? 0, record.revealed?.[name]];
  const shown = hints.slice(0, given).map((hint, rank) => {
    const title = gettext("Hint {rank} of {count}.", { rank: rank + 1, count: hints.length });
    return element("p", {}, strong(title), " ", built("span", hint));
  });
  const solutions = [...new Set(known.map((table) => table.solution))].join("");
  if (revealed) shown.push(element("div", { className: "solution" }, strong(gettext("Worked answer")), built("div", solutions)));
  replace(own.find(".help"), shown);
  own.find(".hint").hidden = given >= hints.length || Boolean(revealed);
  own.find(".reveal").hidden = Boolean(revealed) || !known.length;
}

// Only if it differs, or a screen reader would say it again at each key.
function replace(place, content) {
  const fresh = element("div", {}, ...content);
  if (fresh.innerHTML !== place.innerHTML) place.replaceChildren(...fresh.childNodes);
}

function showProgress(done, total) {
  if (!total) return;
  const words = isGraded
    ? ngettext("{count} answer given, of {total}", "{count} answers given, of {total}", done, { total })
    : ngettext("{count} right answer, of {total}", "{count} right answers, of {total}", done, { total });
  const bar = element("progress", { max: total, value: done, ariaLabel: words });
  byId("progress").replaceChildren(bar, isGraded ? "" : `${done} / ${total}`); // It would look like a mark.
  byId("summary").textContent = words;
  const stored = read(page.key);
  const isNews = key() === page.key && !stored.number ? done !== (stored.done ?? 0) : done > (stored.done ?? 0);
  if (isNews || (stored.done && stored.total !== total)) update(page.key, (record) => Object.assign(record, { done, total }));
}

function show() {
  const record = read(key());
  const found = readings(work, record);
  const states = [];
  for (const [name, own] of fields) {
    const checked = record.checked?.[name];
    const { state, content, tones, isSound = true } = checked?.text
      ? { state: checked.state, content: [element("pre", {}, checked.text)] }
      : checked ? opinion(own.answer, found) : { state: "", content: [] };
    if (!own.isTrying) {
      replace(own.find(".verdict"), content);
      own.find(".verdict").dataset.state = state;
    }
    own.colour(tones);
    if (own.find(".help")) showHelp(own, record);
    if (isGraded) states.push(found[name].state === "recorded");
    else if (own.find(".help")) states.push(state === "right" || (state === "carried" && isSound));
  }
  showProgress(states.filter(Boolean).length, states.length);
  byId("changed").hidden = byId("statement").hidden || !holdsWork(work, record) || record.data === dataShown();
}

function fill() {
  const { answers } = read(key());
  for (const [name, own] of fields) own.fill(answers[name]);
  show();
}

async function askPython(own) {
  const { name, checked = [name] } = own.answer;
  let tried;
  const request = () => {
    tried = JSON.stringify([number, own.typed()]);
    return { notebook: `${page.path}.ipynb`, cells: cellSources(work, read(key())), numbers: isGraded ? 0 : number };
  };
  if (own.isTrying) return;
  own.isTrying = true;
  const result = await tryInPython(own.find(".verdict"), checked, request);
  own.isTrying = false;
  if (!tried || tried === JSON.stringify([number, own.typed()])) note("checked", name, result);
  show();
  if (document.activeElement === document.body) own.find(".try")?.focus({ preventScroll: true });
}

function check(form) {
  const found = readings(work, read(key()));
  for (const [name, own] of fields) {
    if (!form.contains(own.place) || (own.find(".try") && read(key()).checked?.[name]?.text)) continue;
    note("checked", name, {});
    if (!isGraded && found[name].numbers && tables[name]?.lines.length === 0) askPython(own);
  }
  show();
}

async function moveTo(wanted) {
  tables = await showVersion(page, wanted);
  number = wanted;
  if (byId("first-numbers")) byId("first-numbers").hidden = !number;
  byId("statement").hidden = false;
  fill();
  fitTables();
  showOutline();
  keepThisPage();
}

const NO_NETWORK = () => gettext("These numbers could not be loaded: they need the network.");

async function practise(wanted, scrolls) {
  try {
    await moveTo(wanted);
    update(page.key, (record) => (record.number = wanted));
    say(byId("trouble"), "");
    if (scrolls) scrollTo(0, 0);
  } catch {
    say(byId("trouble"), "unreadable", NO_NETWORK());
  }
}

async function identify() {
  const [place, identifier] = [byId("identity").querySelector(".verdict"), identifierIn(byId("identifier").value)];
  byId("statement").hidden = true;
  if (!identifier) return say(place, "unreadable", gettext("Type your student number or your e-mail address, and nothing else."));
  if (!crypto.subtle) return say(place, "unreadable", gettext("Personal numbers need a site whose address starts with https."));
  try {
    await moveTo(await personalNumber(identifier, page.path.split("/").pop(), page.versions.length));
  } catch {
    return say(place, "unreadable", NO_NETWORK());
  }
  for (const each of [page.key, SITE]) update(each, (record) => Object.assign(record, { identifier, shown: dataShown() }));
  say(place, "recorded", gettext("Here are the numbers of {identifier}.", { identifier }));
}

function start() {
  fill();
  if (work.is_personal) {
    byId("identifier").value = read(page.key).identifier ?? read(SITE).identifier ?? "";
    if (byId("identifier").value) identify();
    else byId("statement").hidden = true;
  } else if (byId("new-numbers")) {
    practise(Math.min(read(page.key).number ?? 0, page.versions.length), false);
  }
}

async function keepThisPage() {
  const files = [...(isGraded ? [`../files/${page.path}.ipynb`] : []), ...(number ? [page.versions[number - 1]] : [])];
  byId("kept").hidden = !(await keepForOffline([...(isGraded ? ["hand-in.html"] : []), "../index.html"], files));
}

for (const [name, own] of fields) {
  const tap = (selector, act) => own.find(selector)?.addEventListener("click", act);
  const help = (kind, value) => {
    note(kind, name, value);
    show();
    if (document.activeElement.hidden || document.activeElement === document.body) own.find(".help").focus();
  };
  tap(".try", () => askPython(own));
  tap(".hint", () => help("hints", (read(key()).hints?.[name] ?? 0) + 1));
  tap(".reveal", () => help("revealed", true));
}
addEventListener("submit", (event) => {
  event.preventDefault();
  event.target.id === "identity" ? identify() : check(event.target);
});
byId("changed").querySelector("button").onclick = () => (update(key(), (record) => (record.data = dataShown())), show());
byId("new-numbers")?.addEventListener("click", () => practise((number % page.versions.length) + 1, true));
byId("first-numbers")?.addEventListener("click", () => practise(0, true));
whenChangedElsewhere(() => (work.is_personal && read(page.key).identifier !== identifierIn(byId("identifier").value) ? start() : fill()));
start();
startSliders();
fitTables();
showOutline();
if (isGraded) warnOfErasure();
keepThisPage();
