// Drawing a screen of answers, and marking them: all at once, then the exceptions.
const LETTERS = "sdfghjkl";  // They are in the same place on AZERTY and QWERTY keyboards.
const HALVES = { KeyQ: 1.5, KeyW: 2.5, KeyE: 3.5, KeyR: 4.5, KeyT: 5.5 };  // Each sits between two digits, in the row below.
const MOST_COMMENTS = 8;
const RULINGS = [["1", gettext("Right"), 1], ["2", gettext("Half"), 0.5], ["0", gettext("Wrong"), 0]];
let chosen = null;  // the answer that keys act on, or null for all
let exceptions = new Set(), markedTogether = new Set(), rows = new Map();
let leftOut = new Set(), begun = new Set(), ended = new Set();

// An answer counts as shown once its top and its bottom have been in view: a jump down the page shows none on the way.
function noteWhatIsInView() {
  const isInView = (y) => y >= 0 && y <= innerHeight + 1;
  for (const answers of here().length ? onScreen : []) {
    if (isInView(rows.get(answers).parentNode.getBoundingClientRect().top)) begun.add(answers);
    if (isInView(rows.get(answers).getBoundingClientRect().bottom)) ended.add(answers);
  }
}

const isRead = (answers) => begun.has(answers) && ended.has(answers);
const together = () => onScreen.filter((answers) => !leftOut.has(answers) && !answers.is_alone && !exceptions.has(answers));
const targets = () => chosen ? [chosen] : together().filter(isRead);
const scoreOf = (answers) => markIn(valueOf(question, answers).mark, askedOf(question, answers).points);
const isFull = (answers) => isSameScore(scoreOf(answers), askedOf(question, answers).points);
// A row keeps the entries that the grader found right.
const ruling = ({ points, found }, share) => Math.max(share * points, found ?? 0);

function ticksOf(answers) {
  return valueOf(question, answers).ticks ?? askedOf(question, answers).rubric.map(() => isFull(answers));
}

function withTicks({ rubric }, ticks) {
  return { ticks, mark: exactFigure(rubric.reduce((sum, line, rank) => sum + (ticks[rank] ? line.points : 0), 0)) };
}

// Each of these says what an answer is given, or nothing if it does not apply to it.
const allOrNothing = (isAll) => (asked) => asked.rubric.length ? withTicks(asked, asked.rubric.map(() => isAll)) : { mark: exactFigure(ruling(asked, +isAll)), ticks: null };
const ruled = (share) => (asked) => asked.answer && { mark: exactFigure(ruling(asked, share)), ticks: null };
const ticked = (line, isMet) => (asked, answers) => line < asked.rubric.length && withTicks(asked, ticksOf(answers).with(line, isMet));
const inPoints = (points) => (asked) => (points <= asked.points || points === 1) && { mark: exactFigure(Math.min(points, asked.points)), ticks: null };
const halfway = (points) => (asked) => !asked.answer && !asked.rubric.length && inPoints(points)(asked);

function give(what) {
  noteWhatIsInView();
  const to = targets();
  for (const answers of to) {
    const typed = what(askedOf(question, answers), answers);
    if (!typed) continue;
    edit(question, answers, typed);
    if ("mark" in typed) (chosen ? exceptions : markedTogether).add(answers);
  }
  if (!chosen && !together().length) say(gettext("Choose an answer first, by its letter or by touching it."));
  if (!chosen && to.length < together().length) say(gettext("Only the answers that have been on screen were marked. Scroll through the others."), true);
  drawMarks();
}

function pressDigit(digit) {
  noteWhatIsInView();
  const all = targets(), asked = all.length && askedOf(question, all[0]);
  if (digit === 0) give(allOrNothing(false));
  else if (all.some((answers) => askedOf(question, answers).answer)) digit <= 2 && give(ruled(digit === 1 ? 1 : 0.5));
  else if (asked.rubric?.length) give(ticked(digit - 1, !all.every((answers) => ticksOf(answers)[digit - 1])));
  else give(inPoints(digit));
}

function choose(answers) {
  document.activeElement.blur();
  chosen = answers;
  if (answers) rows.get(answers).scrollIntoView({ block: "nearest" });
  drawMarks();
}

// After a mark for all, an answer's letter gives it the opposite. Digits then act on that answer alone.
function pressLetter(answers) {
  choose(answers);
  if (markedTogether.has(answers)) give(allOrNothing(!isFull(answers)));
}

// Buttons never take the focus, so that Space and Enter keep their meaning after a click.
function tap(label, act, properties = {}) {
  return element("button", { type: "button", tabIndex: -1, onmousedown: (event) => { event.preventDefault(); document.activeElement.blur(); }, onclick: act, ...properties }, ...[label].flat());
}

function drawButtons(answers) {
  const asked = askedOf(question, answers), score = scoreOf(answers);
  const own = (label, what, isOn, title = "") => tap(label, () => { choose(answers); give(what); }, { ariaPressed: String(isOn), title });
  if (asked.answer) return RULINGS.map(([, label, share]) => own(label, ruled(share), score === ruling(asked, share) && (share !== 0.5 || score !== ruling(asked, 0)), `${figure(ruling(asked, share))} / ${figure(asked.points)}`));
  const lines = ticksOf(answers).map((isMet, line) => own([element("span", { className: "tick" }), String(line + 1)], ticked(line, !isMet), isMet, gettext("Rubric line {number}", { number: line + 1 })));
  return [...(lines.length ? lines : [own(gettext("All"), allOrNothing(true), isFull(answers))]), own(gettext("None"), allOrNothing(false), score === 0)];
}

function drawNotices(answers) {
  const key = keyOf(question, answers), kept = drafts[key], scores = scoresOf(answers.members);
  if (kept?.theirs) {
    const settle = (act) => { act(); shown.set(key, structuredClone(answers.members)); say(""); saveEdits(here().filter((other) => other !== key)); drawProgress(); };
    return drawConflict(marksInWords(kept.theirs), () => settle(() => dropDraft(key)), () => settle(() => {
      kept.typed.comment = valueOf(question, answers).comment;  // Theirs explained another mark.
      overrule(key);
    }));
  }
  const either = (marks) => new Intl.ListFormat(LANGUAGE, { type: "disjunction" }).format([...marks].map(figure));
  const isOvertaken = !sending.has(key) && marksInWords(kept?.seen ?? shown.get(key)) !== marksInWords(answers.members);
  return [[
    kept?.warning ?? (hasFailed(key) && kept.error),
    isTaken(question, answers) && gettext("A colleague has this answer on screen too."),
    isOvertaken && gettext("A colleague has just saved: {theirs}.", { theirs: marksInWords(answers.members) }),
    answers.is_alone ? gettext("Decided for this student alone: a mark for all leaves it out.")
      : leftOut.has(answers) && !question.is_optional && scores.length === 1 && !exceptions.has(answers) && gettext("Marked before: a mark for all leaves it out."),
    answers.earlier.length && scores.includes(null) && gettext("Changed since it was marked {marks}.", { marks: either(new Set(answers.earlier)) }),
    scores.length > 1 && gettext("Some of these copies already have {marks}. A mark for all leaves this answer out; one given to it alone replaces theirs.", { marks: either(scores.filter((score) => score !== null)) }),
  ].filter(Boolean).join(" ")];
}

const drawRelated = (answers, isWanted = () => true) => answers.related.filter(({ answers: values }) => values.some(isWanted)).map(({ answers: values, count }) => element(
  "p", {}, answers.members.length > 1 && element("span", { className: "quiet" }, `${count} ×`),
  ...values.filter(isWanted).map(([name, given, status, verdict]) => element(
    "span", {}, element("code", {}, name), ` = ${given || "…"} `, element("span", { className: `verdict ${status}` }, verdict)))));

function drawComments() {
  const uses = new Map();
  for (const answers of question.groups.filter((each) => !each.is_alone)) {
    const { comment } = onScreen.includes(answers) && document.activeElement !== $("comment") ? valueOf(question, answers) : answers.members.find((member) => member.comment) ?? {};
    if (comment) uses.set(comment, (uses.get(comment) ?? 0) + 1);
  }
  const commonest = [...uses.keys()].sort((one, other) => uses.get(other) - uses.get(one)).slice(0, MOST_COMMENTS);
  $("comments").replaceChildren(...commonest.map((comment) => tap(comment, () => give(() => ({ comment })))));
}

// What changes under the person's hands. It never touches a box in which they are typing.
function drawMarks() {
  if (!onScreen.length) return;
  for (const answers of onScreen) {
    const row = rows.get(answers), { mark, comment } = valueOf(question, answers), score = scoreOf(answers);
    const tone = score === null ? "" : Number.isNaN(score) || score === 0 ? "wrong" : isFull(answers) ? "right" : "rounded";
    Object.assign(row, { className: `row ${tone}`, ariaCurrent: String(answers === chosen) });
    row.querySelector(".buttons").replaceChildren(...drawButtons(answers));
    row.querySelector(".score").textContent = mark || "–";
    row.querySelector(".own-comment").textContent = comment && quoted(comment);
    row.querySelector(".alert").replaceChildren(...drawNotices(answers).filter(Boolean));
  }
  const all = chosen ? [chosen] : together(), first = chosen ?? onScreen[0], asked = askedOf(question, first);
  const common = (name) => new Set(all.map((answers) => valueOf(question, answers)[name])).size === 1 ? valueOf(question, all[0])[name] : "";
  for (const name of ["mark", "comment"]) if (document.activeElement !== $(name)) $(name).value = common(name);
  $("points").textContent = figure(asked.points);
  const start = chosen && rows.get(chosen).querySelector(".body").firstChild.textContent.trim().slice(0, 30), count = all.length;
  const forAll = count < onScreen.length ? gettext("For all {count} others", { count }) : gettext("For all {count}", { count });
  $("target").replaceChildren(...(chosen ? [gettext("Only for “{start}…”", { start }), " ", tap([element("kbd", {}, gettext("Esc")), " ", gettext("All of them")], () => choose(null))]
    : [!all.length ? gettext("Choose an answer") : all.length === 1 ? gettext("For this answer") : forAll]));
  const keyed = (key, label, act, isOn = false) => tap([element("kbd", {}, key), " ", label], act, { ariaPressed: String(isOn) });
  const lines = asked.rubric.map((line, rank) => keyed(String(rank + 1), element("span", { innerHTML: `<b>${figure(line.points)}</b> ${line.text}`, lang: STUDENTS_LANGUAGE }),
    () => pressDigit(rank + 1), all.length > 0 && all.every((answers) => ticksOf(answers)[rank])));
  $("rubric").replaceChildren(...lines);
  $("lines").replaceChildren(...asked.rubric.map((line) => element("li", { innerHTML: line.text })));  // A phone shows the buttons last.
  $("all-first").hidden = question.is_optional;
  $("without-rubric").hidden = !!asked.answer || lines.length > 0;
  $("rulings").replaceChildren(...(asked.answer ? RULINGS.map(([key, label]) => keyed(key, label, () => pressDigit(+key)))
    : [keyed(gettext("Space"), gettext("Full marks"), () => give(allOrNothing(true))), keyed("0", gettext("No points"), () => pressDigit(0))]));
  $("model-title").textContent = asked.answer ? gettext("Right answer") : gettext("Model answer");
  $("model").innerHTML = first.model;
  $("model-pane").hidden = question.is_optional && !chosen;
  $("related").replaceChildren(...(chosen ? drawRelated(chosen) : []));
  Object.assign($("formgrader"), { href: formgraderAddress(first.members[0].copy), hidden: !chosen && onScreen.length > 1 });
  const ranks = onScreen.map((answers) => new Set(question.groups.slice(0, question.groups.indexOf(answers) + 1).map(partOf)).size);
  const size = new Set(ranks).size, place = { first: Math.min(...ranks), total: question.count };
  $("position").textContent = first.part ? ngettext("{count} part, no. {first} of {total}", "{count} parts, from no. {first} of {total}", size, place)
    : ngettext("{count} answer, no. {first} of {total}", "{count} answers, from no. {first} of {total}", size, place);
  drawComments();
}

function drawWork(answers) {
  return [element("div", { className: "text", innerHTML: answers.html, lang: STUDENTS_LANGUAGE }), ...ownPictures(answers.pictures),
    answers.note && element("p", { className: "quiet note" }, answers.note)];
}

function drawRow(answers, rank) {
  const { asked } = answers, names = $("show-names").checked && answers.members.map((member) => member.name).join(", ");
  const step = asked && element("p", {}, element("span", { innerHTML: asked.prompt }), asked.given && ` = ${asked.given}`,
    asked.right && element("span", { className: "quiet right-value" }, " ", gettext("right: {value}", { value: asked.right })),
    asked.found > 0 && element("span", { className: "quiet" }, " · ", gettext("keeps the {points} that it has earned", { points: figure(asked.found) })));
  const row = element("div", { onclick: (event) => event.target.closest("button, a") || choose(answers === chosen ? null : answers) },
    element("kbd", {}, (LETTERS[rank] ?? "↓").toUpperCase()),
    element("div", { className: "body" }, ...(asked ? [step] : drawWork(answers)),
      answers.own_values && element("p", { className: "quiet" }, gettext("Right for this student: {values}", { values: answers.own_values })),
      ...(asked ? [] : drawRelated(answers, ([, , status]) => status !== "right").map((line) => Object.assign(line, { className: "related" }))),
      (names || answers.members.length > 1) && element("p", { className: "quiet who" }, names || studentCount(answers.members.length)),
      element("p", { className: "quiet own-comment", lang: STUDENTS_LANGUAGE }), element("p", { className: "alert" })),
    element("div", { className: "buttons" }), element("b", { className: "score verdict figure" }));
  rows.set(answers, row);
  return row;
}

function drawScreen() {
  [chosen, exceptions, markedTogether, begun, ended, rows] = [null, new Set(), new Set(), new Set(), new Set(), new Map()];
  // A key for all must not replace a saved mark that only happens to sit among new answers. Wrong values have nothing in common.
  const marked = onScreen.filter((answers) => valueOf(question, answers).mark || answers.members.some((member) => member.score !== null));
  const isAllMarked = onScreen.every((answers) => valueOf(question, answers).mark);
  leftOut = new Set(question.is_optional ? onScreen : isAllMarked ? [] : marked);
  $("prompt").innerHTML = question.prompt;
  $("statement").replaceChildren(...question.pictures.map((src) => element("img", { src, alt: gettext("A picture of the statement") })));
  $("no-answers").hidden = onScreen.length > 0;
  $("screen").hidden = !onScreen.length;
  $("answers").replaceChildren(...[...new Set(onScreen.map(partOf))].map((part) => {
    const own = onScreen.filter((answers) => partOf(answers) === part);
    return element("div", { className: "answer" }, ...(own[0].part ? drawWork(own[0]) : []), ...own.map((answers) => drawRow(answers, onScreen.indexOf(answers))));
  }));
  drawMarks();
}

function shortcut(event) {
  const digit = digitOf(event), key = event.key.toLowerCase(), step = { arrowup: -1, arrowdown: 1 }[key], lettered = key.length === 1 && onScreen[LETTERS.indexOf(key)];
  const acts = {
    enter: next, arrowleft: back, arrowright: forward, " ": () => give(allOrNothing(true)), ",": () => give(halfway(0.5)),
    m: () => $("mark").focus(), c: () => $("comment").focus(), escape: () => choose(null),
  };
  if (step) choose(onScreen[chosen ? onScreen.indexOf(chosen) + step : 0] ?? null);
  else if (event.repeat) return key === " ";
  else if (digit) pressDigit(+digit);
  else if (HALVES[event.code]) give(halfway(HALVES[event.code]));
  else if (lettered) pressLetter(lettered);
  else if (acts[key]) acts[key]();
  else return false;
  return true;
}

document.addEventListener("keydown", (event) => {
  if (!here().length || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("#mark, #comment")) {
    if (event.key !== "Escape" && (event.key !== "Enter" || event.shiftKey)) return;
    event.target.blur();
    drawMarks();
  } else if ((event.target.matches("button, a, input") && [" ", "Enter"].includes(event.key)) || !shortcut(event)) return;
  event.preventDefault();
});
$("mark").onkeydown = typeDigitsByPosition;
$("mark").onfocus = () => $("mark").select();  // What is typed replaces the mark, and is not added to its end.
$("mark").oninput = () => give(() => ({ mark: $("mark").value, ticks: null }));
$("comment").onblur = () => here().length && drawComments();
$("comment").oninput = () => give(() => ({ comment: $("comment").value }));
