"""Whatever is done by hand, in whatever order, every page gives one mark, and it is the right one.

The right one comes from `Reckoning`, which knows the class and nothing of the gradebook.
"""

import os
import random
import re
from decimal import ROUND_HALF_UP, Decimal
from operator import itemgetter
from unittest import mock

import pytest
from desk_class import EX2, UNREADABLE, desk_of, ex2, give, page_of, settle, sheet, words
from support import Copy, exported, hand_in, read_csv, regcourse, source_of

from regression_course.grade.workers import Workers

SEEDS = os.environ.get("DESK_SEEDS", "1").split()
WORTH = {"a-test": 3, "b-test": 3, "c-test": 1, "c-redaction": 1, "d-test": 2}  # ex2. Nobody marks ex4's 9.
TEXTS = ("B a la plus petite MSE.", "Une autre phrase.")
WRITERS, DOUBTFUL = ("awa", "twin", "late", "0042", "pasted"), ("doubt", "doubt2", "doubt3")
# Steps that start a grading process are few, because they are slow.
STEPS = {
    "mark": 12,
    "rule": 5,
    "whole": 3,
    "cancel": 4,
    "extend": 3,
    "load": 6,
    "undo": 12,
    "decide": 2,
    "redo": 2,
    "redo_during_grading": 1,
    "mend": 1,
    "rename": 1,
}


class Reckoning:
    def __init__(self, course, rng):
        self.course, self.rng, self.is_mended = course, rng, False
        self.held, self.acts, self.twins_text = {}, [], 0
        self.undoes = {}  # The act that each undo took back, by their numbers.

    def note(self, changes):
        if act := {
            key: (self.held.get(key), new) for key, new in changes.items() if self.held.get(key) != new
        }:
            self.acts.append(act)
            self.held |= changes

    def key(self, student, cell):
        return student, cell, self.twins_text if (student, cell) == ("twin", "c-redaction") else 0

    def automatic(self, student, cell):
        option = self.held.get("decision")
        if student in ("broken", "paper") or (student == "two" and option is None):
            return None
        if cell == "c-redaction":
            return None if student in WRITERS else 0
        if student in DOUBTFUL and cell == "a-test":
            ruling = self.held.get(("ruling", student))
            if ruling is None:
                return 2 if student == "doubt3" and self.is_mended else None
            return 2 + ruling
        is_wrong = (student, cell) == ("0042", "c-test") or (student, cell, option) == ("two", "d-test", 0)
        return 0 if is_wrong else WORTH[cell]

    def result(self, student):
        """The score, None if it is unknown, and what it is out of."""
        points, out_of = [9 if student == "awa" else 0], 9
        for cell, worth in WORTH.items():
            cancelled, by_hand = self.held.get(("cancelled", cell)), self.held.get(self.key(student, cell))
            if cancelled != "dropped":
                out_of += worth
                points.append(
                    worth if cancelled else self.automatic(student, cell) if by_hand is None else by_hand
                )
        if None in points or student == "paper":
            return None, out_of
        return 0 if student == "late" and self.held.get("extension") != "2026-01-20" else sum(points), out_of

    def some_mark(self):
        cell = self.rng.choice([*WORTH, *["c-redaction"] * 5])
        student = self.rng.choice([*WRITERS, "twin", "doubt"])
        return student, cell, self.rng.choice([0, 0.25, 0.5, 1]) * WORTH[cell]

    def mark(self):
        student, cell, points = self.some_mark()
        give(self.course, student, cell, str(points))
        self.note({self.key(student, cell): points})

    def rule(self):
        student, share = self.rng.choice(DOUBTFUL), self.rng.choice([0, 0.5, 1])
        if student == "doubt3" and self.is_mended and self.held.get(("ruling", student)) is None:
            return
        if not self.held.get(("cancelled", "a-test")) and self.held.get(self.key(student, "a-test")) is None:
            give(self.course, student, "a-test", str(share), "mse_A")
            self.note({("ruling", student): share})

    def whole(self):
        cells = [cell for cell in WORTH if not self.held.get(("cancelled", cell))]
        share, old = self.rng.choice([0, 0.5, 1]), [self.held.get(self.key("broken", cell)) for cell in cells]
        total = share * sum(map(WORTH.get, cells))
        if None in old or sum(old) != total:
            settle(self.course, "broken", mark=str(total))
            self.note(
                {self.key("broken", cell): share * WORTH[cell] if cell in cells else None for cell in WORTH}
            )

    def decide(self):
        option = self.rng.choice([0, 1]) if self.held.get("decision") is None else None
        settle(self.course, "two", option=option)
        self.note({"decision": option})

    def cancel(self):
        cell, drop = self.rng.choice(["a-test", "c-test", "c-redaction"]), self.rng.random() < 0.5
        regcourse(self.course, "cancel", "seance5", f"{EX2}/{cell}", *(["--drop"] if drop else []))
        self.note({("cancelled", cell): "dropped" if drop else "given"})

    def extend(self):
        until = self.rng.choice(["2026-01-20", "2026-01-20", "2026-01-16 08:00"])
        regcourse(self.course, "extend", "seance5", "late", "--until", until)
        self.note({"extension": until})

    def load(self):
        typed = {student: (cell, points) for student, cell, points in (self.some_mark(), self.some_mark())}
        changes, is_refused = {}, False
        for student, (cell, points) in typed.items():
            by_hand, cancelled = self.held.get(self.key(student, cell)), self.held.get(("cancelled", cell))
            shown = self.automatic(student, cell) if by_hand is None else by_hand
            if points != {None: shown, "given": WORTH[cell], "dropped": None}[cancelled]:
                is_ruled = cell == "a-test" and self.held.get(("ruling", student)) is not None
                is_refused |= bool(cancelled) or by_hand is not None or is_ruled
                changes[self.key(student, cell)] = points
        path = sheet(self.course, {who: {f"{EX2}/{cell}": points} for who, (cell, points) in typed.items()})
        regcourse(self.course, "import", "seance5", path, expect=int(is_refused))
        self.note({} if is_refused else changes)

    def stands(self, number, key):
        undone = any(self.stands(undo, key) for undo, target in self.undoes.items() if target == number)
        return key in self.acts[number - 1] and not undone

    def undo(self):
        if not self.acts:
            return
        number = self.rng.randint(max(1, len(self.acts) - 5), len(self.acts))
        act = self.acts[number - 1]
        is_free = all(self.held[key] in values for key, values in act.items())
        needed = [key for key, (old, _) in act.items() if self.held[key] != old]
        later = [each for each in range(number + 1, len(self.acts) + 1) if self.undoes.get(each, 0) < number]
        is_free &= not any(self.stands(each, key) for each in later for key in needed)
        is_possible = is_free and needed and ("twin", "c-redaction", 1 - self.twins_text) not in act
        regcourse(self.course, "undo", "seance5", number, expect=0 if is_possible else 1)
        if is_possible:
            self.note({key: old for key, (old, _) in act.items()})
            self.undoes[len(self.acts)] = number

    def redo(self):
        """A student hands in again, with the other of two answers."""
        self.twins_text = 1 - self.twins_text
        hand_in(self.course, "twin", ex2(self.course, TEXTS[self.twins_text]))
        regcourse(self.course, "grade", "seance5", expect=None)

    def redo_during_grading(self):
        results = Workers.results

        def collecting(workers, jobs, figures):
            hand_in(self.course, "twin", ex2(self.course, TEXTS[self.twins_text]))
            return results(workers, jobs, figures)

        self.twins_text = 1 - self.twins_text
        with mock.patch.object(Workers, "results", collecting):
            regcourse(self.course, "grade", "seance5", "--force", expect=None)

    def rebuild(self):
        regcourse(self.course, "build")
        regcourse(self.course, "grade", "seance5", expect=None)

    def mend(self):
        """What `doubt3` wrote becomes a known slip, so it no longer waits for anyone."""
        path = source_of("ex2", self.course)
        Copy(path).replace("a-test", "{message: on_A", '{"Cent fois trop.": 12.5} | {message: on_A').save(
            path
        )
        self.is_mended = True
        self.rebuild()

    def rename(self):
        path = source_of("ex2", self.course)
        for old, new in ((path, path.with_stem("ex2_bis")), (path.with_stem("ex2_bis"), path)):
            old.rename(new)
            self.rebuild()


def number(text):
    return float(text.replace(",", ".")) if text else None


def assert_all_agree(course, reckoning, opened):
    """A student's own page is read when their mark is not the one in `opened`."""
    rows, status = exported(course), regcourse(course, "status", "seance5").text
    for command in (("feedback", "seance5"), ("report", "seance5"), ("term", "-o", "term.csv")):
        regcourse(course, *command)
    term, desk = {row["student_id"]: row for row in read_csv(course / "term.csv")}, desk_of(course)
    final = []
    for student, row in rows.items():
        score, out_of = reckoning.result(student)
        assert (number(row["score"]), number(row["max_score"])) == (score, out_of), student
        in_status = re.search(rf"^{student} +graded +([\d.]+) / {out_of}", status, re.MULTILINE)
        assert (in_status and number(in_status[1])) == score
        if opened.get(student) != (score, out_of):
            opened[student] = itemgetter("score", "out_of")(desk.student(student))
            assert opened[student] == (score, out_of)
        if student == "paper":
            continue
        on_20 = None
        if score is not None:
            on_20 = float((20 * Decimal(score) / out_of).quantize(Decimal("0.01"), ROUND_HALF_UP))
            final.append(on_20)
        in_feedback = re.search(r"([\d,]+) / 20 soit", words(page_of(course, student)))
        shown = (
            row["out_of_20"],
            term[student]["seance5"],
            term[student]["mean"],
            in_feedback and in_feedback[1],
        )
        assert list(map(number, shown)) == [on_20] * 4
    if final:
        summary = (
            rf"{len(final)} final marks?\..* mean {sum(final) / len(final):.2f}, from {min(final):.2f} to"
        )
        assert re.search(summary, words(course / "reports" / "seance5.html"))
    assert len(desk.history(last=None)["acts"]) == len(reckoning.acts)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_reader_gives_the_one_right_mark(marking, seed):
    rng = random.Random(seed)
    reckoning, steps = Reckoning(marking, rng), [step for step, count in STEPS.items() for _ in range(count)]
    rng.shuffle(steps)
    hand_in(marking, "doubt3", ex2(marking, **{"a-reponse": UNREADABLE.replace("0,125 ou 0,5", "12,5")}))
    regcourse(marking, "grade", "seance5", expect=None)
    opened = {}
    for step in steps:
        getattr(reckoning, step)()
        assert_all_agree(marking, reckoning, opened)
    assert_all_agree(marking, reckoning, opened={})
    assert len(reckoning.acts) > len(steps) / 2
