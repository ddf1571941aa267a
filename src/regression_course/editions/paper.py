"""The sheet and its answer key, as A4 PDFs."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from regression_language import students
from regression_marking.question import Question
from regression_tutor.text import french

from ..disk import files
from ..model.cells import AnyCell, Editable, HandMarked, Provided, Task, TestCell, TextCell, WrittenAnswer
from ..model.course import Course
from ..model.errors import CourseError
from ..views.points import points
from ..views.progress import track
from .typesetting import (
    CellWriter,
    blanks,
    block,
    call,
    credits_of,
    inline,
    joined,
    left_out,
    pdf,
    right_answer,
    sheet,
)
from .versions import Section, Variant, rehearse_versions


class QuestionWriter:
    """One version of an exercise as blocks of Markdown: with places to answer, or as a key."""

    room = 1  # for working, in units of what a sheet gives

    def __init__(
        self, version: Variant, sections: Iterable[Section], writer: CellWriter, is_key: bool
    ) -> None:
        self.version, self.writer, self.is_key = version, writer, is_key
        self._data = version.data_to_add(sections)

    def statement(self, section: Section, cell: AnyCell) -> str:
        return section.text(cell)

    def answer(self, question: Question) -> str:
        return right_answer(question)

    def worked(self, question: Question) -> Iterator[str]:
        yield call("worked", self.answer(question), points(question.points), question.worked)

    def model_answer(self, cell: HandMarked) -> str:
        rubric = inline("#linebreak();").join(
            f"**{french(point.points)}** · {point.text}" for point in cell.rubric
        )
        model = " ".join(self.version.solved.model_answer(cell).split())
        return call("worked", model, points(cell.points), rubric)

    def _cell(self, section: Section, cell: AnyCell) -> Iterator[str]:
        notebook = self.version.solved.notebook.name
        place, data = self._data
        if data and cell.id == place:
            yield data
        if isinstance(cell, TextCell | Task):
            yield self.writer.text(self.statement(section, cell), notebook, cell)
        if isinstance(cell, Provided) or type(cell) is Editable:
            yield from self.writer.shown(self.version.untouched.shown(cell))
        elif isinstance(cell, TestCell) and self.is_key:
            worked = (each for question in self.version.questions(cell) for each in self.worked(question))
            yield from map(self.writer.text, worked)
        elif isinstance(cell, TestCell):
            yield from blanks(self.version.questions(cell), self.room)
        elif isinstance(cell, WrittenAnswer | Task) and self.is_key:
            yield self.writer.text(self.model_answer(cell), notebook, cell)
        elif isinstance(cell, WrittenAnswer | Task):
            yield block(f"#lines({1 + self.room + round(cell.points)})")

    def section(self, section: Section) -> list[str]:
        return [each for cell in section.cells for each in self._cell(section, cell)]


def _exercise(version: Variant, key: bool, writer: CellWriter) -> tuple[list[str], float]:
    """The notebook's blocks of Markdown, and their points. Code and screen parts are only named."""
    blocks, total, questions = [], 0.0, QuestionWriter(version, version.sections(), writer, key)
    for section in version.sections():
        if section.left_out:
            blocks.append(left_out(section.part.title or students.gettext("A question")))
            continue
        total += section.worth
        blocks += [block("#part[" if section.worth else "#["), *questions.section(section)]
        if section.points_elsewhere:
            rest = students.gettext(
                "The rest of this question ({points})", points=points(section.points_elsewhere)
            )
            blocks.append(left_out(rest))
        blocks.append(block("]"))
    return (blocks if total else [left_out(version.solved.notebook.title)]), total


def _sheet(assignment: str, writer: CellWriter, versions: list[Variant], key: bool, number: int) -> list[str]:
    blocks, total = list[str](), 0.0
    for own, worth in (_exercise(version, key, writer) for version in versions):
        # One exercise a page keeps its data in sight.
        blocks += [block("#new-page"), *own] if total and worth else own
        total += worth
    if not total:
        raise CourseError(f"{assignment} has no question that can be answered on paper.")
    return sheet(
        students.gettext("{title} · answer key", title=assignment) if key else assignment,
        [*blocks, *credits_of(cell for version in versions for cell in version.solved.notebook.cells)],
        named=not key,
        version=students.gettext("version {number}", number=number) if number else "",
        aside=students.gettext("Marked out of {points}", points=points(total)),
    )


def print_sheets(course: Course, assignment: str, solutions: bool = False, versions: int = 0) -> list[Path]:
    """Numbered versions always come with their keys, both one by one and all in one file."""
    exercises = rehearse_versions(course, assignment, "paper", versions)
    if versions and not any(exercise[0].number for exercise in exercises):
        raise CourseError(
            f"No notebook of {assignment} has a rule for fresh numbers, so all versions would be alike."
        )
    writer, pdfs = CellWriter(course, assignment), dict[str, bytes]()
    for key in (False, True) if versions else (solutions,):
        ending = "-corrige" if key else ""
        names = {number: f"{assignment}-v{number}{ending}" for number in range(1, versions + 1)}
        for number, name in track((names or {0: f"{assignment}{ending}"}).items(), "Typesetting"):
            own = [next((each for each in many if each.number == number), many[0]) for many in exercises]
            pdfs[name] = pdf(name, _sheet(assignment, writer, own, key, number), [writer])
        if versions:
            pdfs[f"{assignment}-versions{ending}"] = joined(
                assignment, [pdfs[each] for each in names.values()]
            )
    paths = {course.root / "paper" / f"{name}.pdf": content for name, content in pdfs.items()}
    for path, content in paths.items():
        files.write(path, content)
    return list(paths)
