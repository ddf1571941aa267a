// Copies that need attention. A card stays where it is when settled, and saving it redraws no other.
const caseKey = (copy) => `case ${copy.student} ${copy.notebook} ${copy.evidence}`;
const caseLabel = (copy) => `${copy.student} ${copy.notebook}`;
const caseNumbers = new Map();  // So that a copy keeps its number on this page, while names are hidden.

function outcomeInWords(copy, { option, score, comment }) {
  const outcome = copy.options[option]?.[0] ?? (score === null ? gettext("no mark") : `${figure(score)} / ${figure(copy.points)}`);
  return comment ? `${outcome} ${quoted(comment)}` : outcome;
}

function drawDifferences(diff) {
  const line = (text) => element("div", { className: { "+": "added", "-": "removed" }[text[0]] ?? "" }, text || " ");
  return element("details", { open: true }, element("summary", {}, gettext("How they differ")), element("pre", { className: "diff" }, ...diff.split("\n").map(line)));
}

function replaceCard(card, copy) {
  const focused = card.contains(document.activeElement) && copy && drafts[caseKey(copy)] && document.activeElement;
  const redrawn = copy ? drawCase(copy) : element("p", {}, gettext("This copy no longer needs attention."));
  card.replaceWith(redrawn);
  if (focused) redrawn[focused.name]?.focus();
}

// On a student's own page, `afterSave` redraws that page, and a change needs its reason.
function drawCase(copy, afterSave) {
  const key = caseKey(copy), label = caseLabel(copy);
  if (!caseNumbers.has(label)) caseNumbers.set(label, caseNumbers.size + 1);
  const who = $("show-names").checked || afterSave ? `${copy.name} (submitted/${copy.student})` : gettext("Copy {number}", { number: caseNumbers.get(label) });
  reconcile(key, [copy.outcome], copy.points);
  const kept = drafts[key], alert = element("p", { className: "alert" }, kept?.warning ?? kept?.error);
  const card = element("form", { className: copy.is_settled ? "case settled" : "case" },
    element("b", {}, who, " · ", copy.notebook || gettext("all notebooks")), element("p", {}, gettext("Cause: {cause}", { cause: copy.problem })));
  card.dataset.label = label;
  if (!copy.notebook) return card;
  if (copy.differences) card.append(drawDifferences(copy.differences));
  const { student, notebook, evidence, points } = copy, basis = { key, seen: kept?.seen ?? [copy.outcome], points };
  let latest = copy;
  const redraw = () => afterSave ? afterSave() : replaceCard(card, latest);

  const settle = (choice) => {
    if (afterSave && !card.reportValidity()) return;
    const request = { student, notebook, evidence, points, comment: card.comment.value, reason: card.reason?.value ?? "", ...choice };
    saveForm(card, basis, async (sent) => {
      if ((choice.option ?? null) !== sent.seen[0].option) say(gettext("Grading this copy again…"));
      latest = (await ask("settle", { ...request, seen: sent.seen[0] })).case;
      sent.typed = { mark: undefined, comment: undefined, ...sent.typed };  // The card will show both as they are.
      await refresh().catch(() => null);
      return latest ? [latest.outcome] : [];
    }, redraw, { option: choice.option });
  };

  const undo = () => settle({ comment: "" });
  if (kept?.theirs) {
    const keep = () => {
      dropDraft(key);
      say("");
      latest = [...overview.attention, ...overview.settled].find((each) => caseLabel(each) === label);
      redraw();
    };
    const isBlocked = kept.theirs[0].option !== null && kept.option === undefined;  // A mark cannot replace an option.
    const replace = () => {
      overrule(key);
      if (isBlocked) undo();
      else settle(kept.option === undefined ? { mark: card.mark?.value ?? "" } : { option: kept.option });
    };
    alert.replaceChildren(...drawConflict(outcomeInWords(copy, kept.theirs[0]), () => refresh().then(keep), replace, isBlocked ? gettext("Undo theirs") : undefined));
  }
  card.onsubmit = (event) => {
    event.preventDefault();
    if (copy.chosen) return settle({ option: copy.outcome.option });
    if (card.mark.value.trim() || card.comment.value !== basis.seen[0].comment) return settle({ mark: card.mark.value });
    alert.textContent = gettext("Type a mark first.");
  };
  const options = copy.is_settled ? [] : copy.options.map(([words, automatic], option) =>
    button(gettext("{option}: {points} automatic points", { option: words, points: roundFigure(automatic) }), () => settle({ option })));
  const score = copy.outcome.score === null ? "" : figure(copy.outcome.score), outOf = { points: figure(points) };
  const whole = copy.has_cancelled ? gettext("Mark for the whole notebook, less what is cancelled, out of {points}", outOf)
    : gettext("Mark for the whole notebook, out of {points}", outOf);
  card.append(
    copy.is_settled ? element("p", { className: "right verdict" }, gettext("Settled: {outcome}", { outcome: outcomeInWords(copy, copy.outcome) }), " ", button(gettext("Undo"), undo)) : "",
    ...options, alert,
    element("div", { className: "fields" },
      !copy.chosen && field(basis, "mark", whole, score),
      field(basis, "comment", commentLabel(), copy.outcome.comment),
      afterSave && field(basis, "reason", gettext("Reason, for the history"), "", { required: true }),
      submit(gettext("Save"))),
    element("p", {}, formgraderLink(copy.copy)));
  return card;
}

// A copy that is open again, by an undo here or elsewhere, joins those that need attention.
function placeOpenCases() {
  const cards = new Map([...document.querySelectorAll("#attention .case")].map((card) => [card.dataset.label, card]));
  for (const copy of overview.attention) {
    const card = cards.get(caseLabel(copy));
    if (card?.matches("#cases > :not(.settled)")) continue;
    if (card?.matches("#cases > *")) card.replaceWith(drawCase(copy));
    else {
      card?.remove();
      $("cases").append(drawCase(copy));
    }
  }
  // One that a colleague has settled says so, unless something is typed in it.
  const open = new Set(overview.attention.map(caseLabel));
  for (const [label, card] of cards) {
    const settled = overview.settled.find((copy) => caseLabel(copy) === label);
    if (open.has(label) || !card.matches("#cases > :not(.settled)") || card.contains(document.activeElement)) continue;
    if (!settled) card.remove();
    else if (!drafts[caseKey(settled)]) card.replaceWith(drawCase(settled));
  }
  $("no-cases").hidden = $("cases").hasChildNodes();
  $("settled-earlier").hidden = !$("settled").hasChildNodes();
}

function showCases() {
  openSection("attention");
  for (const [id, copies] of [["cases", overview.attention], ["settled", overview.settled]]) {
    $(id).replaceChildren(...copies.map((copy) => drawCase(copy)));
  }
  placeOpenCases();
  moved();
}
