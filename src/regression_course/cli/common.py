"""What the subcommands share: the course, common arguments, and the table of students."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from regression_language import N_, staff

from ..disk import windows
from ..model.course import Course
from ..model.staff_words import figure

if TYPE_CHECKING:
    from ..store.final.standing import Standing

NEEDS_ATTENTION = 3

Assignment = Annotated[str, typer.Argument(help="A folder of source/, such as seance5.", show_default=False)]
Unconfined = Annotated[
    bool,
    typer.Option(
        "--unconfined", help="Run students' code with your own rights, even where it could be confined."
    ),
]


def here() -> Course:
    return Course.open(Path.cwd())


def printable(text: str) -> str:
    """Students' names and file names may hold a terminal's control codes."""
    return "".join(char if char.isprintable() or char in "\n\u00a0\u202f" else "?" for char in text)


def say(text: str = "") -> None:
    typer.echo(printable(text))


def shown(path: Path) -> str:
    path = windows.plain(path)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def say_states(everyone: "list[Standing]") -> None:
    from ..store.final.summary import states_in_words

    say(states_in_words(everyone))
    if to_read := sum(standing.parts_to_read for standing in everyone):
        say(staff.gettext("Parts that a person must read, in `regcourse review`: {count}.", count=to_read))


def say_students(
    everyone: "list[Standing]", out_of: float, repairs: bool, remarks: Mapping[str, list[str]] = {}
) -> None:
    """`remarks` are lines to add under a student, such as their lateness."""
    width = max((len(standing.person.id) for standing in everyone), default=0)
    for standing in everyone:
        so_far = staff.gettext("{points} so far", points=figure(round(standing.points_so_far, 2)))
        mark, state = so_far if standing.current_copies else "", staff.gettext(standing.state)
        if standing.score is not None:
            mark = f"{figure(round(standing.score, 2))} / {figure(standing.out_of)}"
        say(f"{standing.person.id:{width}}  {state:25}  {mark:14}  {standing.person.name}".rstrip())
        for cause in standing.causes:
            say(f"    ! {cause}")
        for remark in filter(None, remarks.get(standing.person.id, [])):
            say(f"    - {remark}")
        for note in standing.notes if repairs and standing.current_copies else ():
            say(f"    - {note}")
    for (notebook, cell), outcome in sorted(everyone[0].cancelled.items()) if everyone else ():
        question, outcome = f"{notebook}/{cell}", staff.gettext(outcome)
        say(staff.gettext("Cancelled: {question} ({outcome}).", question=question, outcome=outcome))
    if everyone and not math.isclose(everyone[0].out_of, out_of, abs_tol=0.001):
        message = N_("The total is {now} points, in place of {before}.")
        say(staff.gettext(message, now=figure(everyone[0].out_of), before=figure(out_of)))
    say_states(everyone)
