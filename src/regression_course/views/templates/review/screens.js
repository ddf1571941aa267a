// Which answers share a screen, and moving from one screen to another. Leaving a screen saves it.
const SCREEN_SIZE = 8;
let question = null, onScreen = [], colleagues = [];
const visited = [];  // the screens that were left, to go back to

const here = () => section === "question" ? onScreen.map((answers) => keyOf(question, answers)) : [];
const partOf = (answers) => answers.part || answers.key;
const isTaken = (asked, answers) => colleagues.some((theirs) => theirs.includes(keyOf(asked, answers)));
const doneIn = (asked) => asked.count - new Set(asked.groups.filter((answers) => !isDone(asked, answers)).map(partOf)).size;

// As many of these as a screen holds. The answers of one part stay together.
function screenful(asked, candidates) {
  const chosen = [];
  for (const part of new Set(candidates.map(partOf))) {
    const own = asked.groups.filter((answers) => partOf(answers) === part);
    if (chosen.length && chosen.length + own.length > SCREEN_SIZE) break;
    chosen.push(...own);
  }
  return chosen;
}

// The next answers to do. Beside a colleague they start in the middle of the longest run left, so that the two do not meet.
function pick(asked, after = []) {
  const all = asked.groups, start = all.indexOf(after.at(-1)) + 1;
  const left = [...all.slice(start), ...all.slice(0, asked.is_optional ? 0 : start)].filter((answers) => !after.includes(answers) && !isDone(asked, answers));
  if (!(start ? left.slice(0, SCREEN_SIZE) : all).some((answers) => isTaken(asked, answers))) return screenful(asked, left);
  const runs = [[]];
  for (const answers of left) isTaken(asked, answers) ? runs.push([]) : runs.at(-1).push(answers);
  const longest = runs.reduce((best, run) => run.length > best.length ? run : best);
  return screenful(asked, longest.slice(longest.length > 2 * SCREEN_SIZE ? Math.floor(longest.length / 2) : 0));
}

// On a laptop, a screen holds only what can be seen without scrolling.
function fit() {
  const isWide = matchMedia("(min-width: 55rem)").matches;
  while (isWide && new Set(onScreen.map(partOf)).size > 1 && $("answers").getBoundingClientRect().bottom + scrollY > innerHeight) {
    const last = partOf(onScreen.at(-1));
    if (onScreen.some((answers) => partOf(answers) === last && keyOf(question, answers) in drafts)) break;
    onScreen = onScreen.filter((answers) => partOf(answers) !== last);
    $("answers").lastChild.remove();
  }
}

function show(asked, chosen) {
  openSection("question");
  question = asked;
  const open = chosen ?? pick(asked), all = asked.groups;
  const left = all.filter((answers) => !isDone(asked, answers));
  onScreen = open.length ? open : screenful(asked, left.length ? left : all);
  shown = new Map(onScreen.map((answers) => [keyOf(asked, answers), structuredClone(drafts[keyOf(asked, answers)]?.seen ?? answers.members)]));
  scrollTo(0, 0);
  drawScreen();
  fit();
  noteWhatIsInView();
  moved();
}

const isReadable = () => onScreen.every((answers) => !Number.isNaN(scoreOf(answers)));

// Returns false if a mark on the screen is no mark.
function leaveScreen(isRemembered = true) {
  if (section !== "question") return true;
  if (!isReadable()) {
    say(gettext("Not saved: a mark on this screen is not a number from 0 to the question's points."), true);
    return false;
  }
  if (isRemembered && onScreen.length) visited.push([question.key, onScreen.map((answers) => answers.key)]);
  saveEdits();
  return true;
}

function next() {
  if (!leaveScreen()) return;
  const rank = overview.questions.indexOf(question);
  const others = [...overview.questions.slice(rank + 1), ...overview.questions.slice(0, rank)].filter((asked) => !asked.is_optional);
  const following = pick(question, onScreen), asked = others.find((each) => pick(each).length);
  if (following.length) return show(question, following);
  if (asked) return show(asked);
  visited.pop();
  if (!isWhole) return say(gettext("The other questions are still loading."));
  const left = overview.questions.reduce((sum, each) => sum + (each.is_optional ? 0 : each.count - doneIn(each)), 0);
  const isLeftHere = !question.is_optional && onScreen.some((answers) => !isDone(question, answers));
  const message = isLeftHere ? gettext("These are the last answers to mark.") : left ? gettext("Colleagues are on the answers that are left.") : gettext("All answers are marked.");
  choose(null);
  queue = queue.then(() => $("status").className || say(message));
}

function reopen([key, keys]) {
  const asked = findQuestion(key);
  const chosen = keys.map((own) => asked?.groups.find((answers) => answers.key === own)).filter(Boolean);
  if (chosen.length) show(asked, chosen);
  return chosen.length > 0;
}

function back() {
  if (!leaveScreen(false)) return;
  const current = String([question.key, onScreen.map((answers) => answers.key)]);
  for (let earlier; (earlier = visited.pop()); ) if (String(earlier) !== current && reopen(earlier)) return;
  const first = question.groups.indexOf(onScreen[0]);
  if (first > 0) show(question, screenful(question, question.groups.slice(0, first).reverse()));
}

// The answers that come next in order, marked or not.
function forward() {
  const following = question.groups.slice(Math.max(...onScreen.map((answers) => question.groups.indexOf(answers))) + 1);
  if (!following.length) say(gettext("This is the question's last screen."));
  else if (leaveScreen()) show(question, screenful(question, following));
}

function drawUnsaved() {
  const lost = Object.keys(drafts).filter((key) => hasFailed(key) && !here().includes(key));
  const asked = findQuestion(drafts[lost[0]]?.question);
  const goThere = () => leaveScreen() && show(asked, screenful(asked, asked.groups.filter((answers) => lost.includes(keyOf(asked, answers)))));
  const words = ngettext("Not saved yet: {count} answer.", "Not saved yet: {count} answers.", lost.length);
  $("unsaved").hidden = !asked;
  $("unsaved").replaceChildren(words, button(gettext("Go there"), goThere));
}

addEventListener("scroll", noteWhatIsInView);
addEventListener("resize", noteWhatIsInView);
$("next").onclick = next;
$("back").onclick = back;
