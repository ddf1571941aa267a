"""What the review page asks for, and what it saves."""

import subprocess
import sys
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ..grade.command import grade
from ..model.course import Course
from ..model.errors import CourseError
from ..model.findings import PICTURES, SAME_MARK
from ..model.master import Master
from ..model.notebook import Notebook
from ..store.final.copies import parse_mark
from ..store.final.standing import Standing, standings
from ..store.gradebook import Gradebook
from ..store.judgements import editing, history
from ..store.judgements.editing import Overtaken, merged
from ..store.judgements.history import Change
from ..store.judgements.slots import Given, Slot
from ..views.markup import WITH_SOLUTIONS
from . import cases
from .appeal import own_notebook
from .cases import Case, CaseOutcome
from .questions import Member, questions, rubric_of
from .wording import in_words, lateness_of

Reply = dict[str, object]

LONGEST_COMMENT = 10_000  # Several pages.
RECENT_ACTS = 100  # The page lists these. `regcourse history` has them all.


class SaveRefused(CourseError):
    """A save that would overwrite a colleague's. `now` is what they saved."""

    def __init__(self, message: str, now: object) -> None:
        super().__init__(message)
        self.now = msgspec.to_builtins(now)


def _reply(**fields: object) -> Reply:
    return {name: msgspec.to_builtins(value) for name, value in fields.items()}


def _text(typed: str) -> str:
    if len(typed) > LONGEST_COMMENT:
        raise CourseError(f"Not saved: a comment or a reason takes at most {LONGEST_COMMENT} characters.")
    return typed.replace("\0", "").encode(errors="replace").decode().strip()


def _score(typed: str, maximum: float) -> float | None:
    try:
        return parse_mark(typed, maximum)
    except ValueError as error:
        raise CourseError(f"Not saved: {error}.") from error


def _comments(group: list[Member], typed: str | None) -> list[str]:
    """The page shows one comment. Unless it was edited, a copy that has another of its own keeps it."""
    shown = next((member.comment for member in group if member.comment), "")
    if typed is None:
        return [member.comment or (shown if member.score is None else "") for member in group]
    text = _text(typed)
    return [text if text != shown.strip() else (member.comment or text) for member in group]


class Desk:
    def __init__(self, course: Course, assignment: str, unconfined: bool = False) -> None:
        self.course, self.assignment, self.unconfined = course, assignment, unconfined
        self.master, self.gradebook = Master.load(course, assignment), Gradebook(course)

    def _notebook(self, name: str) -> Notebook:
        for notebook in self.master.notebooks:
            if notebook.name == name:
                return notebook
        raise CourseError(f"There is no notebook {name!r}. Reload the page.")

    def _standing(self, student: str) -> Standing:
        for standing in standings(self.course, self.master, student):
            return standing
        raise CourseError(f"There is no student {student!r}.")

    def _latest(self) -> int:
        with self.gradebook.transaction() as transaction:
            return history.latest(transaction)

    def overview(self, opening: str | None = None) -> Reply:
        """For a page that is `opening`, only one question has its answers: that one, or the first to do."""
        latest, everyone = self._latest(), standings(self.course, self.master)
        listed = list(questions(self.master, everyone, self.course.folder("source") / self.assignment))
        first = [each for each in listed if each.question.key == opening]
        first += [each for each in listed if each.question.done < each.question.count]
        for each in listed if opening is None else first[:1]:
            each.question.groups = each.groups()
        found = [case for standing in everyone for case in cases.cases(self.master, standing)]
        return _reply(
            latest=latest,
            questions=[each.question for each in listed],
            attention=[case for case in found if not case.is_settled],
            settled=[case for case in found if case.is_settled],
            students=[standing.person for standing in everyone],
        )

    def news(self, after: int) -> Reply:
        """What has been saved since that act, by anyone."""
        with self.gradebook.transaction() as transaction:
            acts = history.acts(transaction, self.assignment, after=after)
        cells = {(each.name, cell.id): cell for each in self.master.notebooks for cell in each.cells}
        saved = [
            (act.number, "/".join(filter(None, [slot.notebook, slot.cell, slot.answer])), member)
            for act in acts
            for slot, given in ((change.slot, change.new) for change in act.changes)
            for rubric in [rubric_of(cells.get((slot.notebook, slot.cell)))]
            for member in [Member("", slot.student, "", slot.basis).holding(given, rubric)]
        ]
        return _reply(latest=acts[-1].number if acts else after, saved=saved)

    def picture(self, student: str, name: str) -> Path | None:
        """Only those of a student who has handed in, so that no address leads elsewhere."""
        if student not in self.course.students_with_work(self.assignment):
            return None
        path = self.course.of_student("autograded", student, self.assignment) / PICTURES / name
        return path if path.is_file() else None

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
        """`members` and `points` say what the page last saw. None leaves a mark or a comment as it is."""
        group = msgspec.convert(members, list[Member])
        rubric = rubric_of(next((each for each in self._notebook(notebook).cells if each.id == cell), None))
        slots = [
            Slot("ruling" if answer else "mark", member.student, notebook, cell, answer, member.fingerprint)
            for member in group
        ]
        with editing.writing(self.course, self.master) as editor:
            held, worth = editor.read(slots), editor.worth(slots[0])
            if points is not None and abs(points - worth) > SAME_MARK:
                raise CourseError(f"Not saved: this question is now worth {worth:g}. Reload the page.")
            score = _score(mark or "", worth)
            current = [member.holding(held[slot], rubric) for member, slot in zip(group, slots, strict=True)]
            values: dict[Slot, Given] = {}
            try:
                for slot, seen, now, text in zip(
                    slots, group, current, _comments(group, comment), strict=True
                ):
                    given = replace(held[slot], comment=merged(seen.comment, text, now.comment))
                    if mark is not None and merged(seen.score, score, now.score) != now.score:
                        given = replace(given, score=score, ticks=())
                    if ticks and len(ticks) == len(rubric) and given.score == score:
                        met = merged(seen.ticks, ticks, now.ticks or seen.ticks) or ticks
                        lines = (point.text for point in rubric)
                        given = replace(given, ticks=tuple(zip(lines, map(bool, met), strict=True)))
                    values[slot] = given
            except Overtaken as error:
                raise SaveRefused(str(error), current) from error
            editor.write(values, "review", _text(reason))
            saved = [member.holding(values[slot], rubric) for member, slot in zip(group, slots, strict=True)]
            return _reply(members=saved, act=history.latest(editor.transaction))

    def _case(self, standing: Standing, notebook: str, evidence: str) -> Case:
        for case in cases.cases(self.master, standing):
            if (case.notebook, case.evidence) == (notebook, evidence):
                return case
        raise CourseError("Not saved: this copy has changed, or is being graded again. Reload the page.")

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
        text = before.comment if comment is None else _text(comment)
        if mark.strip() and points is not None and abs(points - case.points) > SAME_MARK:
            raise CourseError(f"Not saved: this notebook is now worth {case.points:g}. Reload the page.")
        score = _score(mark, case.points)
        wanted = CaseOutcome(option, score and round(score, 4), text)
        try:
            with editing.writing(self.course, self.master) as editor:
                is_decided = cases.settle(
                    editor, standing, self._notebook(notebook), case, before, wanted, _text(reason)
                )
        except Overtaken as error:
            raise SaveRefused(str(error), self._case(self._standing(student), notebook, evidence)) from error
        if is_decided:
            self.regrade({student})
        found = cases.cases(self.master, self._standing(student))
        return _reply(case=next((each for each in found if each.notebook == notebook), None))

    def history(self, student: str | None = None, last: int | None = RECENT_ACTS) -> Reply:
        with self.gradebook.transaction() as transaction:
            acts = history.acts(transaction, self.assignment, student, last=last)
        return _reply(acts=in_words(self.course, acts))

    def take_back(self, act: int, student: str | None = None, reason: str = "") -> list[Change]:
        with editing.writing(self.course, self.master) as editor:
            changes = editor.undo(act, student, _text(reason))
        if not changes:
            raise CourseError(f"Change {act} is already undone.")
        if undecided := {change.slot.student for change in changes if change.slot.kind == "decision"}:
            self.regrade(undecided)
        return changes

    def undo(self, act: int, student: str | None = None) -> Reply:
        return {"changes": len(self.take_back(act, student))}

    def student(self, student: str) -> Reply:
        standing = self._standing(student)
        notebooks = [] if standing.outdated else [each for each in self.master.notebooks if each.graded_cells]
        pages = self.course.of_student("feedback", student, self.assignment).glob("*.html")
        return self.history(student, last=None) | _reply(
            person=standing.person,
            state=standing.state,
            score=standing.score,
            out_of=standing.out_of,
            out_of_20=standing.out_of_20,
            notes=list(filter(None, [lateness_of(self.course, standing), *standing.notes])),
            cases=list(cases.cases(self.master, standing)),
            notebooks=[own_notebook(standing, notebook) for notebook in notebooks],
            has_solutions=any(WITH_SOLUTIONS in page.read_text("utf-8") for page in pages),
        )

    def feedback(self, student: str, solutions: bool = False) -> Reply:
        """By the command itself, so that the teacher's hooks do not run inside the server."""
        command = ["feedback", f"--student={student}", *(["--solutions"] if solutions else [])]
        done = subprocess.run(
            [sys.executable, "-P", "-m", "regression_course.cli", *command, "--", self.assignment],
            cwd=self.course.root,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode:
            raise CourseError(done.stderr.strip().removeprefix("Error: "))
        return {"message": done.stdout.strip()}
