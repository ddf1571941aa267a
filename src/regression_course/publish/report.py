"""One page for the teacher: how the class did, and what to teach again."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from regression_language import N_, staff, students

from ..disk import files
from ..model.cells import Cell
from ..model.course import Course
from ..model.errors import CourseError
from ..model.findings import SAME_MARK
from ..model.master import Master
from ..model.notebook import Notebook
from ..model.staff_words import detailed, figure, listed
from ..store.final.standing import ABSENT, UNLISTED, Standing, standings
from ..store.final.summary import states_in_words
from ..views.markup import TEMPLATES

FEWEST_FOR_DISCRIMINATION = 5


@dataclass
class Item:
    notebook: Notebook
    label: str
    name: str = ""  # of its answer, unless it is a whole cell
    shares: dict[str, float] = field(default_factory=dict)  # of its points, by student
    worth: float = 0
    blanks: int = 0
    to_mark: int = 0
    slips: Counter[str] = field(default_factory=Counter)
    # By slip and right answer, since students may have numbers of their own.
    given: dict[tuple[str, str], Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    unexplained: Counter[str] = field(default_factory=Counter)
    discrimination: float | None = None

    @property
    def success(self) -> float:
        """Blanks are marked at once, so alone they would make a half-marked question look failed."""
        total, answered = sum(self.shares.values()), len(self.shares) - self.blanks
        return (total + self.to_mark * total / (answered or 1)) / (len(self.shares) + self.to_mark)

    @property
    def is_known(self) -> bool:
        return len(self.shares) > (self.blanks if self.to_mark else 0)


def _why_left_out(standing: Standing, notebook: Notebook) -> str:
    """Why the shares do not count this student's copy. Empty if they do."""
    copy = standing.current_copies.get(notebook.name)
    if standing.is_exam and not (copy and copy.is_touched):
        return N_("Absent") if standing.state == ABSENT else N_("No marks yet")
    if standing.state == ABSENT:
        return N_("Nothing was handed in")
    if copy is None:
        return N_("Not graded since the work or the assignment changed")
    if copy.is_marked_whole:
        return N_("Marked as a whole, which tells nothing of each question")
    if copy.needs_attention:
        return N_("Needs attention, and has no marks yet")
    if not (copy.record.handed_in or copy.is_touched):
        return N_("Missing from what was handed in, and counted as zero in the student's mark")
    return ""


def _left_out(master: Master, everyone: list[Standing]) -> dict[str, list[str]]:
    """By reason: each student's name, and their notebooks unless it is all of them."""
    notebooks, found = [each for each in master.notebooks if each.graded_cells], defaultdict(list)
    for standing in everyone:
        by_reason = defaultdict(list)
        for notebook in notebooks:
            if reason := _why_left_out(standing, notebook):
                by_reason[staff.gettext(reason)].append(notebook.short_name)
        for reason, names in by_reason.items():
            found[reason].append(
                f"{standing.name} ({', '.join(names)})" if len(names) < len(notebooks) else standing.name
            )
    return found


def _label(master: Master, cell: Cell) -> str:
    title = cell.part.title or cell.id
    if master.is_exam:
        return title
    return staff.gettext("{title} (written)", title=title) if cell.by_hand else f"{title} ({cell.id})"


def items_of(master: Master, everyone: list[Standing]) -> list[Item]:
    items, cancelled = [], everyone[0].cancelled if everyone else {}
    for notebook in master.notebooks:
        records = {
            standing.person.id: standing.current_copies[notebook.name]
            for standing in everyone
            if not _why_left_out(standing, notebook)
        }
        for cell in notebook.graded_cells:
            if not cell.points or (notebook.name, cell.id) in cancelled:
                continue
            by_name = {name: Item(notebook, notebook.labels[name], name) for name in cell.names}
            whole = Item(notebook, _label(master, cell), worth=cell.points)
            for student, copy in records.items():
                answers = copy.answers_in(cell.id)
                # Of work on paper, only the cell's mark is known, and its answers share it.
                if not answers and (points := copy.marks[cell.id].points) is not None:
                    whole.shares[student] = points / cell.points
                    whole.blanks += not points and copy.record.texts.get(cell.id) == ""
                whole.to_mark += not answers and copy.marks[cell.id].points is None
                for answer in (answer for answer in answers if answer.out_of):
                    item = by_name[answer.name]
                    if (earned := copy.earned(answer)) is None:
                        item.to_mark += 1
                        continue
                    item.shares[student], item.worth = earned / answer.out_of, answer.out_of
                    if answer.out_of - earned < SAME_MARK:  # A person may have overruled the grader.
                        item.shares[student] = 1
                        continue
                    item.blanks += not earned and answer.status == "missing"
                    if answer.status == "slip":
                        item.slips[answer.message] += 1
                        item.given[answer.message, answer.right][answer.given] += 1
                    elif answer.status == "wrong" and answer.right:
                        item.unexplained[answer.given] += 1
            answered = [item for item in by_name.values() if item.worth]
            for item in answered:
                item.shares |= whole.shares
            items += [item for item in answered or [whole] if item.is_known]
    return items


def commonest_slips(items: list[Item]) -> list[tuple[int, Item, str]]:
    slips = [(count, item, message) for item in items for message, count in item.slips.items()]
    return sorted(slips, key=lambda entry: -entry[0])


def _discriminate(items: list[Item]) -> None:
    """The correlation of each item with the student's success on all the others."""
    earned: dict[str, float] = {}
    possible: dict[str, float] = {}
    for item in items:
        for student, share in item.shares.items():
            earned[student] = earned.get(student, 0) + share * item.worth
            possible[student] = possible.get(student, 0) + item.worth
    for item in items:
        pairs = [
            (share, (earned[student] - share * item.worth) / (possible[student] - item.worth))
            for student, share in item.shares.items()
            if possible[student] > item.worth
        ]
        own, rest = [share for share, _ in pairs], [round(others, 9) for _, others in pairs]
        if len(pairs) >= FEWEST_FOR_DISCRIMINATION and len(set(own)) > 1 and len(set(rest)) > 1:
            item.discrimination = statistics.correlation(own, rest)


def write_report(course: Course, assignment: str) -> Path:
    master = Master.load(course, assignment)
    everyone = [each for each in standings(course, master) if each.state != UNLISTED]
    cancelled = everyone[0].cancelled if everyone else {}
    items = items_of(master, everyone)
    if not items and master.is_exam:
        raise CourseError(f"{assignment} has no marks yet. Run `regcourse import {assignment}`.")
    if not items:
        raise CourseError(f"No copy of {assignment} is graded yet. Run `regcourse grade {assignment}`.")
    _discriminate(items)
    marks = [mark for standing in everyone if (mark := standing.out_of_20) is not None]
    bins = Counter(min(int(mark // 2), 9) for mark in marks)
    values = [(count, item, value) for item in items for value, count in item.unexplained.items()]
    page = TEMPLATES.get_template("report.html").render(
        _=staff.gettext,
        ngettext=staff.ngettext,
        language=staff.language,
        students_language=students.language,
        figure=figure,
        detailed=detailed,
        listed=listed,
        master=master,
        states=states_in_words(everyone),
        without_a_mark=len(everyone) - len(marks),
        cancelled=[
            f"{name}/{cell} ({staff.gettext(outcome)})" for (name, cell), outcome in sorted(cancelled.items())
        ],
        left_out=_left_out(master, everyone),
        marks=marks,
        median=statistics.median(marks) if marks else None,
        bins=[bins[position] for position in range(10)],
        items=items,
        weakest=sorted((item for item in items if item.success < 1), key=lambda item: item.success)[:5],
        slips=commonest_slips(items),
        unexplained=sorted(values, key=lambda entry: -entry[0])[:15],
    )
    path = course.root / "reports" / f"{assignment}.html"
    files.write(path, page)
    return path
