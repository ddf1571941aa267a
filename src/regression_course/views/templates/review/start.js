// The menu, and keeping up with colleagues.
const NEWS_EVERY_MS = 2000;
// A reloaded tab keeps its name. It is stored only in between, since a duplicated tab copies the storage.
const PAGE_STORE = `${STORE} page`, PAGE = sessionStorage.getItem(PAGE_STORE) ?? String(Math.random());
sessionStorage.removeItem(PAGE_STORE);
const learned = new Map();  // by question and student: the latest save that this page knows of
let members = new Map();  // by question and student too
let heardUpTo = 0, menuDrawn = "";

const currentPlace = () => ({ section, question: question?.key, group: group?.key, student: studentShown });

function drawProgress() {
  const doneBy = new Map(overview.questions.map((asked) => [asked, doneIn(asked)]));
  const entries = [
    ["Need attention", String(overview.attention.length), section === "attention", showCases],
    ...overview.questions.map((asked) => [
      asked.title, `${doneBy.get(asked)} / ${asked.count}`, section === "question" && asked.key === question.key,
      () => show(overview.questions.find((each) => each.key === asked.key))]),
    ["Find a student", "", section === "students", () => showStudents()],
    ["History", "", section === "history", showHistory],
  ];
  // A button that is replaced between the press and the release of a click would lose that click.
  const layout = JSON.stringify(overview.questions.map((asked) => asked.key));
  if (layout !== menuDrawn) {
    menuDrawn = layout;
    $("menu").replaceChildren(...entries.map(([innerHTML, , , onclick]) =>
      element("button", { onclick }, element("span", { innerHTML }), element("span", { className: "figure" }))));
  }
  entries.forEach(([, count, isCurrent], index) => {
    Object.assign($("menu").children[index], { ariaCurrent: String(isCurrent) }).lastChild.textContent = count;
  });
  const sum = (count) => overview.questions.reduce((total, asked) => total + count(asked), 0);
  const all = sum((asked) => asked.count), done = sum((asked) => doneBy.get(asked));
  Object.assign($("progress"), { max: all || 1, value: done });
  const others = colleagues.length ? ` · ${plural(colleagues.length, "colleague")} marking` : "";
  $("progress-text").textContent = `${done} / ${all} different answers marked${others}`;
  drawUnsaved();
  if (section === "question") drawStrip();
  if (here()) drawNotices();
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
  reconcileAnswers();
  drawProgress();
  return unplaced;
}

function adopt(loaded) {
  overview = loaded;
  members = new Map(overview.questions.flatMap((asked) =>
    (asked.groups ?? []).flatMap((answers) => answers.members.map((member) => [`${askedOf(asked, answers).key} ${member.student}`, member]))));
}

let refreshes = 0;

// Loads everything again, and leaves the answer in view and its boxes as they are.
async function refresh() {
  const own = ++refreshes, loaded = await ask("overview");
  if (own !== refreshes) return;
  adopt(loaded);
  for (const [key, { act }] of learned) if (act <= loaded.latest) learned.delete(key);
  const asked = overview.questions.find((each) => each.key === question?.key);
  const answers = asked?.groups.find((each) => each.key === group?.key);
  if (answers) {
    const isRescaled = askedOf(asked, answers).points !== inView().points;
    [question, group] = [asked, answers];
    drawWho();
    if (isRescaled) {
      seenOnArrival = structuredClone(group.members);
      drawAnswer();
    }
  } else if (section === "question" && asked && !group) show(asked);
  if (section === "attention") placeOpenCases();
  applyNews();
}

async function hear(answer = here()) {
  const news = await ask("news", { page: PAGE, answer, after: heardUpTo }).catch(() => null);
  if (!news) return;
  const fresh = news.saved.filter(([act]) => act > heardUpTo);
  const isChanged = fresh.length || String(news.colleagues) !== String(colleagues);
  [colleagues, heardUpTo] = [news.colleagues, Math.max(heardUpTo, news.latest)];
  if (!isChanged) return;
  for (const [act, asked, member] of fresh) learn(act, asked, member);
  const unplaced = applyNews();
  if (fresh.some(([, asked, member]) => unplaced.has(`${asked} ${member.student}`))) refresh().catch(() => null);
}

function moved() {
  keepDrafts();
  drawProgress();
  hear();
}

// The server hears pages one at a time, so of two that ask for the same answer the second is told.
async function claim(asked) {
  for (let answers; (answers = pick(asked)); ) {
    await hear(keyOf(asked, answers));
    if (!colleagues.includes(keyOf(asked, answers))) return answers;
  }
}

async function start() {
  history.replaceState(null, "", location.pathname);  // Keeps the token out of the browser's history.
  const wasMarking = lastPlace?.section === "question";
  adopt(await ask(`overview?${new URLSearchParams({ opening: wasMarking ? lastPlace.question : "" })}`));
  heardUpTo = overview.latest;
  reconcileAnswers();
  const asked = overview.questions.find((each) => each.groups);
  const returning = wasMarking && asked?.groups.find((answers) => answers.key === lastPlace.group);
  if (lastPlace?.section === "students") showStudents(lastPlace.student);
  else if (lastPlace?.section === "history") showHistory();
  else if (lastPlace?.section === "attention" || !asked) showCases();
  else {
    const answers = returning || await claim(asked);
    const other = !answers && overview.questions.find((each) => each !== asked && each.done < each.count);
    show(other || asked, answers);
  }
  setInterval(hear, NEWS_EVERY_MS);
  await refresh();
}

$("show-names").onchange = () => {
  $("show-names").blur();
  if (here()) drawWho();
  else if (section === "attention") showCases();
  else if (section === "history") showHistory();
};
window.onbeforeunload = (event) => { if (waiting) event.preventDefault(); };
window.onpagehide = () => {
  ask("news", { page: PAGE, answer: "", after: heardUpTo }, true).catch(() => null);
  sessionStorage.setItem(PAGE_STORE, PAGE);
};
start().catch((error) => say(error.message, true));
