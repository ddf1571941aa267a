// Marking one question's answers. The page moves at once, so a key always acts on the answer in view.
let question = null, group = null, seenOnArrival = [], colleagues = [];
const saving = new Map();  // by answer: how many of its saves are on their way
const failures = new Map();  // by answer: why its last save failed
const MOST_SQUARES = 120, MOST_COMMENTS = 12;  // What fits above and beside an answer.
const RULINGS = [["1", "Right", 1], ["2", "Half", 0.5], ["0", "Wrong", 0]];

// A part that is to be read has a step for each of its open answers, with points of its own.
const askedOf = (asked, answers) => answers.asked ?? asked;
const inView = () => askedOf(question, group);
const partOf = (answers) => answers.part || answers.key;
const stepsOf = (asked, answers) => asked.groups.filter((each) => partOf(each) === partOf(answers));
// A row keeps the entries that the grader found right.
const ruling = (share) => Math.max(share * inView().points, inView().found);

const keyOf = (asked, answers) => `${asked.key} ${answers.key}`;
const here = () => section === "question" && group ? keyOf(question, group) : "";
const typedHere = () => drafts[here()]?.typed ?? {};
const scoresOf = (members) => [...new Set(members.map((member) => member.score))];
const tickBoxes = () => [...$("rubric").querySelectorAll("input")];
const isUnsaved = (key) => key in drafts && !saving.get(key) && (failures.has(key) || key !== here());

function isDone(asked, answers) {
  const onItsWay = saving.size && saving.has(keyOf(asked, answers)) ? drafts[keyOf(asked, answers)]?.typed.mark : undefined;
  return onItsWay === undefined ? answers.members.every((member) => member.score !== null) : onItsWay.trim() !== "";
}

const doneIn = (asked) => !asked.groups ? asked.done : asked.count - new Set(asked.groups.filter((answers) => !isDone(asked, answers)).map(partOf)).size;

function reconcileAnswers() {
  if (!Object.keys(drafts).length) return;
  for (const asked of overview.questions) {
    for (const answers of asked.groups ?? []) {
      const key = keyOf(asked, answers);
      if (!drafts[key] || saving.has(key)) continue;
      const isChanged = reconcile(key, answers.members, askedOf(asked, answers).points), kept = drafts[key];
      if (!kept) failures.delete(key);
      else if (restored.has(key) || isChanged) {
        const isOvertaken = marksInWords(kept.seen) !== marksInWords(answers.members);
        failures.set(key, { now: isOvertaken ? structuredClone(answers.members) : null });
      }
      if (isChanged && key === here()) {
        seenOnArrival = kept?.seen ?? structuredClone(answers.members);
        drawBoxes();
      }
    }
  }
}

function drawStrip() {
  const all = question.groups ?? [], first = Math.max(0, all.indexOf(group) - all.indexOf(group) % MOST_SQUARES);
  $("strip").replaceChildren(...all.slice(first, first + MOST_SQUARES).map((answers, rank) => {
    const key = keyOf(question, answers), index = first + rank;
    const state = isUnsaved(key) ? "unsaved" : isDone(question, answers) ? "done" : colleagues.includes(key) ? "colleague" : "";
    return element("button", {
      className: state, ariaCurrent: String(answers === group), tabIndex: -1,
      title: `Answer ${index + 1}${state === "colleague" ? ": a colleague is on it" : ""}`,
      onmousedown: (event) => { event.preventDefault(); show(question, answers); },
    });
  }));
  const jump = (label, answers) => answers ? element("a", { onmousedown: () => show(question, answers) }, label) : "";
  $("strip").prepend(jump("earlier", all[first - MOST_SQUARES]));
  $("strip").append(jump("more", all[first + MOST_SQUARES]));
  const uses = new Map();
  for (const { members } of question.groups ?? []) {
    for (const comment of new Set(members.map((member) => member.comment))) uses.set(comment, (uses.get(comment) ?? 0) + 1);
  }
  uses.delete("");
  const commonest = new Set([...uses.keys()].sort((one, other) => uses.get(other) - uses.get(one)).slice(0, MOST_COMMENTS));
  // On mouse down, because leaving the comment box saves it and redraws these buttons.
  $("comments").replaceChildren(...[...uses.keys()].filter((text) => commonest.has(text)).map((text) => {
    const reuse = (event) => { event.preventDefault(); $("comment").value = text; edit({ comment: text }); save(); };
    return element("button", { onmousedown: reuse, onclick: (event) => event.detail || reuse(event) }, text);
  }));
}

function drawUnsaved() {
  const lost = Object.keys(drafts).filter((key) => isUnsaved(key) && key !== here());
  const elsewhere = !lost.length ? [] : overview.questions.flatMap((asked) =>
    (asked.groups ?? []).filter((answers) => lost.includes(keyOf(asked, answers))).map((answers) => [asked, answers]));
  $("unsaved").hidden = !elsewhere.length;
  $("unsaved").replaceChildren(`Not saved yet: ${plural(elsewhere.length, "answer")}.`, button("Go there", () => show(...elsewhere[0])));
}

// What may change under the person's hands. It never touches the boxes in which they type.
function drawNotices() {
  const key = here(), seen = drafts[key]?.seen ?? seenOnArrival, refusal = failures.get(key)?.now;
  const scores = scoresOf(group.members), isOvertaken = !saving.get(key) && marksInWords(seen) !== marksInWords(group.members);
  $("earlier").textContent = [
    drafts[key]?.warning ?? (isUnsaved(key) && !refusal && "Not saved yet: Enter saves it."),
    colleagues.includes(key) && "A colleague is on this answer too.",
    isOvertaken && !refusal && `A colleague has just saved: ${marksInWords(group.members)}.`,
    group.earlier.length && scores.includes(null) && `Changed since it was marked ${group.earlier.join(", ")}.`,
    scores.length > 1 && `Some of these copies already have ${scores.filter((score) => score !== null).map(figure).join(", ")}: a mark here goes to all of them.`,
  ].filter(Boolean).join(" ");
  $("conflict").hidden = !refusal;
  if (refusal) $("theirs").textContent = `Not saved. A colleague saved first: ${marksInWords(refusal)}.`;
}

function drawBoxes() {
  const typed = typedHere(), scores = scoresOf(group.members);
  const stored = scores.length === 1 && scores[0] !== null ? figure(scores[0]) : "";
  $("mark").value = typed.mark ?? stored;
  $("comment").value = typed.comment ?? group.members.find((member) => member.comment)?.comment ?? "";
  const met = typed.mark !== undefined ? typed.ticks : stored ? group.members.find((member) => member.ticks)?.ticks : null;
  $("rubric").replaceChildren(...inView().rubric.map((point, index) => element(
    "label", {}, element("kbd", {}, String(index + 1)), " ",
    element("input", { type: "checkbox", checked: met?.[index] ?? markTyped() === inView().points, onchange: markFromTicks }),
    element("b", {}, ` ${figure(point.points)} `), element("span", { innerHTML: point.text }))));
  $("rulings").replaceChildren(...(inView().answer ? RULINGS : []).map(([key, label, share]) => {
    const choice = button(element("kbd", {}, key), () => rule(share));
    choice.append(` ${label}${ruling(share) > share * inView().points ? ` (keeps ${figure(ruling(share))})` : ""}`);
    return Object.assign(choice, { ariaPressed: String(markTyped() === ruling(share)) });
  }));
}

function drawWho() {
  const names = $("show-names").checked && group.members.map((member) => member.name).join(", ");
  $("who").textContent = `${group.part ? "Part" : "Answer"} ${[...new Set(question.groups.map(partOf))].indexOf(partOf(group)) + 1} of ${question.count} · ${names || plural(group.members.length, "student")}`;
}

function drawAnswer() {
  drawWho();
  $("text").innerHTML = group.html;
  $("pictures").replaceChildren(...ownPictures(group.pictures));
  $("note").textContent = group.note;
  $("formgrader").href = formgraderAddress(group.members[0].copy);
  $("steps").replaceChildren(...(group.asked ? stepsOf(question, group) : []).map((answers) =>
    element("button", { innerHTML: answers.asked.prompt, ariaCurrent: String(answers === group), onclick: () => show(question, answers) })));
  $("model-title").textContent = inView().answer ? "Right answer" : "Model answer";
  $("model").innerHTML = group.model;
  $("related").replaceChildren(...group.related.map(({ answers: values, count }) => element(
    "p", {}, group.members.length > 1 && element("span", { className: "quiet" }, `${count} ×`),
    ...values.map(([name, given, status]) => element(
      "span", {}, element("code", {}, name), ` = ${given || "…"} `, element("span", { className: `verdict ${status}` }, status))))));
  $("points").textContent = figure(inView().points);
  drawBoxes();
}

// The next answer to do. Beside a colleague it is the middle of the longest run left, so that the two do not meet.
function pick(asked, after) {
  const all = asked.groups ?? [], start = all.indexOf(after) + 1;
  const left = [...all.slice(start), ...all.slice(0, start)].filter((answers) => answers !== after && !isDone(asked, answers));
  const isTaken = (answers) => colleagues.includes(keyOf(asked, answers));
  if (after ? !left.length || !isTaken(left[0]) : !all.some(isTaken)) return left[0];
  const runs = [[]];
  for (const answers of left) isTaken(answers) ? runs.push([]) : runs.at(-1).push(answers);
  const longest = runs.reduce((best, run) => run.length > best.length ? run : best);
  return longest[Math.floor(longest.length / 2)];
}

function show(asked, answers) {
  openSection("question");  // Leaving a box saves it, while its own answer is still the one in view.
  question = asked;
  group = answers ?? pick(asked) ?? asked.groups?.find((each) => !isDone(asked, each)) ?? asked.groups?.[0];
  $("prompt").innerHTML = asked.prompt;
  $("statement").replaceChildren(...asked.pictures.map((src) => element("img", { src, alt: "A picture of the statement" })));
  $("no-answers").textContent = asked.groups ? "Nobody has written an answer to this question." : "Loading…";
  $("no-answers").hidden = !!group;
  $("answer").hidden = !group;
  if (group) {
    seenOnArrival = structuredClone(group.members);
    drawAnswer();
  }
  moved();
}

// The number in the mark box: null if it is empty, and NaN if it is no mark.
function markTyped() {
  const text = $("mark").value.trim().replace(",", ".");
  if (!text) return null;
  return /^(\d+\.?\d*|\.\d+)$/.test(text) && +text <= inView().points + 1e-5 ? +text : NaN;
}

let isEdited = false;  // since the last save was asked for

function edit(typed) {
  isEdited = true;
  draft(here(), seenOnArrival, inView().points, typed);
}

async function send(asked, answers, typed) {
  const key = keyOf(asked, answers), { notebook } = asked, { cell, answer, points } = askedOf(asked, answers);
  try {
    if (!drafts[key]) return;  // A colleague's mark was kept in its place meanwhile.
    const saved = await askToSave(key, typed, "mark", { notebook, cell, answer, points, members: drafts[key].seen, ...typed });
    for (const member of saved.members) learn(saved.act, askedOf(asked, answers).key, member);
    failures.delete(key);
    if (key === here()) seenOnArrival = saved.members;
    haveSeen(key, saved.members);
    if (saving.get(key) === 1 && JSON.stringify(drafts[key]?.typed) === JSON.stringify(typed)) delete drafts[key];
  } catch (error) {
    failures.set(key, error);
    if (error.now) error.message = `Not saved: a colleague saved first (${marksInWords(error.now)}). What you typed is kept.`;
    throw error;
  } finally {
    if (saving.get(key) > 1) saving.set(key, saving.get(key) - 1);
    else saving.delete(key);
    keepDrafts();
    applyNews();
  }
}

// Returns false if the mark box holds no mark.
function save() {
  const key = here(), asked = question, answers = group;
  if (!drafts[key] || (!isEdited && saving.get(key))) return true;
  const typed = structuredClone(drafts[key].typed);
  if (typed.mark !== undefined && Number.isNaN(markTyped())) {
    say(`Not saved: “${typed.mark}” is not a mark from 0 to ${figure(inView().points)}.`, true);
    return false;
  }
  isEdited = false;
  saving.set(key, (saving.get(key) ?? 0) + 1);
  enqueue(() => send(asked, answers, typed));
  drawProgress();
  return true;
}

function markFromTicks() {
  const ticks = tickBoxes().map((box) => box.checked);
  $("mark").value = String(+inView().rubric.reduce((sum, point, index) => sum + (ticks[index] ? point.points : 0), 0).toFixed(6));
  edit({ mark: $("mark").value, ticks });
  save();
}

function rule(share) {
  $("mark").value = String(ruling(share));
  edit({ mark: $("mark").value });
  drawBoxes();
  next();
}

function next() {
  if (!save()) return;
  const rank = overview.questions.indexOf(question);
  const others = [...overview.questions.slice(rank + 1), ...overview.questions.slice(0, rank)];
  const following = pick(question, group), asked = others.find((each) => each.groups ? pick(each) : each.done < each.count);
  if (following) return show(question, following);
  if (asked) return show(asked);
  document.activeElement.blur();
  const left = overview.questions.reduce((sum, each) => sum + each.count - doneIn(each), 0);
  const message = !isDone(question, group) ? "This is the last answer to mark." : left ? "Colleagues are on the answers that are left." : "All answers are marked.";
  queue = queue.then(() => $("status").className || say(message));
}

function shortcut(event) {
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1] ?? /^\d$/.exec(event.key)?.[0];  // By position: AZERTY needs no Shift.
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const box = { m: "mark", c: "comment" }[event.key.toLowerCase()];
  const chosen = inView().answer && RULINGS.find(([key]) => key === digit);
  if (box) $(box).focus();
  else if (step) show(question, question.groups[question.groups.indexOf(group) + step] ?? group);
  else if (event.repeat) return false;
  else if (chosen) rule(chosen[2]);
  else if (!inView().answer && digit <= inView().rubric.length) {
    tickBoxes().forEach((tick, index) => { tick.checked = digit !== "0" && tick.checked !== (index + 1 === +digit); });
    markFromTicks();
  } else return false;
  return true;
}

document.addEventListener("keydown", (event) => {
  if (!here() || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "Escape") return event.target.blur();
  if (event.key === "Enter" && !event.shiftKey && !event.target.matches("button, a")) event.repeat || next();
  else if (event.target.matches("#mark, #comment") || !shortcut(event)) return;
  event.preventDefault();
});
$("mark").onfocus = () => $("mark").select();  // What is typed replaces the mark, and is not added to its end.
$("mark").oninput = () => {
  edit({ mark: $("mark").value, ticks: null });
  for (const box of tickBoxes()) box.checked = markTyped() === inView().points;
};
$("comment").oninput = () => edit({ comment: $("comment").value });
$("mark").onchange = $("comment").onchange = () => isEdited && save();
$("next").onclick = next;
$("keep-mine").onclick = () => {
  haveSeen(here(), failures.get(here()).now);
  $("keep-mine").blur();
  save();
};
$("keep-theirs").onclick = () => {
  const key = here();
  for (const member of failures.get(key).now) Object.assign(group.members.find((each) => each.student === member.student) ?? {}, member);
  failures.delete(key);
  dropDraft(key);
  say("");
  show(question, group);
};
