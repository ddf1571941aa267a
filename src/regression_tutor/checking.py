"""The visible check. It looks at the form of an answer, never at its value."""

import os
import textwrap

from regression_language import students

from .display import labelled, notice
from .forms import Reading
from .personal import identifier_has_changed, identifier_name
from .saved_checks import saved_check
from .session import Session, current
from .unread import blank_written_answers, unread_passages

GREY, AMBER, BLUE = "#9e9e9e", "#e08a00", "#1f6fb2"
LONGEST_QUOTE, MOST_QUOTES = 70, 5
VALIDATE_WIDTH = 80  # nbgrader cuts longer lines short.
Line = tuple[str, str, str, str]  # What it is about, a colour, a headline and the detail.


class IncompleteAnswer(Exception):
    """Makes nbgrader's Validate fail."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [part for line in str(self).splitlines() for part in textwrap.wrap(line, VALIDATE_WIDTH)]


def _describe(reading: Reading) -> tuple[str, str, str]:
    if reading.state == "missing":
        return (
            GREY,
            students.gettext("answer missing."),
            students.gettext("Give this name a value, then run its cell."),
        )
    if reading.state == "unreadable":
        return (
            AMBER,
            students.gettext("answer not understood"),
            students.gettext("because {reason}.", reason=reading.note),
        )
    return BLUE, students.gettext("answer recorded"), f"({reading.text}). {reading.note}".rstrip()


def _left_aside(session: Session, readings: dict[str, Reading]) -> list[Line]:
    if session.lines is None:
        return []
    unread = unread_passages(readings, session.lines.cells, session.forms)[:MOST_QUOTES]
    advice = students.gettext(
        "Here, only the value given to each name is read; an explanation goes under “Your answer”."
    )
    lines = [
        (
            textwrap.shorten(text, LONGEST_QUOTE, placeholder="…"),
            AMBER,
            students.gettext("not read."),
            advice * (text is unread[-1]),
        )
        for text in unread
    ]
    to_write = students.gettext("Double-click on “Your answer”, write, then save the notebook.")
    blanks = blank_written_answers(readings, session.forms)
    return lines + [
        (heading or students.gettext("text"), GREY, students.gettext("written answer still blank."), to_write)
        for heading in blanks
    ]


def check(*names: str) -> None:
    """Says whether each answer is missing, unreadable or recorded. It does not judge the value."""
    session = current()
    session.last_checked = names
    if not session.marked and session.lines is None:
        session.data_names = list(session.namespace.keys() - session.forms.keys())
    if not session.shows:
        return
    readings = {name: session.read(name) for name in names}
    lines = [(name, *_describe(reading)) for name, reading in readings.items()]
    lacking = [line for line in lines if readings[line[0]].state != "recorded"]
    lines += _left_aside(session, readings)
    if identifier_has_changed(session):
        advice = students.gettext(
            "Run the whole notebook again: your answers will be marked on the new data."
        )
        lines.append(
            (
                identifier_name(session),
                AMBER,
                students.gettext("it has changed since your data were shown."),
                advice,
            )
        )
    session.publish(
        {
            "text/html": "".join(notice(colour, name, *words) for name, colour, *words in lines),
            "text/plain": _as_text(lines),
        },
        saved_check(session, readings) if session.lines else None,
    )
    if lacking and os.environ.get("NBGRADER_VALIDATING"):
        raise IncompleteAnswer(_as_text(lacking))


def _as_text(lines: list[Line]) -> str:
    return "\n".join(labelled(name, " ".join(words)) for name, _, *words in lines)
