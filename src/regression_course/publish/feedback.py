"""One page per student, in their language."""

import base64
import datetime
import glob
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from markupsafe import Markup, escape

from regression_language import students
from regression_marking.question import headline

from ..collect.storage import SECRET_FILE
from ..disk import files
from ..model.cells import HandMarked
from ..model.course import Course
from ..model.errors import CourseError
from ..model.findings import PICTURES, WHOLE
from ..model.hooks import Hooks
from ..model.master import Master
from ..model.settings import MarkingSettings, section
from ..store.final.copies import DROPPED
from ..store.final.lateness import TIMESTAMP_FILE, local_time
from ..store.final.standing import ABSENT, Standing, open_deadlines, standings, worth
from ..store.judgements.slots import points_met
from ..views.markup import TEMPLATES, WITH_SOLUTIONS
from ..views.progress import track
from ..views.statement import statement
from .deadlines import refuse_unless_closed, who_may_hand_in
from .moodle_feedback import FeedbackZips, write_zips
from .quoting import quotes


@dataclass
class Written:
    pages: dict[str, Path] = field(default_factory=dict)
    provisional: int = 0
    withheld: str = ""  # why the pages only number the rubric's lines, if a deadline is the cause
    held_back: list[str] = field(default_factory=list)  # who gets no page, since they may hand in again
    for_moodle: FeedbackZips = field(default_factory=FeedbackZips)

    @property
    def warnings(self) -> list[str]:
        """What waits for a deadline."""
        no_page = f"No page for those who may still hand in again: {', '.join(self.held_back)}."
        return list(filter(None, [no_page if self.held_back else "", self.withheld]))


def _gettext(message: str, /, **values: object) -> Markup:
    """The message is HTML, and its values are text."""
    return Markup(students.gettext(message, **{name: escape(value) for name, value in values.items()}))


class _PageWriter:
    def __init__(self, course: Course, master: Master, solutions: bool, is_open: bool) -> None:
        """`is_open`: someone may still hand in."""
        self.course, self.master, self.solutions, self.is_open = course, master, solutions, is_open
        is_withheld = section(course.config, "Marking", MarkingSettings).withhold_rubric
        self.shows_rubric = solutions or not (is_withheld or is_open)
        self.notebooks = [notebook for notebook in master.notebooks if course.wants_notebook(notebook.name)]
        source = course.folder("source") / master.assignment
        self.statements = {
            (notebook.name, cell.id): statement(notebook, cell, source)
            for notebook in self.notebooks
            for cell in notebook.graded_cells
        }

    def _date(self, moment: datetime.datetime) -> str:
        local = local_time(self.course, moment)
        day, month, year, minute, zone = f"{local:%d %m %Y %M %Z}".split(" ", 4)
        return students.gettext(
            "{year}-{month}-{day} at {hour}:{minute} ({zone})",
            day=day,
            month=month,
            year=year,
            hour=local.hour,
            minute=minute,
            zone=zone,
        )

    def page(self, standing: Standing) -> bytes:
        pictures = self.course.of_student("autograded", standing.person.id, self.master.assignment) / PICTURES

        def picture(name: str) -> str:
            content = (pictures / name).read_bytes() if (pictures / name).is_file() else b""
            return f"data:image/{name.rpartition('.')[2]};base64,{base64.b64encode(content).decode()}"

        page = TEMPLATES.get_template("feedback.html").render(
            _=_gettext,
            ngettext=lambda *messages: Markup(students.ngettext(*messages)),
            language=students.language,
            master=self.master,
            standing=standing,
            copies=[
                (notebook, standing.current_copies.get(notebook.name), worth(notebook, standing.cancelled))
                for notebook in self.notebooks
                if notebook.graded_cells
            ],
            is_whole=len(self.notebooks) == len(self.master.notebooks),
            solutions=self.solutions,
            WITH_SOLUTIONS=WITH_SOLUTIONS,
            shows_rubric=self.shows_rubric,
            is_open=self.is_open,
            quotes=quotes,
            statements=self.statements,
            points_met=points_met,
            headline=headline,
            picture=picture,
            date=self._date,
            DROPPED=DROPPED,
            WHOLE=WHOLE,
        )
        return page.encode(errors="replace")


def _for_exchange(submitted: Path, assignment: str, page: bytes) -> dict[str, bytes]:
    """The exchange delivers a page per submitted notebook. It fails on a folder without these two files."""
    content = {SECRET_FILE: secrets.token_hex(32).encode(), TIMESTAMP_FILE: b""}
    content |= {name: (submitted / name).read_bytes() for name in content if (submitted / name).is_file()}
    names = (
        sorted(path.stem for path in submitted.glob("*.ipynb")) if (submitted / SECRET_FILE).is_file() else []
    )
    return {f"{name}.html": page for name in names or [assignment]} | content


def write_feedback(
    course: Course, assignment: str, solutions: bool = False, only: str | None = None, force: bool = False
) -> Written:
    """With `only` one student, the others' pages go into the zip as they are.

    With nbgrader's `--student` or `--notebook`, only those pages are written, and no zip.
    While someone may still hand in, their own page, the rubric's lines and solutions go out only by `force`.
    """
    master, written, pages = Master.load(course, assignment), Written(), {}
    if solutions and not force:
        refuse_unless_closed(course, assignment, "solutions")
    still_open = [] if force else who_may_hand_in(course, assignment)
    may_hand_in = {person.id for person, _ in open_deadlines(course, assignment)} if still_open else set()
    why = "\n".join([f"some students may still hand in {assignment}:", *still_open])
    if still_open and any(cell.rubric for each in master.notebooks for cell in each.every(HandMarked)):
        written.withheld = f"The rubric's lines are only numbered, since {why}"
    hooks, everyone = Hooks(course, "GenerateFeedback", assignment), standings(course, master, only)
    writer = _PageWriter(course, master, solutions, bool(still_open))
    chosen = [notebook.name for notebook in writer.notebooks]
    is_whole = len(chosen) == len(master.notebooks)
    for standing in track(everyone, "Writing feedback"):
        student = standing.person.id
        if not standing.copies or not course.wants_student(student):
            continue
        graded, folder = (course.of_student(step, student, assignment) for step in ("autograded", "feedback"))
        if standing.state == ABSENT:  # Their marks were taken back, so a page that shows them must go too.
            files.remove_folder(folder)
            continue
        if student in may_hand_in:  # The verdicts would tell them what to correct.
            written.held_back.append(student)
            continue
        hooks.before(student, graded.glob("*.ipynb"))
        page = pages[student] = writer.page(standing)
        if is_whole:
            content = _for_exchange(course.of_student("submitted", student, assignment), assignment, page)
            files.replace_folder(folder, content)
            written.pages[student] = folder / next(iter(content))
        for name in () if is_whole else chosen:
            written.pages[student] = folder / f"{name}.html"
            files.write(written.pages[student], page)
        hooks.after(student, graded.glob("*.ipynb"))
        written.provisional += standing.score is None
    if written.held_back and not written.pages:
        raise CourseError(
            f"No feedback was written, since {why}\nWait until then, or use `regcourse feedback --force`."
        )
    if is_whole and course.config.CourseDirectory.get("student_id", "*") == "*":
        others = course.folder("feedback").glob(f"*/{glob.escape(assignment)}/*.html") if only else ()
        pages = {path.parts[-3]: path.read_bytes() for path in sorted(others)} | pages
        written.for_moodle = write_zips(course, assignment, pages)
    return written
