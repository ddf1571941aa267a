// The fields of one answer: what they hold, and the keys that a phone's keyboard lacks.

import { all } from "./dom.js";

export class Fields {
  constructor(answer, changed) {
    this.answer = answer;
    this.place = all(".answer").find((each) => each.dataset.name === answer.name);
    this.inputs = all("input, textarea", this.place);
    this.last = this.inputs[0];
    this.place.addEventListener("input", () => (this.fit(), changed(this.typed())));
    this.place.addEventListener("focusin", ({ target }) => this.inputs.includes(target) && (this.last = target));
    this.place.addEventListener("keydown", (event) => event.key === "Enter" && this.enter(event));
    for (const key of all(".sign, [data-key]", this.place)) {
      key.onmousedown = (event) => event.preventDefault(); // The field keeps the focus, and so the keyboard.
      key.onclick = () => (key.dataset.key ? this.insert(key.dataset.key) : this.changeSign());
    }
  }

  find = (selector) => this.place.querySelector(selector);

  typed = () => this.inputs.filter((input) => this.answer.kind !== "options" || input.checked).map(({ value }) => value);

  fill(typed) {
    this.inputs.forEach((input, rank) => {
      const text = typed?.[rank] || this.answer.stub || "";
      if (this.answer.kind === "options") input.checked = Boolean(typed?.includes(input.value));
      else if (input.value !== text) input.value = text;
    });
    this.fit();
  }

  // A text area grows with its text, and a row's boxes with their longest number.
  fit() {
    this.find(".boxes")?.style.setProperty("--typed", Math.min(Math.max(...this.typed().map(({ length }) => length)), 12));
    const area = this.find("textarea");
    if (area?.scrollHeight > area?.clientHeight) area.style.height = `${area.scrollHeight + 24}px`;
  }

  insert(text, start = this.last.selectionStart, end = this.last.selectionEnd) {
    this.last.focus();
    this.last.setRangeText(text, start, end, "end");
    this.last.dispatchEvent(new Event("input", { bubbles: true }));
  }

  changeSign() {
    const text = this.last.value.trim();
    this.insert(/^[-−–]/.test(text) ? text.slice(1) : `−${text.replace(/^\+/, "")}`, 0, this.last.value.length);
  }

  // In code, a new line keeps its indentation. In a box, Enter goes to the next, and checks after the last.
  enter(event) {
    const field = event.target;
    if (this.answer.kind === "code" && field === this.last) {
      event.preventDefault();
      const line = field.value.slice(0, field.selectionStart).split("\n").pop();
      this.insert(`\n${line.match(/^ */)[0]}${line.trimEnd().endsWith(":") ? "    " : ""}`);
    } else if (field.inputMode === "decimal") {
      const inputs = all("input", field.form);
      const next = inputs[inputs.indexOf(field) + 1];
      if (next) event.preventDefault(), next.focus();
    }
  }

  // `tones` has "right", "wrong" or nothing for each box.
  colour(tones = []) {
    this.inputs.forEach((input, rank) => {
      input.dataset.tone = tones[rank] ?? "";
      input.setAttribute("aria-invalid", tones[rank] === "wrong");
    });
  }
}
