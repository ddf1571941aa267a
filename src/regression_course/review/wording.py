"""Verdicts, the history and lateness in words, the same on the page and in the terminal."""

import datetime

import msgspec

from regression_language import N_, ORIGINAL, staff

from ..model import version2
from ..model.course import Course
from ..model.findings import Option
from ..model.staff_words import detailed, figure, listed
from ..store.final.lateness import local_time
from ..store.final.standing import Standing
from ..store.judgements.history import Act, Change, not_undone
from ..store.judgements.slots import Given

_VERDICTS = {
    "right": N_("right"),
    "carried": N_("carried"),
    "unsupported": N_("unsupported"),
    "rounded": N_("rounded"),
    "slip": N_("slip"),
    "wrong": N_("wrong"),
    "doubtful": N_("doubtful"),
    "unreadable": N_("unreadable"),
    "missing": N_("missing"),
}
_ORIGINS = {"review": N_("review"), "command": N_("command"), "import": N_("import")}
_FIELDS = {
    "mark": N_("mark"),
    "extra credit": N_("extra credit"),
    "ticks": N_("ticks"),
    "comment": N_("comment"),
    "absence": N_("attendance"),
    "decision": N_("doubtful copy"),
    "cancellation": N_("cancellation"),
    "extension": N_("extension"),
}


class ActInWords(msgspec.Struct):
    number: int
    at: str
    origin: str
    reason: str
    students: list[str]
    lines: list[str]
    undoes: int | None
    is_undone: bool


def verdict_in_words(status: str) -> str:
    return staff.gettext(_VERDICTS[status])


def when(course: Course, moment: datetime.datetime) -> str:
    local = local_time(course, moment)
    (year, month, day), time = local.date().isoformat().split("-"), f"{local:%H:%M %Z}"
    return staff.gettext("{year}-{month}-{day} {time}", year=year, month=month, day=day, time=time)


def _delay(standing: Standing, delay: str) -> str:
    if standing.score is None:
        costly = N_("late by {delay}, which cost {points} points so far")
        free = N_("late by {delay}, which cost nothing so far")
    else:
        costly = N_("late by {delay}, which cost {points} points")
        free = N_("late by {delay}, which cost nothing")
    return staff.gettext(
        costly if standing.penalty else free, delay=delay, points=figure(round(standing.penalty, 2))
    )


def lateness_of(course: Course, standing: Standing) -> str:
    timing, words = standing.timing, []
    if timing and timing.is_extended:
        words.append(staff.gettext("extension until {date}", date=when(course, timing.deadline)))
    elif timing and timing.is_overridden:
        words.append(staff.gettext("due on {date} in Moodle", date=when(course, timing.due)))
    if timing and timing.seconds_late:
        words.append(_delay(standing, timing.delay))
    return listed(words)


def sharing_of(student: str, shared: dict[str, set[str]]) -> list[str]:
    """`shared` has the members of each group that handed in as one."""
    message = N_("shares the work of group {group} with {others}")
    return [
        staff.gettext(message, group=group, others=", ".join(sorted(members - {student})))
        for group, members in shared.items()
        if student in members
    ]


def _choice(course: Course, change: Change, given: Given) -> str:
    if change.slot.kind == "decision":  # The act's reason has the words of the option.
        return staff.gettext("settled") if given.choice else staff.gettext("open")
    if given.choice and change.slot.kind == "extension":
        return when(course, datetime.datetime.fromisoformat(given.choice))
    return given.choice and staff.gettext(given.choice)


def _fields(course: Course, change: Change, given: Given) -> dict[str, str]:
    def share(points: float | None) -> str:
        return "" if points is None else f"{figure(round(points, 4))} / {figure(change.worth)}"

    if not change.slot.is_on_a_copy:
        return {change.slot.kind: _choice(course, change, given)}
    return {
        "mark": share(given.score),
        "extra credit": share(given.extra_credit),
        "ticks": "+".join(str(rank) for rank, (_, is_met) in enumerate(given.ticks, 1) if is_met),
        "comment": given.comment and staff.gettext("“{text}”", text=given.comment),
        "absence": staff.gettext("absent") if given.choice else "",  # from an exam
    }


def _move(field: str, old: str, new: str) -> str:
    if not old:
        return staff.gettext("{field} set to {new}", field=field, new=new)
    if not new:
        return staff.gettext("{field} removed (was {old})", field=field, old=old)
    return staff.gettext("{field} {old} → {new}", field=field, old=old, new=new)


def describe(course: Course, change: Change) -> str:
    old, new = (_fields(course, change, given) for given in (change.old, change.new))
    moves = (
        _move(staff.gettext(_FIELDS[name]), old[name], new[name]) for name in old if old[name] != new[name]
    )
    return detailed(change.slot.question, listed(moves) or staff.gettext("left as it was"))


def _reason(act: Act) -> str:
    """That of a decision starts with its option, which is stored in English."""
    label, _, typed = act.reason.partition(": ")
    option = Option(*version2.option(label))
    with staff.speaking(ORIGINAL):
        is_an_option = any(change.slot.kind == "decision" for change in act.changes) and str(option) == label
    return detailed(str(option), typed) if is_an_option else act.reason


def in_words(course: Course, acts: list[Act]) -> list[ActInWords]:
    """An act is undone once all that it changed has been put back."""
    in_force = not_undone(acts)
    return [
        ActInWords(
            act.number,
            when(course, act.at),
            staff.gettext(_ORIGINS.get(act.origin, act.origin)),
            _reason(act),
            sorted({change.slot.student for change in act.changes} - {""}),
            list(dict.fromkeys(describe(course, change) for change in act.changes)),
            act.undoes,
            not in_force[act.number],
        )
        for act in acts
    ]
