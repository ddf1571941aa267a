// What a person has given to answers, until the server has it. Each edit carries the values that they were shown.
const sending = new Map();  // by answer: how many of its saves are on their way
let shown = new Map();  // by answer: its members as they were drawn

const keyOf = (asked, answers) => `answer ${asked.key} ${answers.key}`;
// Where a question has several things to mark, each has points of its own.
const askedOf = (asked, answers) => answers.asked ?? asked;
const scoresOf = (members) => [...new Set(members.map((member) => member.score))];
const hasFailed = (key) => !!drafts[key]?.error && !sending.has(key);

function isDone(asked, answers) {
  const onItsWay = sending.size && sending.has(keyOf(asked, answers)) ? drafts[keyOf(asked, answers)]?.typed.mark : undefined;
  return onItsWay === undefined ? answers.members.every((member) => member.score !== null) : onItsWay.trim() !== "";
}

// The mark, ticks and comment of an answer on screen: as typed, or else as they were when it was drawn.
function valueOf(asked, answers) {
  const key = keyOf(asked, answers), typed = drafts[key]?.typed ?? {}, members = drafts[key]?.seen ?? shown.get(key) ?? answers.members;
  const scores = scoresOf(members), stored = scores.length === 1 && scores[0] !== null ? figure(scores[0]) : "";
  return {
    mark: typed.mark ?? stored,
    ticks: "mark" in typed ? typed.ticks : stored ? members.find((member) => member.ticks)?.ticks : null,
    comment: typed.comment ?? members.find((member) => member.comment)?.comment ?? "",
  };
}

// Null if it is empty, and NaN if it is no mark.
function markIn(text, points) {
  const typed = text.trim().replace(",", ".");
  if (!typed) return null;
  return /^(\d+\.?\d*|\.\d+)$/.test(typed) && +typed <= points + 1e-5 ? +typed : NaN;
}

function edit(asked, answers, typed) {
  const key = keyOf(asked, answers), { key: slot, notebook, cell, answer, points } = askedOf(asked, answers);
  draft(key, shown.get(key), points, typed);
  noteOnDraft(key, { slot, place: { notebook, cell, answer }, question: asked.key, ...("mark" in typed && { warning: undefined }) });
}

// Only the fields that this person saved count as seen: a colleague's change to another must still be refused.
function acknowledge(key, sent, members) {
  const fields = [...("mark" in sent ? ["score", "ticks"] : []), ...("comment" in sent ? ["comment"] : [])];
  const saved = new Map(members.map((member) => [member.student, member]));
  const update = (seen) => seen.map((member) => ({ ...member, ...Object.fromEntries(fields.map((name) => [name, (saved.get(member.student) ?? member)[name]])) }));
  const kept = drafts[key];
  if (shown.has(key)) shown.set(key, update(shown.get(key)));
  if (!kept) return;
  Object.assign(kept, { seen: update(kept.seen), error: undefined, theirs: undefined });
  if (kept.typed.mark === sent.mark && String(kept.typed.ticks) === String(sent.ticks)) {
    delete kept.typed.mark;
    delete kept.typed.ticks;
  }
  if (kept.typed.comment === sent.comment) delete kept.typed.comment;
  if (!Object.keys(kept.typed).length && !kept.warning) delete drafts[key];
}

async function send(keys) {
  const sent = keys.filter((key) => drafts[key]).map((key) => [key, structuredClone(drafts[key])]);
  try {
    const edits = sent.map(([, { place, seen, points, typed }]) => ({ ...place, members: seen, points, ...typed }));
    const { act, outcomes } = await ask("save", { edits });
    outcomes.forEach(({ members, error, is_overtaken }, rank) => {
      const [key, { slot, typed }] = sent[rank];
      for (const member of members ?? []) learn(act, slot, member);
      if (error) noteOnDraft(key, { error, theirs: is_overtaken ? members : undefined });
      else acknowledge(key, typed, members);
    });
    const refused = outcomes.filter((outcome) => outcome.error);
    if (refused.length) await refresh().catch(() => null);
    const which = `Not saved for ${plural(refused.length, "answer")}${refused.length < outcomes.length ? ", though the others were" : ""}`;
    if (refused.length) throw Object.assign(new Error(`${refused[0].error.replace(/^Not saved/, which)} What you gave is kept.`), { isRefusal: true });
  } catch (error) {
    for (const [key] of error.isRefusal ? [] : sent) noteOnDraft(key, { error: error.message });
    throw error;
  } finally {
    for (const key of keys) sending.get(key) > 1 ? sending.set(key, sending.get(key) - 1) : sending.delete(key);
    keepDrafts();
    applyNews();
  }
}

// All but those that a person must first decide on, and the `held` ones that they are still working on.
function saveEdits(held = []) {
  const keys = Object.keys(drafts).filter((key) => drafts[key].place && Object.keys(drafts[key].typed).length && !drafts[key].theirs && !held.includes(key));
  for (const key of keys) sending.set(key, (sending.get(key) ?? 0) + 1);
  if (keys.length) enqueue(() => send(keys));
}

// An appeal splits a group, and a new copy changes it. An edit follows its students, while their answers are the same.
function follow(key, asked) {
  const kept = drafts[key], nameOf = ({ student, fingerprint }) => `${student} ${fingerprint}`;
  const seen = new Map(kept.seen.map((member) => [nameOf(member), member]));
  const heirs = (asked?.groups ?? []).filter((answers) => askedOf(asked, answers).key === kept.slot && answers.members.some((member) => seen.has(nameOf(member))));
  const still = (answers) => answers.members.map((member) => seen.get(nameOf(member))).filter(Boolean);
  if (heirs.length === 1 && keyOf(asked, heirs[0]) === key && still(heirs[0]).length === seen.size) return;
  delete drafts[key];
  for (const answers of heirs) drafts[keyOf(asked, answers)] ??= { ...structuredClone(kept), seen: still(answers), theirs: undefined };
  if (heirs.flatMap(still).length < seen.size) say("Not saved: an answer has changed since it was shown. It will come up again.", true);
}

// A mark out of other points is asked for again.
function reconcileEdits() {
  const waitingEdits = () => Object.entries(drafts).filter(([key, kept]) => kept.place && !sending.has(key))
    .map(([key, kept]) => [key, kept, overview.questions.find((each) => each.key === kept.question)]);
  for (const [key, kept, asked] of waitingEdits()) if (kept.error && !here().includes(key) && (!asked || asked.groups)) follow(key, asked);
  for (const [key, kept, asked] of waitingEdits()) {
    const answers = asked?.groups?.find((each) => keyOf(asked, each) === key);
    if (answers && askedOf(asked, answers).points !== kept.points) {
      const { points } = askedOf(asked, answers);
      if (kept.typed.mark?.trim()) kept.warning = `Not saved: you typed ${kept.typed.mark} out of ${figure(kept.points)}, and it is now out of ${figure(points)}. Give the mark again.`;
      Object.assign(kept, { points, typed: "comment" in kept.typed ? { comment: kept.typed.comment } : {} });
    }
  }
  keepDrafts();
}
