// What is typed and not yet saved, on a screen of answers or in a form. It outlasts a reload.
// A draft holds what was `typed`, and the `points` and stored values that the person had `seen` by then.
// After a refusal it holds the `error`, and `theirs` if a colleague saved first. A `warning` asks for the mark again.
const STORE = `regcourse ${location.pathname}`;
const { drafts = {}, place: lastPlace } = JSON.parse(sessionStorage.getItem(STORE) ?? "{}");
const restored = new Set(Object.keys(drafts));  // from before the reload, and not touched since
const STORED_AS = { mark: ["score", "ticks", "option"], comment: ["comment"] };
const SAME_SHARE = 1e-4;  // Marks are shown to four decimals.
const isSameScore = (one, other) => one === null || other === null ? one === other : Math.abs(one - other) < SAME_SHARE;

function keepDrafts() {
  try {
    sessionStorage.setItem(STORE, JSON.stringify({ drafts, place: currentPlace() }));
  } catch {
    say(gettext("This browser cannot keep what you type across a reload."), true);
  }
}

function draft(key, seen, points, typed, notes = {}) {
  restored.delete(key);
  drafts[key] ??= { seen, points, typed: {} };
  Object.assign(drafts[key].typed, typed);
  noteOnDraft(key, { ...notes, ...("mark" in typed && { warning: undefined }) });
}

function noteOnDraft(key, notes) {
  if (drafts[key]) Object.assign(drafts[key], notes);
  keepDrafts();
}

function dropDraft(key) {
  delete drafts[key];
  keepDrafts();
}

// Only the fields that this person saved count as seen: a colleague's change to another must still be refused.
function seenAfter(seen, sent, stored) {
  const fields = Object.keys(sent).flatMap((name) => STORED_AS[name] ?? []);
  const saved = new Map(stored.map((member) => [member.student, member]));
  return seen.map((member) => ({ ...member, ...Object.fromEntries(fields.map((name) => [name, (saved.get(member.student) ?? member)[name]])) }));
}

// What was `sent` is now `stored`. What was typed meanwhile stays.
function acknowledge(key, sent, stored) {
  const kept = drafts[key];
  if (!kept) return;
  const isAsSent = (...names) => names.every((name) => String(kept.typed[name]) === String(sent[name]));
  for (const names of [["mark", "ticks"], ["comment"], ["reason"]]) {
    if (isAsSent(...names)) for (const name of names) delete kept.typed[name];
  }
  if (!Object.keys(kept.typed).length && !kept.warning) dropDraft(key);
  else noteOnDraft(key, { seen: seenAfter(kept.seen, sent, stored), error: undefined, theirs: undefined });
}

function holds(stored, { mark, ticks, comment }, points) {
  const hasMark = (member) => isSameScore(member.score, markIn(mark, points)) && (!ticks || !member.ticks || String(ticks) === String(member.ticks));
  return (mark ?? comment) !== undefined && (mark === undefined || stored.every(hasMark))
    && (comment === undefined || stored.every((member) => member.comment === comment.trim()));
}

// A mark out of other points is asked for again. And a reload may have cut off the reply to a save.
function reconcile(key, stored, points) {
  const kept = drafts[key], isRestored = restored.delete(key);
  if (kept && kept.points !== points) {
    const { mark, ticks } = kept.typed, values = { mark, then: figure(kept.points), now: figure(points) };
    if (mark?.trim()) kept.warning = gettext("Not saved: you typed {mark} out of {then}, and it is now out of {now}. Give the mark again.", values);
    kept.points = points;
    acknowledge(key, { mark, ticks }, stored);
  } else if (kept && isRestored && holds(stored, kept.typed, points)) acknowledge(key, { ...kept.typed }, stored);
}

// The person has been shown what a colleague saved, so their next save may replace it.
const overrule = (key) => noteOnDraft(key, { seen: drafts[key].theirs, theirs: undefined });

function drawConflict(theirs, keep, replace, label = gettext("Replace with mine")) {
  const words = gettext("Not saved. A colleague saved first: {theirs}.", { theirs }), keeping = gettext("Keep theirs");
  return [words, " ", tap(keeping, keep, { tabIndex: 0 }), " ", tap(label, replace, { tabIndex: 0 })];
}

// A labelled box of a form.
function field({ key, seen, points }, name, label, value, properties = {}) {
  const box = element(name === "comment" ? "textarea" : "input", {
    name, value: drafts[key]?.typed[name] ?? value, autocomplete: "off", ...properties,
    oninput: () => draft(key, seen, points, { [name]: box.value }),
    onkeydown: (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      if (!event.repeat) box.form.requestSubmit();
    },
  });
  if (name === "mark") box.addEventListener("keydown", typeDigitsByPosition);
  if (name === "mark") Object.assign(box, { inputMode: "decimal", onfocus: () => box.select() });
  if (name === "comment") Object.assign(box, { rows: 1, lang: STUDENTS_LANGUAGE });
  return element("label", { className: name === "mark" ? "" : "wide" }, label, " ", box);
}

// `save` is given the draft, and returns what is then stored. `redraw` shows the outcome, a refusal too.
function saveForm(form, { key, seen, points }, save, redraw, notes = {}) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  draft(key, seen, points, {}, notes);
  const sent = structuredClone(drafts[key]);
  enqueue(async () => {
    try {
      acknowledge(key, sent.typed, await save(sent));
    } catch (error) {
      noteOnDraft(key, { error: error.message, theirs: error.theirs });
      throw error;
    } finally {
      form.ariaBusy = null;
      await redraw();
    }
  });
}
