"""The history and lateness in words, the same on the page and in the terminal."""

import datetime

import msgspec

from ..model.course import Course
from ..store.final.lateness import local_time
from ..store.final.standing import Standing
from ..store.judgements.history import Act, Change
from ..store.judgements.slots import Given


class ActInWords(msgspec.Struct):
    number: int
    at: str
    origin: str
    reason: str
    students: list[str]
    lines: list[str]
    undoes: int | None
    is_undone: bool


def when(course: Course, moment: datetime.datetime) -> str:
    return f"{local_time(course, moment):%Y-%m-%d %H:%M %Z}"


def lateness_of(course: Course, standing: Standing) -> str:
    timing, words = standing.timing, []
    if timing and timing.is_extended:
        words.append(f"extension until {when(course, timing.deadline)}")
    elif timing and timing.is_overridden:
        words.append(f"due on {when(course, timing.due)} in Moodle")
    if timing and timing.seconds_late:
        cost = f"cost {round(standing.penalty, 2):g} points" if standing.penalty else "cost nothing"
        words.append(f"late by {timing.delay}, which {cost}{' so far' if standing.score is None else ''}")
    return "; ".join(words)


def _choice(course: Course, change: Change, given: Given) -> str:
    if change.slot.kind == "decision":  # The act's reason has the words of the option.
        return "settled" if given.choice else "open"
    if not given.choice:
        return "none"
    if change.slot.kind == "extension":
        return when(course, datetime.datetime.fromisoformat(given.choice))
    return given.choice


def _fields(course: Course, change: Change, given: Given) -> dict[str, str]:
    def figure(points: float | None) -> str:
        return "none" if points is None else f"{round(points, 4):g} / {change.worth:g}"

    met = [str(rank) for rank, (_, is_met) in enumerate(given.ticks, 1) if is_met]
    return {
        "mark": figure(given.score),
        "extra credit": figure(given.extra_credit),
        "ticks": "+".join(met) or "none",
        "comment": f"“{given.comment}”" if given.comment else "none",
        "choice": _choice(course, change, given),
    }


def describe(course: Course, change: Change) -> str:
    old, new = (_fields(course, change, given) for given in (change.old, change.new))
    subject = "doubtful copy" if change.slot.kind == "decision" else change.slot.kind
    moves = (
        f"{subject if name == 'choice' else name} {old[name]} → {new[name]}"
        for name in old
        if old[name] != new[name]
    )
    return ": ".join(filter(None, [change.slot.question, "; ".join(moves) or "left as it was"]))


def in_words(course: Course, acts: list[Act]) -> list[ActInWords]:
    """An act is undone once all that it changed has been put back."""
    standing_changes = {act.number: {change.slot for change in act.changes} for act in acts}
    for act in reversed(acts):
        if act.undoes in standing_changes:
            standing_changes[act.undoes] -= standing_changes[act.number]
    return [
        ActInWords(
            act.number,
            when(course, act.at),
            act.origin,
            act.reason,
            sorted({change.slot.student for change in act.changes} - {""}),
            list(dict.fromkeys(describe(course, change) for change in act.changes)),
            act.undoes,
            not standing_changes[act.number],
        )
        for act in acts
    ]
