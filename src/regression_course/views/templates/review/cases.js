// Copies that need attention. A card stays where it is when settled, and saving it redraws no other.
const caseKey = (copy) => `case ${copy.student} ${copy.notebook} ${copy.evidence}`;
const caseLabel = (copy) => `${copy.student} ${copy.notebook}`;
const caseNumbers = new Map();  // So that a copy keeps its number on this page, while names are hidden.

function outcomeInWords(copy) {
  const { score, comment } = copy.outcome;
  const outcome = copy.chosen || (score === null ? "no mark" : `${figure(score)} / ${figure(copy.points)}`);
  return comment ? `${outcome} “${comment}”` : outcome;
}

function drawDifferences(diff) {
  const line = (text) => element("div", { className: { "+": "added", "-": "removed" }[text[0]] ?? "" }, text || " ");
  return element("details", { open: true }, element("summary", {}, "How they differ"), element("pre", { className: "diff" }, ...diff.split("\n").map(line)));
}

// On a student's own page, `afterSave` redraws that page, and a change needs its reason.
function drawCase(copy, afterSave) {
  const key = caseKey(copy), label = caseLabel(copy);
  if (!caseNumbers.has(label)) caseNumbers.set(label, caseNumbers.size + 1);
  const who = $("show-names").checked || afterSave ? `${copy.name} (submitted/${copy.student})` : `Copy ${caseNumbers.get(label)}`;
  reconcile(key, copy.outcome, copy.points);
  const alert = element("p", { className: "alert" }, drafts[key]?.warning);
  const card = element("form", { className: copy.is_settled ? "case settled" : "case" },
    element("b", {}, `${who} · ${copy.notebook || "all notebooks"}`), element("p", {}, copy.problem));
  card.dataset.label = label;
  if (!copy.notebook) return card;
  if (copy.differences) card.append(drawDifferences(copy.differences));
  let seen = drafts[key]?.seen ?? copy.outcome, isBusy = false;
  const basis = { key, seen, points: copy.points };

  const settle = (choice) => {
    if (isBusy || (afterSave && !card.reportValidity())) return;
    isBusy = true;
    const { student, notebook, evidence, points } = copy, typed = JSON.stringify(drafts[key]?.typed);
    const request = { student, notebook, evidence, seen, points, comment: card.comment.value, reason: card.reason?.value ?? "", ...choice };
    enqueue(async () => {
      if ((choice.option ?? null) !== seen.option) say("Grading this copy again…");
      try {
        const sent = { mark: choice.mark ?? "", comment: request.comment };
        const saved = (await askToSave(key, sent, "settle", request)).case;
        if (JSON.stringify(drafts[key]?.typed) === typed) dropDraft(key);
        else if (saved) haveSeen(key, saved.outcome);
        await refresh();
        if (afterSave) return afterSave();
        const focused = card.contains(document.activeElement) && drafts[key] && document.activeElement.name;
        const redrawn = saved ? drawCase(saved) : element("p", {}, "This copy no longer needs attention.");
        card.replaceWith(redrawn);
        if (focused) redrawn[focused]?.focus();
      } catch (error) {
        if (error.now) {
          seen = error.now.outcome;
          haveSeen(key, seen);
          error.message = `Not saved: a colleague saved first (${outcomeInWords(error.now)}). What you typed is kept.`;
          noteOnDraft(key, { warning: error.message, isRefused: !error.now.chosen && choice.option === undefined });
          const wasAnOption = choice.option !== undefined, isBlocked = error.now.chosen && !wasAnOption;
          card.querySelector(".retry")?.remove();
          if (isBlocked) card.append(element("p", { className: "retry" }, button("Undo theirs", undo)));
          else if (wasAnOption) card.append(element("p", { className: "retry" }, button("Replace with mine", () => settle(choice))));
          else card.querySelector(".fields button").textContent = "Replace with mine";
        }
        alert.textContent = error.message;
        throw error;
      } finally {
        isBusy = false;
      }
    });
  };

  const undo = () => settle({ comment: "" });
  card.onsubmit = (event) => {
    event.preventDefault();
    if (copy.chosen) return settle({ option: copy.outcome.option });
    if (card.mark.value.trim() || card.comment.value !== seen.comment) return settle({ mark: card.mark.value });
    alert.textContent = "Type a mark first.";
  };
  const options = copy.is_settled ? [] : copy.options.map(([words, automatic], option) =>
    button(`${words}: ${+automatic.toFixed(2)} automatic points`, () => settle({ option })));
  const score = copy.outcome.score === null ? "" : figure(copy.outcome.score);
  card.append(
    copy.is_settled ? element("p", { className: "right verdict" }, `Settled: ${outcomeInWords(copy)} `, button("Undo", undo)) : "",
    ...options, alert,
    element("div", { className: "fields" },
      !copy.chosen && field(basis, "mark", `${options.length ? "Or the" : "The"} whole notebook${copy.has_cancelled ? " (less what is cancelled)" : ""}, out of ${figure(copy.points)} `, score),
      field(basis, "comment", "Comment for the student, in French", copy.outcome.comment),
      afterSave && field(basis, "reason", "Reason, for the history", "", { required: true }),
      submit(drafts[key]?.isRefused ? "Replace with mine" : "Save")),
    element("p", {}, element("a", { className: "quiet", href: formgraderAddress(copy.copy), target: "_blank" }, "Open in Formgrader")));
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
