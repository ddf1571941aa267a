"""Saves marks, ticks and comments. An edit names the fields that it changes, and what its author saw."""

from typing import Annotated, TypeVar

import msgspec
from msgspec.structs import replace

from regression_language import N_, staff

from ..model.cells import RubricPoint
from ..model.errors import CourseError
from ..model.findings import SAME_MARK
from ..model.master import Master
from ..model.staff_words import figure
from ..store.final.copies import parse_mark
from ..store.judgements.editing import Editor, Overtaken, is_same
from ..store.judgements.slots import Given, Slot, ticks_on
from .groups import Member, rubrics_in

LONGEST_COMMENT = 10_000  # Several pages.
Field = TypeVar("Field")


class Edit(msgspec.Struct, forbid_unknown_fields=True):
    """For one group of answers. None leaves a field as it is."""

    notebook: str
    cell: str
    members: Annotated[list[Member], msgspec.Meta(min_length=1)]  # as they were shown
    mark: str | None = None
    comment: str | None = None
    answer: str = ""
    ticks: list[bool] | None = None
    points: float | None = None  # out of which the mark was given

    @property
    def slots(self) -> list[Slot]:
        slot = Slot("ruling" if self.answer else "mark", "", self.notebook, self.cell, self.answer)
        return [replace(slot, student=each.student, basis=each.fingerprint) for each in self.members]


class EditOutcome(msgspec.Struct):
    members: list[Member] | None  # as they now are, if they still have this answer
    error: str = ""
    is_overtaken: bool = False


def clean_text(typed: str) -> str:
    if len(typed) > LONGEST_COMMENT:
        message = N_("Not saved: a comment or a reason takes at most {limit} characters.")
        raise CourseError(staff.gettext(message, limit=LONGEST_COMMENT))
    return typed.replace("\0", "").encode(errors="replace").decode().strip()


def typed_score(typed: str, maximum: float) -> float | None:
    try:
        return parse_mark(typed, maximum)
    except ValueError as error:
        message = N_("Not saved: “{typed}” is not a mark from 0 to {points}.")
        raise CourseError(staff.gettext(message, typed=typed[:40], points=figure(maximum))) from error


def _refuse_if_moved(seen: Field, wanted: Field, now: Field) -> None:
    if not (is_same(now, seen) or is_same(now, wanted)):
        raise Overtaken


def _edited(edit: Edit, seen: Member, held: Given, worth: float, rubric: list[RubricPoint]) -> Given:
    given, now = held, seen.holding(held, rubric)
    if edit.mark is not None:
        if edit.points is not None and abs(edit.points - worth) > SAME_MARK:
            message = N_("Not saved: this question is now worth {points}. Reload the page.")
            raise CourseError(staff.gettext(message, points=figure(worth)))
        score = typed_score(edit.mark, worth)
        _refuse_if_moved(seen.score, score, now.score)
        if not is_same(score, now.score):
            given = replace(given, score=score, ticks=())
        if edit.ticks and len(edit.ticks) == len(rubric):
            _refuse_if_moved(seen.ticks, edit.ticks, now.ticks or seen.ticks)
            given = replace(given, ticks=ticks_on(rubric, edit.ticks))
    if edit.comment is not None:
        # One comment is shown for a group. Unless it was edited, a copy that has another keeps that.
        text = clean_text(edit.comment)
        shown = next((each.comment for each in edit.members if each.comment), "")
        if text != shown.strip() or seen.comment in ("", shown):
            _refuse_if_moved(seen.comment, text, now.comment)
            given = replace(given, comment=text)
    return given


def save_edits(editor: Editor, master: Master, edits: list[Edit], reason: str) -> list[EditOutcome]:
    """Each is taken whole or refused whole, and those taken are one change in the history."""
    rubrics = rubrics_in(master)
    values, outcomes = dict[Slot, Given](), []
    editor.load([slot for edit in edits for slot in edit.slots])
    for edit in edits:
        rubric, outcome = rubrics.get((edit.notebook, edit.cell), []), EditOutcome(None)
        try:
            held = [
                (seen, slot, editor.given(slot)) for seen, slot in zip(edit.members, edit.slots, strict=True)
            ]
            outcome.members = [seen.holding(given, rubric) for seen, _, given in held]
            values |= {
                slot: _edited(edit, seen, given, editor.worth(slot), rubric) for seen, slot, given in held
            }
            outcome.members = [seen.holding(values[slot], rubric) for seen, slot, _ in held]
        except CourseError as error:
            outcome.error, outcome.is_overtaken = str(error), isinstance(error, Overtaken)
        outcomes.append(outcome)
    editor.write(values, "review", clean_text(reason))
    return outcomes
