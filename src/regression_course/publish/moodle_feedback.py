"""The students' pages as the zips that Moodle takes as feedback files, one for each activity."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from markupsafe import escape

from regression_language import students

from ..collect.moodle import feedback_file_name
from ..disk import files
from ..model.course import Course
from ..model.received import Activity
from ..store.gradebook import Gradebook
from ..store.students import ledgers, people
from ..store.students.people import Person

NO_NUMBER = "having no Moodle participant number"
NO_GROUP = "being in no group whose number is known"
NOT_ALIKE = "since their page is not the same as the rest of their group's"


@dataclass
class FeedbackZips:
    paths: list[Path] = field(default_factory=list)
    downloads: list[str] = field(default_factory=list)  # for each zip, one from the activity that it is for
    left_out: dict[str, list[str]] = field(default_factory=dict)  # students whom no zip can reach, by reason


def _for_the_group(page: bytes, member: Person, members: list[Person]) -> bytes:
    """The page is headed with one member's name."""
    own, everyone = (escape(", ".join(each.shown_name for each in who)) for who in ([member], members))
    return page.replace(f">{own}<".encode(), f">{everyone}<".encode(), 1)


def _addressed(
    activity: Activity, pages: dict[str, bytes], known: dict[str, Person], reasons: dict[str, str]
) -> dict[tuple[str, int], bytes]:
    """By name and number. Where groups hand in, a participant's number would reach the wrong group."""
    if not (groups := activity.groups):
        seats = activity.seats.items()
        return {
            (known[student].name, number): pages[student] for number, student in seats if student in pages
        }
    reasons |= dict.fromkeys(pages, NO_GROUP)
    addressed = {}
    for group, number in activity.group_numbers.items():
        members = [known[student] for student in sorted(pages) if groups.get(student) == group]
        alike = {_for_the_group(pages[member.id], member, members) for member in members}
        if len(alike) == 1:
            addressed[group, number] = alike.pop()
        reasons |= {member.id: NOT_ALIKE if alike else "" for member in members}
    return addressed


def write_zips(course: Course, assignment: str, pages: dict[str, bytes]) -> FeedbackZips:
    """`pages` are by student."""
    with Gradebook(course).transaction() as transaction:
        known, ledger = people.everyone(transaction), ledgers.load(transaction, assignment)
    zips, folder, answered = FeedbackZips(), course.folder("feedback"), ledger.answered_in()
    reasons = dict.fromkeys(pages, NO_NUMBER)
    for rank, (activity, members) in enumerate(answered, 1):
        own = {student: page for student, page in pages.items() if student in members}
        reasons |= dict.fromkeys(own, "")
        archive = {
            feedback_file_name(
                name, number, students.gettext("feedback-{assignment}.html", assignment=assignment)
            ): page
            for (name, number), page in _addressed(activity, own, known, reasons).items()
        }
        if archive:
            zips.paths.append(folder / f"{assignment}-moodle{f'-{rank}' if rank > 1 else ''}.zip")
            zips.downloads.append(activity.collections[-1].source)
            files.write_zip(zips.paths[-1], archive)
    for path in folder.glob("*.zip"):  # One of an earlier run would hand out marks that no longer hold.
        if path not in zips.paths and re.fullmatch(rf"{re.escape(assignment)}-moodle(-\d+)?", path.stem):
            path.unlink()
    for student, reason in reasons.items():
        if reason and answered:
            zips.left_out.setdefault(reason, []).append(student)
    return zips
