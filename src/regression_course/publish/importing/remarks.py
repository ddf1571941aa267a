"""Which of a row's comments and ticks to take. The rules are those of marks."""

from collections import defaultdict

from ...model.findings import SAME_MARK
from ...store.final.copies import NOTHING
from ...store.final.standing import Standing
from ...store.judgements.editing import slot_of
from ...store.judgements.history import Change
from ...store.judgements.slots import Given, Slot, Ticks, points_earned, ticks_on
from ..remarks import RemarkColumn, TicksColumn, gist, ticks_in_words
from .marks import MarkReader
from .rows import CHANGED_ANSWER, BadRow, SheetRow, key_of, refuse_if_outdated

LONGEST_QUOTE = 60


def _quoted(text: str) -> str:
    short = gist(text)
    return f"“{short[:LONGEST_QUOTE]}{'…' if short[LONGEST_QUOTE:] else ''}”"


def _held(standing: Standing, slot: Slot) -> Given:
    copy = standing.copies.get(slot.notebook)
    return copy.given(slot.cell, slot.answer) if copy else NOTHING


def _moved(columns: list[RemarkColumn], rows: list[SheetRow]) -> dict[str, str]:
    """By seal, the students whose row no longer has the comment that it was exported with."""
    comments = [column for column in columns if not isinstance(column, TicksColumn)]
    seals = [{each.text_seal(row.get(each.title.casefold(), "")) for each in comments} for row in rows]
    anywhere, moved, kept = set[str]().union(*seals), dict[str, str](), set[str]()
    for row, own in zip(rows, seals, strict=True):
        exported = key_of(row) & anywhere
        moved |= dict.fromkeys(exported - own, row.get("student_id", ""))
        kept |= exported & own
    # A comment that several had, and that one of them still has, is nobody's in particular.
    return {seal: student for seal, student in moved.items() if seal not in kept}


class RemarkReader:
    def __init__(
        self, columns: list[RemarkColumn], rows: list[SheetRow], marks: MarkReader, past: list[Change]
    ) -> None:
        """A row's marks must be read first, since ticks have to add up to them."""
        self.columns, self.marks, self.moved = columns, marks, _moved(columns, rows)
        self.once_held: dict[Slot, list[Given]] = defaultdict(list)
        for change in past:
            self.once_held[change.slot] += [change.old, change.new]
        # What is there now, and the new.
        self.comments: dict[Slot, tuple[str, str]] = {}
        self.ticks: dict[Slot, tuple[Ticks, Ticks]] = {}
        self.superseded = 0

    def _refuse_conflict(self, standing: Standing, column: RemarkColumn, key: set[str], text: str) -> None:
        refuse_if_outdated(standing)
        if self.marks.replacing:
            return
        if key and column.answer_seal(standing) not in key:
            raise BadRow(CHANGED_ANSWER)
        if here := column.value(standing.copies.get(column.notebook)):
            raise BadRow(f"conflict: {_quoted(text)} in the file, and {_quoted(here)} here")

    def _read_comment(self, standing: Standing, column: RemarkColumn, key: set[str], text: str) -> None:
        if (slot := column.slot(standing)) is None:
            raise BadRow("this student has no such work here")
        here, is_typed = _held(standing, slot).comment, column.text_seal(text) not in key
        if gist(here) == gist(text):
            return
        if not is_typed and any(gist(old.comment) == gist(text) for old in self.once_held[slot]):
            self.superseded += 1
            return
        if is_typed and (owner := self.moved.get(column.text_seal(text))):
            raise BadRow(f"{_quoted(text)} was exported for {owner}. Sort whole rows, and not one column")
        self._refuse_conflict(standing, column, key, text)
        self.comments[slot] = here, text

    def _read_ticks(self, standing: Standing, column: TicksColumn, key: set[str], text: str) -> None:
        try:
            met = column.read(text)
        except ValueError as error:
            if column.text_seal(text) not in key:
                raise BadRow(str(error)) from None
            self.superseded += 1  # The rubric has gained or lost a line.
            return
        slot, text = slot_of(standing, column.notebook, column.cell), ticks_in_words(met)
        held, is_typed = _held(standing, slot), column.text_seal(text) not in key
        is_remarked = slot in self.marks.wanted
        if column.text_of(held) == text and not is_remarked:
            return
        score = self.marks.wanted[slot][1] if is_remarked else held.score
        earned = points_earned(column.rubric, met)
        if score is None or abs(earned - score) > SAME_MARK:
            if is_typed:
                raise BadRow(f"these ticks make {earned:g}: type that as the question's mark")
            self.superseded += not is_remarked  # They go with a mark that was not taken.
            return
        earlier = ([is_met for _, is_met in old.ticks] for old in self.once_held[slot])
        if not is_typed and not is_remarked and met in earlier:
            self.superseded += 1
            return
        if key and column.rubric_seal not in key and not (is_typed or self.marks.replacing):
            raise BadRow("conflict: the rubric is not what was exported")
        self._refuse_conflict(standing, column, key, text)
        self.ticks[slot] = held.ticks, ticks_on(column.rubric, met)

    def read_row(self, standing: Standing, row: SheetRow, has_bad_marks: bool) -> list[str]:
        """Returns what is wrong with it."""
        key, problems = key_of(row), []
        for column in self.columns:
            if not (text := row.get(column.title.casefold())):
                continue
            try:
                if not isinstance(column, TicksColumn):
                    self._read_comment(standing, column, key, text)
                elif not has_bad_marks:
                    self._read_ticks(standing, column, key, text)
            except BadRow as problem:
                problems.append(f"{column.title}: {problem}")
        return problems
