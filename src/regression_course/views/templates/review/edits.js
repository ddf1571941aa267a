// What a person has given to answers, until the server has it. Each edit carries the values that they were shown.
const sending = new Map();  // by answer: how many of its saves are on their way
let shown = new Map();  // by answer: its members as they were drawn

const keyOf = (asked, answers) => `answer ${asked.key} ${answers.key}`;
// Where a question has several things to mark, each has points of its own.
const askedOf = (asked, answers) => answers.asked ?? asked;
const scoresOf = (members) => [...new Set(members.map((member) => member.score))];
const hasFailed = (key) => !!(drafts[key]?.error ?? drafts[key]?.warning) && !sending.has(key);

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

function edit(asked, answers, typed) {
  const key = keyOf(asked, answers), { key: slot, notebook, cell, answer, points } = askedOf(asked, answers);
  draft(key, shown.get(key), points, typed, { slot, place: { notebook, cell, answer }, question: asked.key });
}

async function send(keys) {
  const sent = keys.filter((key) => drafts[key]).map((key) => [key, structuredClone(drafts[key])]);
  try {
    const edits = sent.map(([, { place, seen, points, typed }]) => ({ ...place, members: seen, points, ...typed }));
    const { act, outcomes } = await ask("save", { edits });
    outcomes.forEach(({ members, error, is_overtaken }, rank) => {
      const [key, { slot, typed }] = sent[rank];
      for (const member of members ?? []) learn(act, slot, member);
      if (error) return noteOnDraft(key, { error, theirs: is_overtaken ? members : undefined });
      if (shown.has(key)) shown.set(key, seenAfter(shown.get(key), typed, members));
      acknowledge(key, typed, members);
    });
    const refused = outcomes.filter((outcome) => outcome.error);
    if (!refused.length) return;
    await refresh().catch(() => null);
    const kept = ngettext("What you gave to {count} answer is kept.", "What you gave to {count} answers is kept.", refused.length);
    const others = refused.length < outcomes.length && gettext("The rest was saved.");
    throw Object.assign(new Error([refused[0].error, kept, others].filter(Boolean).join(" ")), { isRefusal: true });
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
  if (heirs.flatMap(still).length < seen.size) say(gettext("Not saved: an answer has changed since it was shown. It will come up again."), true);
}

function reconcileEdits() {
  const waitingEdits = () => Object.entries(drafts).filter(([key, kept]) => kept.place && !sending.has(key))
    .map(([key, kept]) => [key, kept, findQuestion(kept.question)]);
  for (const [key, kept, asked] of waitingEdits()) if (hasFailed(key) && !here().includes(key) && (asked || isWhole)) follow(key, asked);
  for (const [key, kept, asked] of waitingEdits()) {
    const answers = asked?.groups.find((each) => keyOf(asked, each) === key);
    if (answers) reconcile(key, answers.members, askedOf(asked, answers).points);
  }
  keepDrafts();
}
