// The menu, and keeping up with colleagues.
const NEWS_EVERY_MS = 2000;
// A reloaded tab keeps its name. It is stored only in between, since a duplicated tab copies the storage.
const PAGE_STORE = `${STORE} page`, PAGE = sessionStorage.getItem(PAGE_STORE) ?? String(Math.random());
sessionStorage.removeItem(PAGE_STORE);
const learned = new Map();  // by question and student: the latest save that this page knows of
let members = new Map();  // by question and student too
let heardUpTo = 0, menuDrawn = "";

const currentPlace = () => ({ section, question: question?.key, screen: onScreen.map((answers) => answers.key), student: studentShown });

function drawProgress() {
  drawUnsaved();
  if (here().length) drawMarks();
  if (!isWhole) return;
  const doneBy = new Map(overview.questions.map((asked) => [asked, doneIn(asked)]));
  const entries = [
    [gettext("Need attention"), String(overview.attention.length), section === "attention", showCases],
    [gettext("Find a student"), "", section === "students", () => showStudents()],
    [gettext("History"), "", section === "history", showHistory],
    ...overview.questions.map((asked) => [
      asked.title, asked.is_optional ? String(asked.count) : `${doneBy.get(asked)} / ${asked.count}`, section === "question" && asked.key === question.key,
      () => show(findQuestion(asked.key))]),
  ];
  // A button that is replaced between the press and the release of a click would lose that click.
  const layout = JSON.stringify(overview.questions.map((asked) => asked.key));
  if (layout !== menuDrawn) {
    menuDrawn = layout;
    $("menu").replaceChildren(...entries.map(([innerHTML, , , onclick]) =>
      element("button", { onclick: () => leaveScreen() && undoing.then(onclick) }, element("span", { innerHTML }), element("span", { className: "figure" }))));
  }
  entries.forEach(([, count, isCurrent], index) => {
    Object.assign($("menu").children[index], { ariaCurrent: String(isCurrent) }).lastChild.textContent = count;
  });
  const sum = (count) => overview.questions.reduce((total, asked) => total + (asked.is_optional ? 0 : count(asked)), 0);
  const all = sum((asked) => asked.count), done = sum((asked) => doneBy.get(asked));
  Object.assign($("progress"), { max: all || 1, value: done });
  const others = colleagues.length && ngettext("{count} colleague marking", "{count} colleagues marking", colleagues.length);
  $("progress-text").textContent = [gettext("{done} / {all} different answers marked", { done, all }), others].filter(Boolean).join("\n");
}

function learn(act, asked, { student, fingerprint, score, comment, ticks }) {
  const key = `${asked} ${student}`;
  if (act >= (learned.get(key)?.act ?? 0)) learned.set(key, { act, fingerprint, mark: { score, comment, ticks } });
}

// Returns the saves that concern no answer on this page.
function applyNews() {
  const unplaced = new Set();
  for (const [key, news] of learned) {
    if (members.get(key)?.fingerprint === news.fingerprint) Object.assign(members.get(key), news.mark);
    else unplaced.add(key);
  }
  reconcileEdits();
  drawProgress();
  return unplaced;
}

function indexMembers() {
  members = new Map(overview.questions.flatMap((asked) =>
    asked.groups.flatMap((answers) => answers.members.map((member) => [`${askedOf(asked, answers).key} ${member.student}`, member]))));
}

// The answers on screen stay the same objects, so that what the person is doing with them goes on.
function keepScreen(asked, twins) {
  onScreen.forEach((answers, rank) => {
    if (!twins[rank]) return;
    asked.groups[asked.groups.indexOf(twins[rank])] = Object.assign(answers, twins[rank]);
    // One who has left the group gets nothing that is given to it from now on.
    const key = keyOf(asked, answers), students = new Set(answers.members.map((member) => member.student));
    const staying = shown.get(key).filter((member) => students.has(member.student));
    shown.set(key, staying.length ? staying : structuredClone(answers.members));
    if (drafts[key]) follow(key, asked);
  });
  question = asked;
}

let refreshes = 0;

// Loads everything again, and leaves the answers on screen as they are.
async function refresh() {
  const own = ++refreshes, loaded = await ask("overview");
  if (own !== refreshes && isWhole) return;
  [overview, isWhole] = [loaded, true];
  for (const [key, { act }] of learned) if (act <= loaded.latest) learned.delete(key);
  const asked = findQuestion(question?.key);
  const twins = onScreen.map((answers) => asked?.groups.find((each) => each.key === answers.key));
  if (asked && onScreen.length) keepScreen(asked, twins);
  indexMembers();
  if (section === "question" && asked && !onScreen.length) show(asked);
  if (section === "attention") placeOpenCases();
  applyNews();
}

async function hear(answers = here()) {
  const news = await ask("news", { page: PAGE, answers, after: heardUpTo }).catch(() => null);
  if (!news) return;
  const fresh = news.saved.filter(([act]) => act > heardUpTo);
  const isChanged = fresh.length || String(news.colleagues) !== String(colleagues);
  [colleagues, heardUpTo] = [news.colleagues, Math.max(heardUpTo, news.latest)];
  if (news.graded !== overview.graded) {
    overview.graded = news.graded;
    refresh().catch(() => null);
  }
  if (!isChanged) return;
  for (const [act, asked, member] of fresh) learn(act, asked, member);
  const unplaced = applyNews();
  if (news.has_appeals || fresh.some(([, asked, member]) => unplaced.has(`${asked} ${member.student}`))) refresh().catch(() => null);
}

function moved() {
  keepDrafts();
  drawProgress();
  hear();
}

// The server hears pages one at a time, so of two that ask for the same answers the second is told.
async function claim(asked) {
  for (let chosen; (chosen = pick(asked)).length; ) {
    await hear(chosen.map((answers) => keyOf(asked, answers)));
    if (!chosen.some((answers) => isTaken(asked, answers))) return chosen;
  }
}

// Returns whether there was a screen to show: the one that was left, or answers that no colleague is on.
async function showAnswers(isResumed) {
  if (isResumed && reopen([lastPlace.question, lastPlace.screen ?? []])) return true;
  for (const asked of overview.questions.filter((each) => !each.is_optional)) {
    const claimed = await claim(asked);
    if (claimed && !section) reopen([asked.key, claimed.map((answers) => answers.key)]);
    if (section) break;  // The person may have chosen from the menu meanwhile.
  }
  return !!section;
}

// A large class takes a while to read, so the page starts on one question.
async function start() {
  history.replaceState(null, "", location.pathname);  // Keeps the token out of the browser's history.
  const place = lastPlace?.section || "question", lastQuestion = lastPlace?.question ?? "";
  if (place === "question") Object.assign(overview, await ask(`opening?${new URLSearchParams({ question: lastQuestion })}`));
  if (!overview.questions.length) await refresh();
  indexMembers();
  heardUpTo = overview.latest;
  reconcileEdits();
  if (place === "students") showStudents(lastPlace.student);
  else if (place === "history") showHistory();
  else if (place === "attention") showCases();
  else if (!await showAnswers(!!lastQuestion)) {
    if (!isWhole) await refresh();
    const taken = overview.questions.find((each) => !each.is_optional && doneIn(each) < each.count);
    if (!await showAnswers(false)) taken ? show(taken) : showCases();
  }
  saveEdits(here());  // A reload may have cut a save short. Sending it twice does no harm.
  setInterval(hear, NEWS_EVERY_MS);
  if (!isWhole) await refresh();
}

$("comment-label").textContent = commentLabel();
$("show-names").onchange = () => {
  $("show-names").blur();
  if (here().length) leaveScreen(false) && show(question, onScreen);
  else if (section === "attention") showCases();
  else if (section === "history") showHistory();
};
window.onbeforeunload = (event) => { if (waiting || here().some((key) => key in drafts)) event.preventDefault(); };
window.onpagehide = () => {
  ask("news", { page: PAGE, answers: [], after: heardUpTo }, true).catch(() => null);
  sessionStorage.setItem(PAGE_STORE, PAGE);
};
start().catch((error) => say(error.message, true));
