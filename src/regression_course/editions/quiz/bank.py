"""The question bank, in Moodle's XML."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.dom.minidom import Document, Element

from regression_language import N_, students

from ...disk import files
from ...model.course import Course
from ...model.errors import CourseError
from ...model.master import Master, holds_lessons
from ...views.points import points
from ...views.progress import track
from ..versions import rehearse_versions
from .embedded_pictures import EmbeddedPictures
from .exercise import Cloze, Essay, QuizExercise

ESSAYS = N_("Written questions")  # A category of their own, so that no random slot draws one.
LINES_FOR_AN_ESSAY = 6


@dataclass(frozen=True)
class Place:
    """One place in the teacher's quiz."""

    name: str  # of a category to draw from, or of an essay
    points: float
    versions: int = 0  # none for an essay


@dataclass(frozen=True)
class Bank:
    slots: list[Place]
    left_out: list[str]  # the questions that a quiz cannot ask
    points_left_out: float
    typed_words: list[str]  # the answers that Moodle takes in one spelling
    as_handed_out: list[str]  # the exercises whose numbers are those of the graded handout


class _Writer:
    def __init__(self, assignment: str, pictures: EmbeddedPictures, with_solutions: bool) -> None:
        self._with_solutions = with_solutions
        self.assignment, self.pictures, self.document = assignment, pictures, Document()
        self.root = self.document.appendChild(self.document.createElement("quiz"))

    def _add(self, parent: Element, tag: str, content: str = "", /, **attributes: str) -> Element:
        element = parent.appendChild(self.document.createElement(tag))
        for name, value in attributes.items():
            element.setAttribute(name, value)
        if content:
            element.appendChild(self.document.createTextNode(content))
        return element

    def _text(self, parent: Element, tag: str, text: str, **attributes: str) -> Element:
        """Outside CDATA, Moodle's reader drops a space that stands between a tag and an accent."""
        element = self._add(parent, tag, **attributes)
        self._add(element, "text").appendChild(
            self.document.createCDATASection(text.replace("]]>", "]]&gt;"))
        )
        return element

    def _html(self, question: Element, tag: str, html: str) -> None:
        element = self._text(question, tag, html, format="html")
        for name, content in self.pictures.files_in(html).items():
            self._add(
                element, "file", base64.b64encode(content).decode(), name=name, path="/", encoding="base64"
            )

    def _question(self, kind: str, written: Cloze | Essay, note: str = "", **settings: object) -> Element:
        question = self._add(self.root, "question", type=kind)
        self._text(question, "name", written.name)
        self._html(question, "questiontext", written.text)
        # By default, Moodle shows this after each attempt, and attempts are unlimited.
        self._html(question, "generalfeedback", (written.solution if self._with_solutions else "") + note)
        for tag, value in settings.items():
            self._add(question, tag, str(value))
        return question

    def category(self, name: str) -> None:
        question = self._add(self.root, "question", type="category")
        self._text(question, "category", f"$course$/top/{self.assignment}/{name}")

    def cloze(self, cloze: Cloze) -> None:
        self._question("cloze", cloze, cloze.note, penalty=0)

    def essay(self, essay: Essay) -> None:
        question = self._question(
            "essay",
            essay,
            defaultgrade=essay.points,
            responseformat="plain",  # An editor's tool bars would fill a phone's screen.
            responserequired=1,
            responsefieldlines=LINES_FOR_AN_ESSAY,
            attachments=0,
        )
        self._html(question, "graderinfo", essay.for_the_marker)


def _check_destination(course: Course, path: Path) -> None:
    if path.suffix.lower() != ".xml":
        raise CourseError(f"{path} will not do: Moodle imports a file whose name ends in .xml.")
    course.refuse_if_handed_out(path)


def _as_handed_out(course: Course, assignment: str, exercises: list[QuizExercise]) -> Iterator[str]:
    """The quiz's correction would give their answers away."""
    master = Master.last_built(course, assignment)
    pools = master.personal_pools if master else {}
    for exercise in [] if holds_lessons(course, assignment) else exercises:
        notebook = exercise.notebook
        personal = [notebook.with_data(data).data_cell for data in pools.get(notebook.name, [])[1:]]
        sources = {cell.source for cell in personal if cell}
        for version in exercise.versions if exercise.names else ():
            data = version.solved.notebook.data_cell
            if (data and data.source in sources) or not (version.number or personal):
                yield notebook.name
                break


def write_quiz(course: Course, assignment: str, path: Path, versions: int, with_solutions: bool) -> Bank:
    _check_destination(course, path)
    rehearsed = rehearse_versions(course, assignment, "quiz", versions)
    pictures = EmbeddedPictures(course, assignment)
    exercises = [QuizExercise(each, pictures) for each in track(rehearsed, "Judging")]
    writer, slots, essays = _Writer(assignment, pictures, with_solutions), list[Place](), list[Essay]()
    for exercise in exercises:
        if clozes := list(exercise.clozes()):
            # Moodle shows this name beside the slot, whose mark the teacher must set.
            slots.append(
                Place(f"{exercise.notebook.name} ({points(exercise.points)})", exercise.points, len(clozes))
            )
            writer.category(slots[-1].name)
            for cloze in clozes:
                writer.cloze(cloze)
        for essay in exercise.essays():
            essays.append(essay)
            slots.append(Place(essay.name, essay.points))
    if not slots:
        raise CourseError(f"{assignment} has no question that can be answered in a quiz.")
    if essays:
        writer.category(students.gettext(ESSAYS))
    for essay in essays:
        writer.essay(essay)
    files.write(path, writer.document.toprettyxml("  ", encoding="UTF-8"))
    return Bank(
        slots,
        [f"{each.notebook.name}: {', '.join(names)}" for each in exercises if (names := each.left_out())],
        sum(each.notebook.points for each in exercises) - sum(slot.points for slot in slots),
        [name for each in exercises for name in each.typed_words()],
        list(_as_handed_out(course, assignment, exercises)),
    )
