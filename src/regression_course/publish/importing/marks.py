"""Which of a row's marks to take."""

import math
from collections import defaultdict

from ...model.findings import SAME_MARK
from ...store.final.copies import parse_mark
from ...store.final.standing import Standing
from ...store.judgements import editing
from ...store.judgements.history import Change
from ...store.judgements.slots import Slot
from ..question_columns import KEY_COLUMN, QuestionColumn, as_shown, seal, totals_of
from .rows import CHANGED_ANSWER, BadRow, SheetRow, key_of, refuse_if_outdated

_AGAIN = "Export again, and type the mark there."


class MarkReader:
    def __init__(
        self,
        columns: list[QuestionColumn],
        rows: list[SheetRow],
        by_id: dict[str, Standing],
        past: list[Change],
        replacing: bool,
    ) -> None:
        self.columns, self.by_id, self.replacing = columns, by_id, replacing
        # It tells the points of the questions for rows added by hand.
        self.any_key = next((row[KEY_COLUMN] for row in rows if row.get(KEY_COLUMN)), "")
        # By student, notebook and cell: the marks that were given here, and have been changed since.
        self.once_held: dict[tuple[str, str, str], set[float]] = defaultdict(set)
        for change in past:
            if (points := self._points_before(change)) is not None:
                slot = change.slot
                self.once_held[slot.student, slot.notebook, slot.cell].add(points)
        self.wanted: dict[Slot, tuple[float | None, float]] = {}  # the mark by hand there now, and the new
        self.absences: list[Slot] = []  # of those who did not sit an exam
        self.superseded = 0

    def _points_before(self, change: Change) -> float | None:
        """Of its cell, in today's points."""
        slot = change.slot
        copy = self.by_id[slot.student].copies.get(slot.notebook) if slot.student in self.by_id else None
        if copy is None or change.old.score is None or slot.cell not in copy.marks:
            return None
        if slot.kind == "mark":
            old = change.on_scale_of(copy.marks[slot.cell].worth).old
            return (old.score or 0) + (old.extra_credit or 0)
        return sum(
            (change.on_scale_of(each.out_of).old.score if each.name == slot.answer else copy.points_of(each))
            or 0
            for each in copy.answers_in(slot.cell)
        )

    def _points_then(self, standing: Standing, column: QuestionColumn, row: SheetRow) -> float:
        """What the question was worth when the row was exported."""
        if (points := column.points_in(row.get(KEY_COLUMN) or self.any_key)) is not None:
            return points
        try:
            total = parse_mark(row.get("max_score", ""), math.inf)
        except ValueError:
            total = None
        if total is not None and as_shown(total) != as_shown(standing.out_of):
            raise BadRow(f"the file is out of {total:g}, and the assignment of {standing.out_of:g}. {_AGAIN}")
        return column.points

    def read_mark(self, standing: Standing, column: QuestionColumn, row: SheetRow, key: set[str]) -> bool:
        """Returns whether someone typed it into the sheet."""
        text = row[column.title.casefold()]
        try:
            points = parse_mark(text, math.inf) or 0.0
        except ValueError:
            raise BadRow(f"{text[:40]!r} is not a mark from 0 to {column.points:g}") from None
        if column.value_seal(standing, points, by_hand=False) in key:
            return False  # The grader's own, as it was exported. It may have been graded again since.
        is_typed = column.value_seal(standing, points, by_hand=True) not in key
        here, slot = column.value(standing), editing.slot_of(standing, column.notebook, column.cell)
        then, factor = self._points_then(standing, column, row), 1.0
        if as_shown(then) != as_shown(column.points):
            if is_typed:  # Nothing tells which of the two scales the person had in mind.
                raise BadRow(
                    f"it was exported out of {then:g}, and is now out of {column.points:g}. {_AGAIN}"
                )
            if not (then and column.points):  # There is no share to keep.
                self.superseded += 1
                return False
            factor = column.points / then
        # Marks are compared on the file's scale, on which a spreadsheet may have rounded them.
        if here is not None and as_shown(here / factor) == as_shown(points):
            return is_typed
        earlier = self.once_held[slot.student, slot.notebook, slot.cell]
        if not is_typed and any(as_shown(old / factor) == as_shown(points) for old in earlier):
            self.superseded += 1
            return False
        points *= factor
        if (column.notebook, column.cell) in standing.cancelled:
            if is_typed:
                raise BadRow("this question is cancelled")
            return False
        refuse_if_outdated(standing)
        copy = standing.copies.get(column.notebook)
        by_hand, extra = (
            (copy.marks[column.cell].by_hand, copy.marks[column.cell].extra_credit) if copy else (None, 0)
        )
        score = points - (extra or 0)
        if not 0 <= score <= column.points + SAME_MARK:
            raise BadRow(f"{text!r} is not a mark from {extra or 0:g} to {column.points + (extra or 0):g}")
        if not self.replacing:
            if key and column.answer_seal(standing) not in key:
                raise BadRow(CHANGED_ANSWER)
            if here is not None and column.is_by_hand(standing):
                raise BadRow(f"conflict: {points:g} in the file, and {here:g} given by hand here")
        self.wanted[slot] = by_hand, score
        return is_typed

    def _refuse_typed_total(self, standing: Standing, row: SheetRow, key: set[str]) -> None:
        for title, total in totals_of(standing).items():
            try:
                typed = as_shown(parse_mark(row.get(title, ""), math.inf))
            except ValueError:
                typed = row[title]
            if typed not in ("", as_shown(total)) and seal(standing, title, typed) not in key:
                raise BadRow(f"{title} is computed, and is not read back: type the marks by question")

    def read_row(self, standing: Standing, row: SheetRow) -> list[str]:
        """Returns what is wrong with it."""
        key, problems, is_edited = key_of(row), [], False
        before = len(self.wanted)
        for column in self.columns:
            if row.get(column.title.casefold()):
                try:
                    is_edited |= self.read_mark(standing, column, row, key) and bool(key)
                except BadRow as problem:
                    problems.append(f"{column.title}: {problem}")
        if not problems and not is_edited and len(self.wanted) == before:
            self._refuse_typed_total(standing, row, key)
        return problems
