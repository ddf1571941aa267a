"""One version of an exam's exercise, for the student or for the marker."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import msgspec

from regression_language import staff, students
from regression_marking.question import Question
from regression_marking.tolerance import half_unit
from regression_tutor.text import french

from ...model.cells import AnyCell, HandMarked, Provided, RubricPoint, Task, WrittenAnswer
from ...views.points import points
from ..paper import QuestionWriter
from ..typesetting import LINK_TO_NOTEBOOK, CellWriter, block, call, inline, labelled, quoted
from ..versions import Section, Variant
from .exam_file import ListedExercise
from .scaling import Item
from .selection import CITED_PART, LETTER, Selection
from .slips import as_asked, known_slips

SMALLEST_MARK = 0.25  # Nobody who marks by hand gives less.
REMINDERS = re.compile(r"(Rappels?|Reminders?)\b", re.IGNORECASE)
_REMINDERS_IN_TEXT = re.compile(
    rf"^## +{REMINDERS.pattern}.*?(?=^## |\Z)", re.MULTILINE | re.DOTALL | re.IGNORECASE
)
_ABOUT_THE_COURSE = re.compile(r"\*\*(Objectifs?|À lire|Goals?|Aims?|Objectives?|Read first)\b")
_NUMBER_IN_TITLE = re.compile(r"^[^·]* · |^(Exerci[cs]e|Ex\.?) ?\d+\s*[.:–—-]\s*", re.IGNORECASE)


@dataclass
class ExamExercise:
    number: int
    entry: ListedExercise
    selection: Selection
    writer: CellWriter
    versions: list[Variant]
    credits: list[str]
    points: dict[Item, float] = field(default_factory=dict)  # by part, cell, then answer or line of a rubric
    _written: dict[tuple[int, bool], list[str]] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return _NUMBER_IN_TITLE.sub("", self.versions[0].solved.notebook.title)

    def worth(self, *start: object) -> float:
        """Of the exercise, of a part, or of one of a part's cells."""
        return round(sum(value for item, value in self.points.items() if item[: len(start)] == start), 6)

    def own_points(self) -> Iterator[tuple[Item, float]]:
        """As the notebook has them."""
        version = self.versions[0]
        for rank, section in enumerate(version.sections()):
            for cell in section.cells if rank in self.selection.asked else []:
                yield from (((rank, cell.id, each.name), each.points) for each in version.questions(cell))
                if isinstance(cell, WrittenAnswer | Task):
                    lines = [line.points for line in cell.rubric] or [cell.points]
                    yield from (((rank, cell.id, line), worth) for line, worth in enumerate(lines))

    def blocks(self, number: int, is_key: bool, has_reminders: bool) -> list[str]:
        """Of the exam's version of that number."""
        rank = (number - 1) % len(self.versions)
        if (rank, is_key) not in self._written:
            self._written[rank, is_key] = ExamWriter(
                self, self.versions[rank], is_key, has_reminders
            ).blocks()
        return self._written[rank, is_key]

    def _reminders(self) -> list[Section]:
        sections = list(self.versions[0].sections())
        return [
            sections[rank] for rank in self.selection.shared if REMINDERS.match(sections[rank].part.title)
        ]

    @property
    def has_data_in_reminders(self) -> bool:
        cells = (cell for section in self._reminders() for cell in section.cells)
        return any(isinstance(cell, Provided) and cell.is_data for cell in cells)


class ExamWriter(QuestionWriter):
    room = 2

    def __init__(self, exercise: ExamExercise, version: Variant, is_key: bool, has_reminders: bool) -> None:
        self._exercise = exercise
        self._has_reminders = exercise.has_data_in_reminders or (has_reminders and not is_key)
        self._sections = {
            rank: self._as_asked(rank, section)
            for rank, section in enumerate(version.sections())
            if rank in exercise.selection.asked or rank in exercise.selection.shared
        }
        super().__init__(version, self._sections.values(), exercise.writer, is_key)
        cells = (cell for section in self._sections.values() for cell in section.cells)
        self._questions = [question for cell in cells for question in version.questions(cell)]
        self._points = {item[-1]: worth for item, worth in exercise.points.items()}

    def _rescaled(self, rank: int, cell: AnyCell) -> AnyCell:
        if not isinstance(cell, HandMarked):
            return cell
        worth = self._exercise.worth
        rubric = [RubricPoint(worth(rank, cell.id, line), each.text) for line, each in enumerate(cell.rubric)]
        return msgspec.structs.replace(cell, points=worth(rank, cell.id), rubric=rubric)

    def _as_asked(self, rank: int, section: Section) -> Section:
        selection = self._exercise.selection
        if rank not in selection.asked:
            is_dropped = not self._has_reminders and REMINDERS.match(section.part.title)
            return replace(section, cells=section.cells[:1]) if is_dropped else section
        letter = selection.new_letters[selection.asked[rank]]
        title = LETTER.sub(
            lambda old: (old[1] or "") + (letter.upper() if old[2].isupper() else letter), section.part.title
        )
        part = msgspec.structs.replace(section.part, title=title)
        cells = [self._rescaled(rank, cell) for cell in section.cells]
        return replace(section, part=part, cells=cells, worth=self._exercise.worth(rank))

    def statement(self, section: Section, cell: AnyCell) -> str:
        text, letters = section.text(cell), self._exercise.selection.new_letters
        if text.startswith("# "):  # Under its title, a notebook tells its aim and what to read first.
            paragraphs = text.partition("\n")[2].split("\n\n")
            is_for_the_course = (
                _ABOUT_THE_COURSE.match(each.strip()) or LINK_TO_NOTEBOOK.search(each) for each in paragraphs
            )
            text = "\n\n".join(
                each for each, drop in zip(paragraphs, is_for_the_course, strict=True) if not drop
            )
        if not self._has_reminders:
            text = _REMINDERS_IN_TEXT.sub("", text)
        return CITED_PART.sub(lambda cited: cited[1] + letters.get(cited[2], cited[2]), text)

    def answer(self, question: Question) -> str:
        form, exact = question.form, question.kind.write_expected(question)
        if (rounded := as_asked(question, question.expected)) == exact:
            return super().answer(question)
        margin = form.write(half_unit(form.decimals_for(question.expected)))
        return labelled(form.label, f"**{rounded}** ({exact} ± {margin})")

    def _slips(self, question: Question, worth: float) -> Iterator[str]:
        later = self._questions[[each.name for each in self._questions].index(question.name) + 1 :]
        for slip in known_slips(question, later, self.version.solved):
            sentences = [inline(f"#{quoted(slip.message)};")]
            if (earned := math.floor(worth * slip.share / SMALLEST_MARK) * SMALLEST_MARK) > 0:
                sentences.append(staff.gettext("It still earns {points} pt.", points=french(earned)))
            values = [call("box", labelled(each.form.label, f"**{value}**")) for each, value in slip.carried]
            if values:
                sentences.append(staff.gettext("*It leads to* {answers}.", answers=" · ".join(values)))
            yield from (f"✗ **{slip.value}**" if slip.value else "✗", " ".join(sentences))

    def worked(self, question: Question) -> Iterator[str]:
        worth = self._points[question.name]
        yield from super().worked(replace(question, points=worth))
        if cells := list(self._slips(question, worth)):
            yield call("slips", *cells)

    def blocks(self) -> list[str]:
        exercise = self._exercise
        heading = students.gettext(
            "Exercise {number} · {title} ({points})",
            number=exercise.number,
            title=exercise.title,
            points=points(exercise.worth()),
        )
        # The heading and the data stay on the page of the first question.
        opening = block("#[" if self.is_key else "#part[")
        blocks = [block("#v(0.6em)"), opening, f"# {heading}"]
        for rank, section in self._sections.items():
            blocks += self.section(section)
            if rank in exercise.selection.asked:
                blocks += [block("]"), opening]
        return blocks[:-1]
