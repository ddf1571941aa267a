"""What the review page asks for, and what it saves."""

import contextlib
import gc
import itertools
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

import msgspec

from regression_language import N_, staff

from ..grade.command import grade
from ..model.course import Course
from ..model.errors import CourseError
from ..model.findings import PICTURES, SAME_MARK
from ..model.master import Master
from ..model.notebook import Notebook
from ..model.staff_words import figure
from ..store.final.standing import Standing, has_due_date, notebook_to_mark, open_deadlines, standings
from ..store.gradebook import Gradebook
from ..store.judgements import editing, history
from ..store.judgements.editing import Overtaken
from ..store.judgements.history import Change
from ..views.markup import WITH_SOLUTIONS
from . import cases
from .appeal import own_notebook
from .cases import Case, CaseOutcome
from .edits import Edit, EditOutcome, clean_text, save_edits, typed_score
from .groups import LazyQuestion, Member, question_key, rubrics_in
from .questions import questions
from .wording import in_words, lateness_of

Reply = dict[str, object]

RECENT_ACTS = 100  # The page lists these, until it is asked for all.
# Between a decision and its grading, a copy would look as if it had to be graded by hand.
_DECIDING = threading.RLock()


class SaveRefused(CourseError):
    """A save that would overwrite a colleague's. `now` is what they saved."""

    def __init__(self, message: str, now: object) -> None:
        super().__init__(message)
        self.now = msgspec.to_builtins(now)


@contextlib.contextmanager
def _without_collecting() -> Iterator[None]:
    """Looking for cycles among the objects of a large class would double the time to read it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _reply(**fields: object) -> Reply:
    return {name: msgspec.to_builtins(value) for name, value in fields.items()}


class Desk:
    def __init__(self, course: Course, assignment: str, unconfined: bool = False) -> None:
        self.course, self.assignment, self.unconfined = course, assignment, unconfined
        self.master, self.gradebook = Master.load(course, assignment), Gradebook(course)

    def _notebook(self, name: str) -> Notebook:
        for notebook in self.master.notebooks:
            if notebook.name == name:
                return notebook
        raise CourseError(staff.gettext("There is no notebook {name}. Reload the page.", name=name))

    def _standing(self, student: str) -> Standing:
        for standing in standings(self.course, self.master, student):
            return standing
        raise CourseError(staff.gettext("There is no student {name}.", name=student))

    def _graded(self) -> float:
        stamp = self.course.grading_stamp(self.assignment)
        return stamp.stat().st_mtime if stamp.exists() else 0

    def _read(self, notebook: str | None = None) -> tuple[Reply, list[Standing], Iterator[LazyQuestion]]:
        """The first says from where the page is to ask for news."""
        with _DECIDING:
            with self.gradebook.transaction() as transaction:
                as_of = _reply(latest=history.latest(transaction), graded=self._graded())
                alone = history.decided_alone(transaction, self.assignment)
            everyone = standings(self.course, self.master, notebook=notebook)
        source = self.course.folder("source") / self.assignment
        return as_of, everyone, questions(self.master, everyone, source, alone)

    @_without_collecting()
    def overview(self) -> Reply:
        as_of, everyone, listed = self._read()
        found = [case for standing in everyone for case in cases.cases(self.master, standing)]
        return as_of | _reply(
            questions=[each.with_answers() for each in listed],
            attention=[case for case in found if not case.is_settled],
            settled=[case for case in found if case.is_settled],
            students=[standing.person for standing in everyone],
        )

    @_without_collecting()
    def opening(self, question: str = "") -> Reply:
        """That question, or the first to mark, for a page to start on. It reads one notebook of each copy."""
        with self.gradebook.transaction() as transaction:
            notebook = question.partition("/")[0] or notebook_to_mark(transaction, self.master)
        if notebook not in [each.name for each in self.master.notebooks]:
            return {"questions": []}
        as_of, _, listed = self._read(notebook)
        wanted = (each for each in listed if (each.question.key == question if question else each.is_to_mark))
        return as_of | _reply(questions=[each.with_answers() for each in itertools.islice(wanted, 1)])

    def news(self, after: int) -> Reply:
        """What has been saved since that act, by anyone."""
        with self.gradebook.transaction() as transaction:
            acts = history.acts(transaction, self.assignment, after=after)
            graded = self._graded()
        rubrics, saved = rubrics_in(self.master), []
        for act in acts:
            for change in act.changes:
                slot = change.slot
                rubric = rubrics.get((slot.notebook, slot.cell), [])
                member = Member("", slot.student, "", slot.basis).holding(change.new, rubric)
                saved.append((act.number, question_key(slot.notebook, slot.cell, slot.answer), member))
        has_appeals = any(act.reason or act.origin == "Formgrader" for act in acts)  # They split a group.
        latest = acts[-1].number if acts else after
        return _reply(latest=latest, saved=saved, has_appeals=has_appeals, graded=graded)

    def picture(self, student: str, name: str) -> Path | None:
        """Only those of a student who has handed in, so that no address leads elsewhere."""
        if student not in self.course.students_with_work(self.assignment):
            return None
        path = self.course.of_student("autograded", student, self.assignment) / PICTURES / name
        return path if path.is_file() else None

    @_without_collecting()
    def save(self, edits: list[Edit], reason: str = "") -> Reply:
        """A screen of answers, or with a `reason` one student's."""
        with editing.writing(self.course, self.master) as editor:
            outcomes = save_edits(editor, self.master, edits, reason)
            return _reply(outcomes=outcomes, act=history.latest(editor.transaction))

    def mark(
        self,
        notebook: str,
        cell: str,
        members: object,
        mark: str | None = None,
        comment: str | None = None,
        answer: str = "",
        ticks: list[bool] | None = None,
        points: float | None = None,
        reason: str = "",
    ) -> Reply:
        """One edit, whose refusal is an error."""
        edit = Edit(
            notebook, cell, msgspec.convert(members, list[Member]), mark, comment, answer, ticks, points
        )
        reply = self.save([edit], reason)
        (outcome,) = msgspec.convert(reply["outcomes"], list[EditOutcome])
        if outcome.error:
            raise SaveRefused(outcome.error, outcome.members if outcome.is_overtaken else None)
        return _reply(members=outcome.members, act=reply["act"])

    def _case(self, standing: Standing, notebook: str, evidence: str) -> Case:
        for case in cases.cases(self.master, standing):
            if (case.notebook, case.evidence) == (notebook, evidence):
                return case
        raise CourseError(
            staff.gettext("Not saved: this copy has changed, or is being graded again. Reload the page.")
        )

    def regrade(self, students: set[str]) -> None:
        grade(self.course, self.assignment, self.unconfined, wanted=students.__contains__)

    def settle(
        self,
        student: str,
        notebook: str,
        evidence: str,
        option: int | None = None,
        mark: str = "",
        comment: str | None = None,
        seen: object = None,
        points: float | None = None,
        reason: str = "",
    ) -> Reply:
        """Take one of the grader's options, give the whole notebook a mark, or with neither open it again."""
        standing, before = self._standing(student), msgspec.convert(seen or {}, CaseOutcome)
        case = self._case(standing, notebook, evidence)
        text = before.comment if comment is None else clean_text(comment)
        if mark.strip() and points is not None and abs(points - case.points) > SAME_MARK:
            message = N_("Not saved: this notebook is now worth {points}. Reload the page.")
            raise CourseError(staff.gettext(message, points=figure(case.points)))
        score = typed_score(mark, case.points)
        wanted = CaseOutcome(option, score and round(score, 4), text)
        with _DECIDING:
            try:
                with editing.writing(self.course, self.master) as editor:
                    is_decided = cases.settle(
                        editor, standing, self._notebook(notebook), case, before, wanted, clean_text(reason)
                    )
            except Overtaken as error:
                theirs = self._case(self._standing(student), notebook, evidence).outcome
                raise SaveRefused(str(error), [theirs]) from error
            if is_decided:
                self.regrade({student})
        found = cases.cases(self.master, self._standing(student))
        return _reply(case=next((each for each in found if each.notebook == notebook), None))

    def history(self, student: str | None = None, last: int | None = RECENT_ACTS) -> Reply:
        with self.gradebook.transaction() as transaction:
            acts = history.acts(transaction, self.assignment, student, last=last + 1 if last else None)
        shown = acts[-last:] if last else acts
        return _reply(acts=in_words(self.course, shown), has_more=len(shown) < len(acts))

    def take_back(self, act: int, student: str | None = None, reason: str = "") -> list[Change]:
        with editing.writing(self.course, self.master) as editor:
            changes = editor.undo(act, student, clean_text(reason))
        if not changes:
            raise CourseError(staff.gettext("Change {number} is already undone.", number=act))
        if undecided := {change.slot.student for change in changes if change.slot.kind == "decision"}:
            self.regrade(undecided)
        return changes

    def undo(self, act: int, student: str | None = None) -> Reply:
        with _DECIDING:
            return {"changes": len(self.take_back(act, student))}

    def _has_solutions(self, student: str) -> bool:
        pages = self.course.of_student("feedback", student, self.assignment).glob("*.html")
        return any(WITH_SOLUTIONS in page.read_text("utf-8") for page in pages)

    def student(self, student: str) -> Reply:
        standing = self._standing(student)
        notebooks = [] if standing.outdated else [each for each in self.master.notebooks if each.graded_cells]
        return self.history(student, last=None) | _reply(
            person=standing.person,
            state=staff.gettext(standing.state),
            score=standing.score,
            out_of=standing.out_of,
            out_of_20=standing.out_of_20,
            notes=list(filter(None, [lateness_of(self.course, standing), *standing.notes])),
            cases=list(cases.cases(self.master, standing)),
            notebooks=[own_notebook(standing, notebook) for notebook in notebooks],
            has_solutions=self._has_solutions(student),
        )

    def feedback(self, student: str, solutions: bool = False) -> Reply:
        """By the command itself, so that the teacher's hooks do not run inside the server."""
        if not self._standing(student).current_copies:
            raise CourseError(staff.gettext("This student has no graded work, and so no feedback page."))
        may_hand_in = {person.id for person, _ in open_deadlines(self.course, self.assignment)}
        if student in may_hand_in:
            raise CourseError(staff.gettext("No feedback was written, since this student may still hand in."))
        if may_hand_in and solutions:
            raise CourseError(
                staff.gettext("No solutions were written, since some students may still hand in.")
            )
        if solutions and not (self._has_solutions(student) or has_due_date(self.course, self.assignment)):
            raise CourseError(
                staff.gettext("No solutions were written, since the assignment has no due date.")
            )
        # With no due date, a page that has the solutions keeps them only by --force.
        command = ["feedback", f"--student={student}", *(["--solutions", "--force"] if solutions else [])]
        done = subprocess.run(
            [sys.executable, "-P", "-m", "regression_course.cli", *command, "--", self.assignment],
            cwd=self.course.root,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode:
            raise CourseError(done.stderr.strip().removeprefix("Error: "))
        folder = f"{self.course.folder('feedback').name}/{student}/{self.assignment}"
        said = [staff.gettext("Wrote {folder}. Upload the feedback to Moodle again.", folder=folder)]
        if may_hand_in:
            said.append(
                staff.gettext("Some students may still hand in, so the rubric's lines are only numbered.")
            )
        return {"message": "\n".join(said)}
