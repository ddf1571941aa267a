// What a student typed in an answer's fields: missing, unreadable, or recorded. It judges nothing.

import { gettext } from "../messages.js";

const DECIMAL_MARK = (1.5).toLocaleString(document.documentElement.lang)[1];
const DIGITS = String.raw`(?:\d{1,3}(?: \d{3})+|\d+)(?:[.,]\d*)?|[.,]\d+`;
const NUMBER = new RegExp(String.raw`^([-+]?) ?(${DIGITS})(e[-+]?\d+)?(?: ?/ ?(${DIGITS}))?$`, "i");
const THOUSANDS = /(^|[^\d.])[1-9]\d{0,2},\d{3}(?!\d)/; // Where the decimal mark is a point, 1,234 may be either.

const plain = (digits) => digits.replaceAll(" ", "").replace(",", ".");
const shown = (number) => String(number).replace(".", DECIMAL_MARK).replace("-", "−");

// As a Python string, on one line.
export const quoted = (text) =>
  JSON.stringify(text).replace(/[\x7f-\x9f\u2028\u2029]/g, (sign) => `\\u${sign.charCodeAt().toString(16).padStart(4, 0)}`);

// { number, python, echo }, with no number if the text is not one.
export function readBox(typed, isPercent = false) {
  let text = typed.replace(/[−–—‐‑]/g, "-").replace(/[\u200b-\u200f\ufeff]/g, "").replace(/\s+/g, " ").trim();
  if (!text) return { isBlank: true, python: "..." };
  if (isPercent) text = text.replace(/ ?%$/, "");
  const [, sign, digits, exponent = "", under] = text.match(NUMBER) ?? [];
  const above = Number(sign + plain(digits ?? "?") + exponent) + 0;
  const below = under ? Number(plain(under)) : 1;
  const isInDoubt = DECIMAL_MARK === "." && THOUSANDS.test(text);
  if (!Number.isFinite(above / below) || isInDoubt) return { python: quoted(typed), isInDoubt };
  const python = under ? `${above}/${below}` : String(above);
  return { number: above / below, python, echo: under ? `${shown(above)}/${shown(below)}` : shown(above) };
}

function inLines(entries, columns) {
  const lines = [];
  for (let start = 0; start < entries.length; start += columns) lines.push(entries.slice(start, start + columns));
  return lines;
}

function percentage({ number, python }) {
  // The student may have meant a proportion. If it loses marks, this remark brings it before a person.
  const remark = gettext("{number} was typed in a box followed by the sign %", { number: python });
  return `${Number(number.toPrecision(12))} %` + (number && Math.abs(number) <= 1 ? `  # ${remark}` : "");
}

function readNumbers(answer, typed) {
  const boxes = Array.from({ length: answer.size ?? 1 }, (_, rank) => readBox(typed[rank] ?? "", answer.is_percent));
  if (boxes.every((box) => box.isBlank)) return { state: "missing" };
  const list = (entries) => `[${entries.join(", ")}]`;
  const entries = boxes.map((box) => box.python);
  let python = answer.columns ? list(inLines(entries, answer.columns).map(list)) : list(entries);
  if (!answer.is_list) python = answer.is_percent && boxes[0].echo ? percentage(boxes[0]) : entries[0];
  const faulty = boxes.map((box) => !box.echo);
  if (boxes.some((box) => box.isInDoubt)) {
    return { state: "unreadable", python, faulty, why: gettext("Write 1234 or 1.234, with no comma.") };
  }
  if (boxes.some((box) => !box.echo && !box.isBlank)) {
    return { state: "unreadable", python, faulty, why: gettext("A box takes one number, such as −12.5 or 5/7, with no unit.") };
  }
  if (faulty.includes(true)) return { state: "incomplete", python, faulty };
  const echo = boxes.map((box) => box.echo).join("\u00a0; ") + (answer.is_percent ? "\u00a0%" : "");
  return { state: "recorded", python, echo, numbers: boxes.map((box) => box.number) };
}

function readOptions(answer, typed) {
  const chosen = answer.options.filter((option) => typed.includes(option));
  if (!chosen.length) return { state: "missing" };
  const bits = chosen.reduce((sum, option) => sum + 2 ** answer.options.indexOf(option), 0);
  const python = answer.is_list ? `[${chosen.map(quoted).join(", ")}]` : quoted(chosen[0]);
  return { state: "recorded", python, echo: chosen.join("\u00a0; "), numbers: [bits] };
}

// A phone's keyboard puts curly quotes and long dashes where Python wants plain ones.
const asCode = (text) => text.replace(/[“”]/g, '"').replace(/[‘’]/g, "'").replace(/\u00a0/g, " ").replace(/\t/g, "    ");

// The box has no preview, so what Markdown would take for a style, a list, a link or HTML is escaped.
// In a formula or in code it takes nothing, but for a tag.
const SIGNS = /(`[^`\n]*`)|(\$[^$\n]*\$)|[*~]|\b_|_\b|\\(?=[!-/:-@[-`{-~])|<(?=[a-z/!?])|&(?=#?\w+;)|\](?=[(:])/gi;
const asMarkdown = (text) =>
  text
    .replace(SIGNS, (sign, code, maths) => code ?? maths?.replace(/<(?=[a-z/!?])/gi, "< ") ?? `\\${sign}`)
    .replace(/^ *(\d+(?=[.)] ))?([-+#>=]|(?<=\d)[.)])/gm, "$1\\$2");

// `typed` is the text of each field, or the options that are ticked. `python` is the answer in the notebook.
export function readAnswer(answer, typed = []) {
  if (answer.kind === "numbers") return readNumbers(answer, typed);
  if (answer.kind === "options") return readOptions(answer, typed);
  const text = (typed[0] ?? "").trimEnd();
  if (!text.trim() || text === answer.stub?.trimEnd()) return { state: "missing" };
  const python = { text: asMarkdown, code: asCode, equation: (line) => line.replace(/\s+/g, " ").trim() }[answer.kind](text);
  return { state: "recorded", python };
}
