// Only fields that the server rendered and escaped are set as HTML. Everything else is set as text.
const $ = (id) => document.getElementById(id);
const LANGUAGE = document.documentElement.lang, STUDENTS_LANGUAGE = document.body.dataset.students;
const numbersTo = (decimals) => new Intl.NumberFormat(LANGUAGE, { maximumFractionDigits: decimals, useGrouping: false, numberingSystem: "latn" }).format;
const figure = numbersTo(4), exactFigure = numbersTo(6), roundFigure = numbersTo(2);
const quoted = (text) => gettext("“{text}”", { text });
const detailed = (subject, detail) => subject && detail ? gettext("{subject}: {detail}", { subject, detail }) : subject || detail;
const studentCount = (count) => ngettext("{count} student", "{count} students", count);
const commentLabel = () => LANGUAGE === STUDENTS_LANGUAGE ? gettext("Comment for the student")
  : gettext("Comment, in {language}", { language: new Intl.DisplayNames(LANGUAGE, { type: "language" }).of(STUDENTS_LANGUAGE) });
const formgraderAddress = (copy) => `${document.body.dataset.base}formgrader/submissions/${copy}/`;
const formgraderLink = (copy) => element("a", { className: "quiet", href: formgraderAddress(copy), target: "_blank" }, gettext("Open in Formgrader"));
const ownPictures = (paths) => paths.map((path) => `${location.pathname}/${path}`).map((src) =>
  element("a", { href: src, target: "_blank" }, element("img", { src, className: "pasted", alt: gettext("The student's picture") })));
// Until `isWhole`, it holds only the question that the page opened on.
let overview = { questions: [], attention: [], settled: [], students: [] }, isWhole = false, section = "";
const findQuestion = (key) => overview.questions.find((each) => each.key === key);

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
  const message = reply?.error ?? gettext("Not saved: the server does not answer. Is regcourse review running?");
  throw Object.assign(new Error(message), { theirs: reply?.now ?? undefined, isRefusal: !!reply?.error });
}

// Saves go one at a time, in the order in which they were made. Nothing else on the page waits for them.
let queue = Promise.resolve(), waiting = 0;

function enqueue(save) {
  waiting++;
  say(gettext("Saving…"));
  return queue = queue.then(save).then(
    (message) => { if (--waiting === 0) say(message ?? gettext("Saved.")); },
    (error) => { waiting--; say(error.message, true); });
}

// Null if it is empty, and NaN if it is no mark.
function markIn(text, points) {
  const typed = text.trim().replace(",", ".");
  if (!typed) return null;
  return /^(\d+\.?\d*|\.\d+)$/.test(typed) && +typed <= points + 1e-5 ? +typed : NaN;
}

// The second click of a double click does nothing.
const button = (label, act) => element("button", { type: "button", onclick: (event) => event.detail > 1 || act() }, label);
const submit = (label) => element("button", { onclick: (event) => { if (event.detail > 1) event.preventDefault(); } }, label);

function marksInWords(members) {
  const words = ({ score, comment, ticks }) => [
    score === null ? gettext("no mark") : figure(score),
    ticks?.includes(true) && ticks.includes(false) && gettext("(ticks {lines})", { lines: ticks.flatMap((met, index) => met ? index + 1 : []).join(", ") }),
    comment && quoted(comment),
  ].filter(Boolean).join(" ");
  return [...new Set(members.map(words))].reduce((first, second) => gettext("{first}; {second}", { first, second }));
}

function openSection(name) {
  document.activeElement.blur();
  if (!waiting && !$("status").className) say("");
  section = name;
  scrollTo(0, 0);
  for (const each of document.querySelectorAll("main > section")) each.hidden = each.id !== name;
}
