"use strict";
// Only fields that the server rendered and escaped are set as HTML. Everything else is set as text.
const $ = (id) => document.getElementById(id);
const figure = (points) => String(+points.toFixed(4));
const plural = (count, word) => `${count} ${word}${count === 1 ? "" : "s"}`;
const formgraderAddress = (copy) => `${document.body.dataset.base}formgrader/submissions/${copy}/`;
const ownPictures = (paths) => paths.map((path) => `${location.pathname}/${path}`).map((src) =>
  element("a", { href: src, target: "_blank" }, element("img", { src, className: "pasted", alt: "The student's picture" })));
let overview, section = "";

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child));
  return made;
}

// By position, so that AZERTY needs no Shift.
const digitOf = (event) => /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1] ?? /^\d$/.exec(event.key)?.[0];

function typeDigitsByPosition(event) {
  const digit = digitOf(event), box = event.target;
  if (!digit || event.key.length > 1 || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  box.setRangeText(digit, box.selectionStart, box.selectionEnd, "end");
  box.dispatchEvent(new Event("input"));
}

function say(message, failed = false) {
  Object.assign($("status"), { textContent: message, className: failed ? "failed" : "" });
}

async function ask(action, body, keepalive = false) {
  const headers = { "X-XSRFToken": document.body.dataset.xsrf };  // JupyterHub wants it on a GET too.
  const request = { method: body ? "POST" : "GET", body: JSON.stringify(body), headers, keepalive };
  const response = await fetch(`${location.pathname}/${action}`, request).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (response?.ok && reply) return reply;
  const message = reply?.error ?? "Not saved: the server does not answer. Is regcourse review running?";
  throw Object.assign(new Error(message), { now: reply?.now, isRefusal: !!reply?.error });
}

// Saves go one at a time, in the order in which they were made. Nothing else on the page waits for them.
let queue = Promise.resolve(), waiting = 0;

function enqueue(save) {
  waiting++;
  say("Saving…");
  queue = queue.then(save).then(
    (message) => { if (--waiting === 0) say(message ?? "Saved."); },
    (error) => { waiting--; say(error.message, true); });
}

// What is typed and not yet saved outlasts a reload, with the marks and points that the person had `seen` then.
// `sent` is a save that has had no reply, and `warning` says why a draft was not saved.
const STORE = `regcourse ${location.pathname}`;
const { drafts = {}, place: lastPlace } = JSON.parse(sessionStorage.getItem(STORE) ?? "{}");
const restored = new Set(Object.keys(drafts));  // from before the reload, and not touched since

function keepDrafts() {
  try {
    sessionStorage.setItem(STORE, JSON.stringify({ drafts, place: currentPlace() }));
  } catch {
    say("This browser cannot keep what you type across a reload.", true);
  }
}

function draft(key, seen, points, typed) {
  restored.delete(key);
  drafts[key] ??= { seen, points, typed: {} };
  Object.assign(drafts[key].typed, typed);
  keepDrafts();
}

// The person has now been shown what is there, so their next save may replace it.
function haveSeen(key, seen) {
  if (drafts[key]) drafts[key].seen = seen;
  keepDrafts();
}

function noteOnDraft(key, notes) {
  if (drafts[key]) Object.assign(drafts[key], notes);
  keepDrafts();
}

// The page may be reloaded before the reply comes, so the draft keeps what was sent.
async function askToSave(key, sent, action, request) {
  restored.delete(key);
  noteOnDraft(key, { sent });
  const reply = await ask(action, request).catch((error) => {
    if (error.isRefusal) noteOnDraft(key, { sent: undefined });
    throw error;
  });
  noteOnDraft(key, { sent: undefined, warning: undefined, isRefused: undefined });
  return reply;
}

const SAME_SHARE = 1e-4;  // Marks are shown to four decimals.
const isSameScore = (one, other) => one === null || other === null ? one === other : Math.abs(one - other) < SAME_SHARE;

function holds(members, { mark, ticks, comment }, factor) {
  const score = mark?.trim() ? mark.replace(",", ".") * factor : null;
  const hasMark = (member) => isSameScore(member.score, score) && (!ticks || !member.ticks || String(ticks) === String(member.ticks));
  return (mark === undefined || members.every(hasMark))
    && (comment === undefined || comment.trim() === (members.find((member) => member.comment)?.comment ?? ""));
}

// Brings a draft up to date with what is stored: one outcome, or a group's. Returns whether it changed.
function reconcile(key, stored, points) {
  const kept = drafts[key];
  if (!kept) return false;
  const { typed, sent } = kept, members = [stored].flat(), then = kept.points ?? points, factor = then ? points / then : 1;
  const isRescaled = then !== points, hasArrived = sent && holds(members, sent, factor);
  const isStored = restored.has(key) && (!kept.warning || "mark" in typed) && !isRescaled && holds(members, typed, 1);
  if (!isRescaled && !hasArrived && !isStored) return false;
  const update = (seen) => {
    const now = members.find((member) => member.student === seen.student) ?? seen;
    const hasSeenMark = (hasArrived && "mark" in sent) || (isRescaled && isSameScore(seen.score && seen.score * factor, now.score));
    const mark = hasSeenMark && { score: now.score, ticks: now.ticks, option: now.option };
    return { ...seen, ...mark, ...(hasArrived && "comment" in sent && { comment: now.comment }) };
  };
  Object.assign(kept, { points, seen: Array.isArray(kept.seen) ? kept.seen.map(update) : update(kept.seen) });
  const forgetMark = () => { delete typed.mark; delete typed.ticks; };
  if (hasArrived) {
    if (typed.mark === sent.mark && String(typed.ticks) === String(sent.ticks)) forgetMark();
    if (typed.comment === sent.comment) delete typed.comment;
    Object.assign(kept, { sent: undefined, warning: undefined, isRefused: undefined });
  }
  if (isRescaled && typed.mark?.trim()) {
    kept.warning = `Not saved: you typed ${typed.mark} out of ${figure(then)}, and it is now out of ${figure(points)}. Give the mark again.`;
    forgetMark();
  }
  if (isStored || !("mark" in typed || "comment" in typed || kept.warning)) delete drafts[key];
  keepDrafts();
  return true;
}

function dropDraft(key) {
  delete drafts[key];
  keepDrafts();
}

// A labelled box of a form, which keeps its own draft.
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
  if (name === "comment") Object.assign(box, { rows: 1, lang: "fr" });
  return element("label", { className: name === "mark" ? "" : "wide" }, label, box);
}

// The second click of a double click does nothing.
const button = (label, act) => element("button", { type: "button", onclick: (event) => event.detail > 1 || act() }, label);
const submit = (label) => element("button", { onclick: (event) => { if (event.detail > 1) event.preventDefault(); } }, label);

function marksInWords(members) {
  const words = ({ score, comment, ticks }) => [
    score === null ? "no mark" : figure(score),
    ticks?.includes(true) && ticks.includes(false) && `(ticks ${ticks.flatMap((met, index) => met ? index + 1 : []).join(", ")})`,
    comment && `“${comment}”`,
  ].filter(Boolean).join(" ");
  return [...new Set(members.map(words))].join("; ");
}

function openSection(name) {
  document.activeElement.blur();
  if (!waiting && !$("status").className) say("");
  section = name;
  scrollTo(0, 0);
  for (const each of document.querySelectorAll("main > section")) each.hidden = each.id !== name;
}
