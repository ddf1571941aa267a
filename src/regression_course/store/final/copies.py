"""One student's notebook: what the grader found, what people decided, and the marks that the two give."""

import functools
import re
from dataclasses import dataclass, field

from regression_language import N_, staff

from ...model.findings import SAME_MARK, Answer, Record
from ...model.staff_words import figure
from ..judgements.slots import Given, Judgement, Slot, kept

# What becomes of a cancelled question.
POINTS_FOR_ALL, DROPPED = N_("points for all"), N_("dropped")
NOTHING = Given()


def parse_mark(text: str, maximum: float) -> float | None:
    """`1,5` is 1.5, and an empty box is no mark. Raises ValueError for what is no mark in range."""
    typed = text.strip().replace(",", ".")
    if not typed:
        return None
    if not re.fullmatch(r"\d+\.?\d*|\.\d+", typed) or float(typed) > maximum + SAME_MARK:
        raise ValueError(f"{text[:40]!r} is not a mark from 0 to {maximum:g}")
    return kept(float(typed))


def is_migrated(record: Record) -> bool:
    """Whether its doubtful answers hold the lines that format version 2 showed."""
    return any(reason.code == "as_written" for part in record.referrals for reason in part.reasons)


@dataclass(slots=True)
class Mark:
    worth: float
    automatic: float | None
    by_hand: float | None
    extra_credit: float | None
    cancelled: str = ""

    @property
    def points(self) -> float | None:
        if self.cancelled == DROPPED:
            return 0.0
        base = self.automatic if self.by_hand is None else self.by_hand
        if self.cancelled:
            base = self.worth
        return None if base is None else base + (self.extra_credit or 0)

    @property
    def is_touched(self) -> bool:
        """By a person."""
        return self.by_hand is not None or bool(self.extra_credit)


@dataclass
class MarkedCopy:
    id: str
    student: str
    notebook: str
    inputs: str
    engine: str
    record: Record
    worths: dict[str, float]  # by graded cell
    recorded_penalty: float
    penalty: float = 0
    cancelled: dict[str, str] = field(default_factory=dict)
    # By cell and answer, then by the input that each is for, the latest last.
    judgements: dict[tuple[str, str], dict[str, Judgement]] = field(default_factory=dict)
    unsaved: set[Slot] = field(default_factory=set)
    comments: dict[str, str] = field(default_factory=dict)  # nbgrader's own

    def slot(self, cell: str, name: str = "") -> Slot:
        """For a cell's mark, or for the ruling on one of its answers."""
        basis = self.record.basis(cell, name) or ""
        return Slot("ruling" if name else "mark", self.student, self.notebook, cell, name, basis)

    def worth(self, cell: str, name: str = "") -> float:
        return answer.out_of if name and (answer := self.record.answer(name)) else self.worths.get(cell, 0)

    def given(self, cell: str, name: str = "") -> Given:
        """What a person decided on the work as it now is, whatever the grader makes of it."""
        judged = self.judgements.get((cell, name))
        judgement = judged.get(self.record.basis(cell, name) or "") if judged else None
        return judgement.out_of(self.worth(cell, name)) if judgement else NOTHING

    def set_aside(self, cell: str, name: str = "") -> float | None:
        """The last mark that was given to another answer, unless this one has its own."""
        others = self.judgements.get((cell, name), {}) if self.given(cell, name).score is None else {}
        scores = (each.out_of(self.worth(cell, name)).score for each in reversed(others.values()))
        return next((score for score in scores if score is not None), None)

    def judge(self, slot: Slot, given: Given) -> None:
        judged = self.judgements.setdefault((slot.cell, slot.answer), {})
        judged[slot.basis] = Judgement(given, self.worth(slot.cell, slot.answer))
        self.unsaved.add(slot)

    def answers_in(self, cell: str) -> list[Answer]:
        return [answer for answer in self.record.answers if answer.cell == cell]

    def points_of(self, answer: Answer) -> float | None:
        """None while the answer waits for a person."""
        ruled = self.given(answer.cell, answer.name).score
        return answer.points if ruled is None and not answer.is_doubtful else ruled

    def automatic(self, cell: str) -> float | None:
        """A cell's score, with the rulings on its answers."""
        if not any(name and own == cell for own, name in self.judgements):
            return self.record.scores.get(cell)
        points = [self.points_of(answer) for answer in self.answers_in(cell)]
        if not points:
            return self.record.scores.get(cell)
        return None if None in points else round(sum(filter(None, points)), 4)

    @functools.cached_property
    def marks(self) -> dict[str, Mark]:
        return {
            cell: Mark(
                worth, self.automatic(cell), given.score, given.extra_credit, self.cancelled.get(cell, "")
            )
            for cell, worth in self.worths.items()
            for given in [self.given(cell)]
        }

    @property
    def points(self) -> float:
        return sum(mark.points or 0 for mark in self.marks.values())

    @property
    def points_so_far(self) -> float:
        """With what is settled in the cells that wait."""
        waiting = {cell: mark for cell, mark in self.marks.items() if mark.points is None}
        settled = (self.points_of(answer) or 0 for answer in self.record.answers if answer.cell in waiting)
        return self.points + sum(settled) + sum(mark.extra_credit or 0 for mark in waiting.values())

    @functools.cached_property
    def complete(self) -> bool:
        return all(mark.points is not None for mark in self.marks.values())

    @property
    def is_touched(self) -> bool:
        return any(mark.is_touched for mark in self.marks.values())

    @property
    def needs_attention(self) -> bool:
        """It could not be graded, and a person has neither taken an option nor marked it."""
        return self.record.is_unsettled and not self.complete

    @property
    def is_marked_whole(self) -> bool:
        """A copy that could not be graded got one mark, which its questions share evenly."""
        counted = [mark for mark in self.marks.values() if mark.worth and not mark.cancelled]
        shares = [(mark.points or 0) / mark.worth for mark in counted] or [0]
        return self.record.is_unsettled and self.complete and max(shares) - min(shares) < SAME_MARK

    @property
    def notes(self) -> list[str]:
        record, notes = self.record, list(map(str, self.record.notes))
        if record.chosen:
            settled = N_("settled by the assistant ({cause}): {option}")
            notes.append(staff.gettext(settled, cause=record.cause, option=record.chosen))
        changed = N_("{question} changed since it was given {mark} by hand: that mark is set aside")
        return notes + [
            staff.gettext(changed, question=answer or cell, mark=figure(aside))
            for cell, answer in self.judgements
            if (aside := self.set_aside(cell, answer)) is not None
        ]

    def comment(self, cell: str) -> str:
        return self.given(cell).comment or self.comments.get(cell, "")

    def earned(self, answer: Answer) -> float | None:
        """An automatic answer's part of its cell's mark.

        Points added by hand go to what the cell's answers missed, and points removed come from what they won.
        """
        mark, own = self.marks[answer.cell], self.points_of(answer)
        if mark.points is None or not (mark.is_touched or mark.cancelled):
            return own
        answers = self.answers_in(answer.cell)
        won, own = sum(self.points_of(other) or 0 for other in answers), own or 0
        if mark.points < won:
            return own * mark.points / (won or 1)
        missed = sum(other.out_of for other in answers) - won
        return own + (answer.out_of - own) * min(1, (mark.points - won) / (missed or 1))
