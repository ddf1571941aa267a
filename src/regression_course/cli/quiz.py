"""The subcommand that writes a Moodle quiz."""

from pathlib import Path
from typing import Annotated

import typer

from regression_language import students

from .common import Assignment, here, say, shown
from .teaching import warn_of_texts_left_out


def quiz(
    assignment: Assignment,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE.xml", help="The file to write.", show_default=False),
    ],
    versions: Annotated[
        int,
        typer.Option(
            min=0,
            max=100,
            help="Of each exercise with a rule for fresh numbers. 0 keeps the sheet's numbers.",
        ),
    ] = 10,
    solutions: Annotated[
        bool, typer.Option("--solutions", help="For revision: show the worked solutions after each attempt.")
    ] = False,
) -> None:
    """Write the exercises as questions to import into Moodle, without the code questions.

    Example: regcourse quiz seance5 -o seance5.xml
    """
    from ..editions.quiz.bank import ESSAYS, write_quiz

    course = here()
    warn_of_texts_left_out(course, assignment)
    bank = write_quiz(course, assignment, output, versions, solutions)
    clozes, essays = sum(slot.versions for slot in bank.slots), sum(not slot.versions for slot in bank.slots)
    say(f"Wrote {shown(output)}, which holds the answers. Cloze questions: {clozes}. Essays: {essays}.")
    say("\nImport it into the question bank as Moodle XML. Add these to a quiz, and set each one's mark:")
    for slot in bank.slots:
        what = f"a random question from the category {slot.name}"
        if not slot.versions:
            what = f"the essay {slot.name}, from the category {students.gettext(ESSAYS)}"
        say(f"{slot.points:6g}  {what}")
    say(f"{sum(slot.points for slot in bank.slots):6g}  in all")
    say("Set the quiz's maximum grade to that: Moodle leaves it at 10.\n")
    if students.language == "fr":
        say("Force the course's language to French: in English, Moodle reads 0,714 as 714.")
    say("A quiz cannot carry a mistake: an answer that follows from a wrong one is marked wrong.")
    if bank.typed_words:
        say(f"Moodle takes only the expected spelling of: {', '.join(bank.typed_words)}.")
    if bank.left_out:
        say(f"It cannot ask code questions, or mark these others. Points left out: {bank.points_left_out:g}.")
        for line in bank.left_out:
            say(f"    {line}")
    if bank.as_handed_out:
        say(
            f"Warning: these have the numbers of the graded handout: {', '.join(bank.as_handed_out)}. "
            "The quiz's correction gives their answers away: open it only after the due date."
        )
