// An appeal: one student's answers and marks. And the history, theirs or everyone's.
const MOST_FOUND = 12;
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[’']/g, "").toLowerCase();
let studentShown = "";
let undoing = Promise.resolve();  // The menu waits for it, so that no screen is drawn from the marks that it takes back.

function drawActs(acts, student, afterUndo) {
  if (!acts.length) return element("p", {}, gettext("Nothing has been changed by hand."));
  const who = ({ students }) => students.length === 1 && $("show-names").checked ? students[0] : students.length ? studentCount(students.length) : gettext("everyone");
  const undo = (act) => undoing = enqueue(async () => {
    await ask("undo", { act: act.number, student });
    await refresh();
    await afterUndo();
    return gettext("Undone.");
  });
  const MOST_LINES = 6;
  const row = (act) => element("tr", { className: act.is_undone ? "undone" : "" },
    element("td", {}, `${act.number} · ${act.at}`), !student && element("td", {}, who(act)),
    element("td", {}, ...act.lines.slice(0, MOST_LINES).map((line) => element("div", {}, line)), act.lines.length > MOST_LINES && "…"),
    element("td", {}, detailed(act.undoes ? gettext("undoes {number}", { number: act.undoes }) : act.origin, act.reason)),
    // What holds for the whole class is not undone from one student's page.
    element("td", {}, act.is_undone ? gettext("undone") : (!student || act.students.length > 0) && button(gettext("Undo"), () => undo(act))));
  const titles = [gettext("When"), !student && gettext("Whose"), gettext("What changed"), gettext("Where and why"), " "].filter(Boolean);
  return element("table", { className: "acts" }, element("tr", {}, ...titles.map((title) => element("th", {}, title))), ...[...acts].reverse().map(row));
}

async function showHistory() {
  openSection("history");
  moved();
  await queue;
  await drawHistory();
}

function drawHistory(last) {
  const draw = ({ acts, has_more }) => $("acts").replaceChildren(drawActs(acts, null, () => drawHistory(last)),
    has_more ? element("p", {}, gettext("These are the latest {count} changes.", { count: acts.length }), " ", button(gettext("Show all"), () => drawHistory(0))) : "");
  return ask(last === undefined ? "history" : `history?last=${last}`).then(draw, (error) => say(error.message, true));
}

function drawOwnMark(own, redraw) {
  const { notebook, cell, answer, points, member } = own;
  const key = `own ${member.student} ${notebook} ${cell} ${answer} ${member.fingerprint}`;
  reconcile(key, [member], points);
  const kept = drafts[key], alert = element("p", { className: "alert" }, kept?.warning ?? kept?.error);
  const basis = { key, seen: kept?.seen ?? [member], points };
  const source = own.cancelled ? gettext("cancelled: {outcome}", { outcome: own.cancelled }) : member.score !== null ? gettext("by hand") : own.earned === null ? gettext("to mark") : gettext("automatic");
  const hint = own.automatic === null ? "" : figure(own.automatic);
  const met = kept?.typed.ticks ?? member.ticks ?? [];
  const boxes = own.rubric.map((_, rank) => element("input", { type: "checkbox", checked: met[rank] ?? false, onchange: () => {
    const typed = withTicks(own, boxes.map((box) => box.checked));
    form.mark.value = typed.mark;
    draft(key, basis.seen, points, typed);
  } }));
  const lines = own.rubric.map((line, rank) => element("label", { className: "line", lang: STUDENTS_LANGUAGE }, boxes[rank], element("span", { innerHTML: ` <b>${figure(line.points)}</b> ${line.text}` })));
  const form = element("form", {}, alert, ...lines, element("div", { className: "fields" },
    field(basis, "mark", gettext("Mark"), member.score === null ? "" : figure(member.score), { placeholder: hint }),
    field(basis, "comment", commentLabel(), member.comment),
    field(basis, "reason", gettext("Reason, for the history"), "", { required: true }), submit(gettext("Save"))));
  // A typed mark stands for no ticks.
  form.mark.addEventListener("input", () => {
    draft(key, basis.seen, points, { ticks: null });
    for (const box of boxes) box.checked = markIn(form.mark.value, points) === points;
  });
  const save = async ({ seen, typed }) => (await ask("mark", { notebook, cell, answer, points, members: seen, ...typed })).members;
  form.onsubmit = (event) => {
    event.preventDefault();
    saveForm(form, basis, save, redraw);
  };
  const keep = () => { dropDraft(key); say(""); redraw(); }, replace = () => { overrule(key); form.requestSubmit(); };
  if (kept?.theirs) alert.replaceChildren(...drawConflict(marksInWords(kept.theirs), keep, replace));
  return element("div", { className: own.earned === null ? "own open" : "own" },
    element("h4", {}, element("span", { innerHTML: own.title, lang: STUDENTS_LANGUAGE }),
      element("span", { className: "figure" }, element("span", { className: "quiet" }, `${source} `), `${own.earned === null ? "…" : figure(own.earned)} / ${figure(points)}`)),
    element("div", { className: "work", lang: STUDENTS_LANGUAGE }, element("div", { innerHTML: own.html }), ...ownPictures(own.pictures)),
    member.comment && element("p", { className: "quiet typed", lang: STUDENTS_LANGUAGE }, gettext("Comment: {text}", { text: member.comment })),
    !own.cancelled && element("details", { open: key in drafts }, element("summary", {}, gettext("Change")),
      own.model && element("div", { className: "work quiet", innerHTML: own.model, lang: STUDENTS_LANGUAGE }), form));
}

async function drawStudent(student) {
  studentShown = student;
  keepDrafts();
  const found = await ask(`student?${new URLSearchParams({ student })}`), redraw = () => drawStudent(student);
  if (studentShown !== student) return;
  const solutions = element("input", { type: "checkbox", checked: found.has_solutions });
  const redo = () => enqueue(async () => (await ask("feedback", { student, solutions: solutions.checked })).message);
  const total = found.score === null ? ""
    : gettext("{score} / {total}, or {mark} / 20", { score: figure(found.score), total: figure(found.out_of), mark: figure(found.out_of_20) });
  $("student").replaceChildren(
    element("h2", {}, found.person.name || student, " ", element("span", { className: "quiet" }, student)),
    element("p", { id: "total" }, element("b", {}, detailed(found.state, total))),
    ...found.notes.map((note) => element("p", { className: "quiet" }, note)),
    element("p", {}, button(gettext("Redo their feedback"), redo), " ", element("label", {}, solutions, " ", gettext("with solutions"))),
    ...found.cases.map((copy) => drawCase(copy, redraw)),
    ...found.notebooks.flatMap((notebook) => [
      element("h3", {}, element("span", { innerHTML: notebook.title, lang: STUDENTS_LANGUAGE }),
        ` · ${notebook.earned === null ? "…" : figure(notebook.earned)} / ${figure(notebook.points)} `,
        notebook.copy && formgraderLink(notebook.copy)),
      ...notebook.marks.map((own) => drawOwnMark(own, redraw))]),
    element("h3", {}, gettext("Changes by hand")), drawActs(found.acts, student, redraw));
}

function chooseStudent(student) {
  $("found").replaceChildren();
  queue.then(() => drawStudent(student)).catch((error) => say(error.message, true));
}

function showStudents(student = studentShown) {
  openSection("students");
  $("search").focus();
  moved();
  if (student) chooseStudent(student);
}

$("search").oninput = () => {
  const words = plain($("search").value).split(/\s+/).filter(Boolean);
  const matches = (person) => words.every((word) => plain(`${person.name} ${person.id} ${person.number} ${person.email}`).includes(word));
  const found = words.length ? overview.students.filter(matches) : [];
  $("found").replaceChildren(
    ...found.slice(0, MOST_FOUND).map((person) => button([person.name, person.id].filter(Boolean).join(" · "), () => chooseStudent(person.id))),
    found.length > MOST_FOUND ? ngettext("and {count} more", "and {count} more", found.length - MOST_FOUND) : words.length && !found.length ? gettext("Nobody matches.") : "");
};
$("search").onkeydown = (event) => {
  if (event.key === "Enter" && $("found").children.length === 1) $("found").firstChild.click();
};
