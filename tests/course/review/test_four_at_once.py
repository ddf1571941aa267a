"""Two assistants, an appeal and Formgrader act at random on one question, over a slow network.

REGCOURSE_SEEDS=20 tries more orders.
"""

import os
import random
import re
from collections import defaultdict

import pytest
from browsing import TOKEN
from desk_class import desk_of, formgrader_page, in_formgrader, leave

from regression_course.store.judgements import history

STEPS = 50
DELAYS = """const send = window.fetch;
let seed = %d;
const pause = () => new Promise((resume) => setTimeout(resume, (seed = seed * 48271 %% 2147483647) %% 150));
window.fetch = async (...request) => {
  window.onTheWay = (window.onTheWay ?? 0) + 1;
  await pause();
  const response = await send(...request);
  await pause();
  window.onTheWay--;
  return response;
};"""
ROWS = "() => [...rows].map(([answers, row]) => [answers.members.map((each) => each.student), row.innerText])"
TARGETS = """() => targets().flatMap((answers) =>
  answers.members.map((each) => [each.student, valueOf(question, answers)]))"""

# "Replace with mine" also puts back the comment that the row shows.
IN_CONFLICT = """() => onScreen.filter((answers) => drafts[keyOf(question, answers)]?.theirs).flatMap(
  (answers) => answers.members.map((each) => [each.student, valueOf(question, answers).comment]))"""


class Person:
    """Notes all that their page has shown of each student, and all that they meant to give."""

    def __init__(self, page, rng):
        self.page, self.rng = page, rng
        self.seen, self.meant, self.owed = defaultdict(set), set(), {}

    def look(self):
        for student, text in self.view():
            self.seen[student] |= set(re.findall(r"[\w.]*\w", text))
            if "Not saved" in text:
                self.owed = {key: value for key, value in self.owed.items() if key[0] != student}

    def mean(self, student, field, value):
        self.meant.add((student, field, value))
        self.owed[student, field] = value

    def new_value(self, field):
        number = self.rng.randrange(1001, 9999, 2)
        return f"0.{number}" if field == "score" else f"Note{number}"

    def finish(self):
        self.page.wait_for_function("() => !window.onTheWay")
        self.look()


class Assistant(Person):
    def view(self):
        return [(student, text) for students, text in self.page.evaluate(ROWS) for student in students]

    def reopen(self):
        self.page.locator("#menu").get_by_role("button", name="La meilleure des deux").click()

    def act(self):
        act, there = (
            self.rng.choice(["score", "comment", "tick", "", ""]),
            self.page.locator("#unsaved:visible"),
        )
        if self.page.get_by_role("button", name="Keep theirs").count():
            self.look()
            self.meant |= {
                (student, "comment", comment) for student, comment in self.page.evaluate(IN_CONFLICT)
            }
            self.page.locator(".alert button").nth(self.rng.randrange(2)).dispatch_event("click")
        elif act:
            self.give(act)
        elif there.count():
            there.get_by_role("button").dispatch_event("click")
        else:
            self.reopen()

    def give(self, act):
        page, rng = self.page, self.rng
        for key in ["Escape", *["ArrowDown"] * rng.randrange(4)]:
            page.keyboard.press(key)
        if act == "tick":
            page.keyboard.press(rng.choice("012"))
        else:
            page.locator("#mark" if act == "score" else "#comment").fill(self.new_value(act))
            page.keyboard.press("Escape")
        for student, value in page.evaluate(TARGETS):
            if act == "comment":
                self.mean(student, "comment", value["comment"])
            else:
                self.mean(student, "score", value["mark"])
                self.meant.add((student, "ticks", tuple(value["ticks"] or ())))

    def finish(self):
        """Saves all, and looks at each conflict that is left."""
        self.look()
        for _ in range(2):
            self.reopen()
            self.page.evaluate("queue")
        self.page.evaluate("document.querySelector('#unsaved:not([hidden]) button')?.click(), queue")
        self.look()


class Appeal(Person):
    def view(self):
        self.page.evaluate("queue")
        self.own = self.page.locator(".own", has_text="plus petite MSE.")
        return [("awa", self.own.inner_text() + " " + self.own.locator("[name=mark]").input_value())]

    def act(self):
        if self.own.get_by_role("button", name="Keep theirs").count():
            self.own.locator(".alert button").nth(self.rng.randrange(2)).click()
            return
        field = self.rng.choice(["score", "comment"])
        self.own.locator("details").evaluate("(details) => details.open = true")
        self.own.get_by_label("Mark" if field == "score" else "Comment").fill(value := self.new_value(field))
        self.own.get_by_label("Reason").fill("Appeal")
        self.page.keyboard.press("Enter")
        self.mean("awa", field, value)


class Formgrader(Person):
    BOXES = (
        ("score", "#c-redaction"),
        ("comment", "#c-redaction-comment"),
        ("", "#c-redaction_extra_credit"),
    )

    def view(self):
        boxes = [self.page.locator(box).input_value() for _, box in self.BOXES]
        return [("late", " ".join([*boxes, *self.page.locator("#not-saved:visible").all_inner_texts()]))]

    def act(self):
        field, box = self.rng.choice(self.BOXES)
        self.page.locator(box).fill(value := self.new_value(field or "score"))
        self.page.keyboard.press("Tab")
        if field:
            self.mean("late", field, value)
        self.finish()


def fields(given):
    score = "" if given.score is None else f"{given.score:g}"
    return {"score": score, "comment": given.comment, "ticks": tuple(is_met for _, is_met in given.ticks)}


def open_pages(context, address, course, rng):
    people = []
    for kind in (Assistant, Assistant, Appeal, Formgrader):
        page = context.new_page()
        page.add_init_script(DELAYS % rng.randrange(1, 10**6))
        if kind is Formgrader:  # The assistants' pages have logged the browser in.
            in_formgrader(page, address + formgrader_page(course, "late"))
        else:
            page.goto(f"{address}review/seance5?token={TOKEN}")
            page.wait_for_function("() => isWhole && section")
        people.append(person := kind(page, rng))
        if kind is Assistant:
            person.reopen()
        elif kind is Appeal:
            page.get_by_role("button", name="Find a student").click()
            page.keyboard.type("awa\n")
    return people


@pytest.mark.parametrize("seed", range(int(os.environ.get("REGCOURSE_SEEDS", "1"))))
def test_nothing_is_lost_or_given_to_another_unseen(graded_class, serve, tabs, seed):
    course, rng = serve(graded_class), random.Random(seed)
    with tabs.browser.new_context(viewport={"width": 1366, "height": 1400}, bypass_csp=True) as context:
        people = open_pages(context, tabs.address, course, rng)
        for person in rng.choices(people, weights=[4, 4, 1, 1], k=STEPS):
            person.look()
            person.act()
        for person in people:
            person.finish()
        for person in people:
            leave(person.page, tabs.address)
    with desk_of(course).gradebook.transaction() as transaction:
        changes = [change for act in history.acts(transaction, "seance5") for change in act.changes]
    stored = set()
    for change in changes:
        student, old, new = change.slot.student, fields(change.old), fields(change.new)
        for field in (field for field in new if new[field] != old[field]):
            stored.add(meant := (student, field, new[field]))
            if field == "ticks" and not new[field]:
                assert new["score"] != old["score"]
                continue
            authors = [person for person in people if meant in person.meant]
            assert authors, f"nobody gave {meant}"
            replaced = old["score" if field == "ticks" else field]
            assert not replaced or any(
                replaced in person.seen[student] or (student, field, old[field]) in person.meant
                for person in authors
            ), f"{meant} replaced {replaced} unseen"
    assert len(stored) > STEPS / 5
    for person in people:
        assert {(*key, value) for key, value in person.owed.items()} <= stored
