"""The subcommand that sets an exam."""

from pathlib import Path
from typing import Annotated

import typer

from ..disk import files
from ..model.notices import plural
from .common import here, say, shown
from .moodle import Identify, identities

MOST_VERSIONS = 500


def exam(
    name: Annotated[str, typer.Argument(help="A file of exams/, such as partiel.", show_default=False)],
    roster: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="The class list (CSV, xlsx).")
    ] = None,
    versions: Annotated[
        int | None,
        typer.Option(min=1, max=MOST_VERSIONS, help="By default, as last printed, or else one."),
    ] = None,
    identify: Identify = None,
) -> None:
    """Write an exam's subjects, its key and its marks sheet, from exams/NAME.toml.

    Example: regcourse exam partiel --roster classe.csv --versions 4
    """
    from ..collect.enrolment import class_list
    from ..editions.exam import composing, documents, exam_file, recording
    from ..publish.marks_sheet import write_marks_sheet

    course = here()
    wanted, listed = exam_file.read(course, name), class_list(course, roster, identities(identify))
    result = composing.compose(course, wanted, versions)
    master, pdfs = recording.master_of(course, result), documents.documents(result)
    recording.record(course, master, result.numbers, listed.changed, list(listed.rows))
    for exercise, notebook in zip(result.exercises, master.notebooks, strict=True):
        say(f"Exercise {exercise.number}: {notebook.cells[0].source}, {notebook.points:g} points")
    for note in [*listed.notes, *(f"! {note}" for note in result.notes)]:
        say(note)
    for file, content in pdfs.items():
        files.write(path := course.root / "paper" / wanted.name / file, content)
        say(f"Wrote {shown(path)}: {plural(result.numbers.versions, 'version')}.")
    for note in write_marks_sheet(course, master, wanted.title, listed.rows):
        say(note)
