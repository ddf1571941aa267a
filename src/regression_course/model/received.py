"""All that was received for an assignment. `submitted/` and Moodle's activities follow from it."""

import datetime
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from . import formats

# In a student's submitted/ folder: why their work needs attention, a line for each reason.
DOUBTS_FILE = "needs_attention.txt"
LONG_AGO = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)

Listing = dict[str, str]  # The digest of each file, by its path.


class Version(msgspec.Struct, omit_defaults=True):
    """One student's part of a download. A worksheet's row may have news of them, and no file."""

    student: str
    files: Listing
    seen: datetime.datetime  # when it was downloaded, or else collected
    date: datetime.datetime | None = None  # when it was handed in
    doubt: str | None = None  # None if no worksheet gave its status
    extension: datetime.datetime | None = None
    group: str = ""
    # Besides what is received: a whole folder as found in submitted/, and one found in earlier/.
    kind: Literal["received", "found", "replaced"] = "received"
    # A worksheet gives due dates only if its activity has overrides. None is a date that one has removed.
    due: datetime.datetime | None | msgspec.UnsetType = msgspec.UNSET

    @property
    def sets_a_deadline(self) -> bool:
        return bool(self.extension) or self.due is not msgspec.UNSET


class Collection(msgspec.Struct, omit_defaults=True):
    source: str
    at: datetime.datetime
    versions: list[Version] = []
    seats: dict[int, str] = {}  # students, by Moodle's participant number
    groups: dict[str, str] = {}  # the name of each student's group
    group_numbers: dict[str, int] = {}  # Moodle's, by the group's name
    are_teams: bool | None = None  # what the user said of a class list's groups
    has_worksheet: bool = False
    is_from_moodle: bool = False
    # To undo it: the name, number and e-mail that each student had, or None for one that it enrolled.
    people_before: dict[str, tuple[str, str, str] | None] = {}
    is_found: bool = False  # It was in the course folder, and no command brought it.
    is_undone: bool = False


@dataclass(eq=False)
class Activity:
    """One of Moodle's. Participant numbers are its own, so downloads that share one are of the same."""

    collections: list[Collection] = field(default_factory=list)

    @property
    def seats(self) -> dict[int, str]:
        return {number: student for each in self.collections for number, student in each.seats.items()}

    @property
    def groups(self) -> dict[str, str]:
        moodles = (each for each in self.collections if each.is_from_moodle or each.has_worksheet)
        return {student: group for each in moodles for student, group in each.groups.items()}

    @property
    def group_numbers(self) -> dict[str, int]:
        return {name: number for each in self.collections for name, number in each.group_numbers.items()}

    @property
    def students(self) -> set[str]:
        return {*self.seats.values(), *self.groups}

    @property
    def senders(self) -> set[str]:
        downloads = (each for each in self.collections if each.is_from_moodle)
        return {version.student for each in downloads for version in each.versions if version.files}

    def may_include(self, other: "Activity") -> bool:
        """Zips alone may each show a part of one activity: nothing tells them apart."""
        if any(each.has_worksheet for each in other.collections) or bool(self.groups) != bool(other.groups):
            return False
        return not other.seats or not set(self.seats.values()) & set(other.seats.values())


class Ledger(formats.Versioned):
    collections: list[Collection] = []
    # What submitted/ held when we last looked, and what it is being changed to: anything else there was
    # put in by hand.
    filed: dict[str, Listing] = {}
    filing: dict[str, Listing] = {}
    is_filed: bool = True

    @property
    def in_force(self) -> list[Collection]:
        return [collection for collection in self.collections if not collection.is_undone]

    @property
    def groups(self) -> dict[str, str]:
        """Each student's group, by the latest list that gave one."""
        return {student: group for each in self.in_force for student, group in each.groups.items()}

    def teammates(self) -> dict[str, list[str]]:
        """For each student, the others of their group whose folder holds the same work."""
        teams: dict[object, list[str]] = {}
        for student, group in self.groups.items():
            if self.filed.get(student):
                teams.setdefault((group, frozenset(self.filed[student].items())), []).append(student)
        return {
            student: [other for other in team if other != student]
            for team in teams.values()
            for student in team
        }

    def activities(self) -> list[Activity]:
        """The oldest first, since Moodle's numbers only grow."""
        linked: list[Activity] = []
        for collection in (each for each in self.in_force if each.seats or each.is_from_moodle):
            same = [activity for activity in linked if activity.seats.keys() & collection.seats.keys()]
            joined = Activity([*(each for activity in same for each in activity.collections), collection])
            linked = [*(activity for activity in linked if activity not in same), joined]
        activities: list[Activity] = []
        for activity in sorted(linked, key=lambda each: min(each.seats, default=float("inf"))):
            if whole := next((other for other in activities if other.may_include(activity)), None):
                whole.collections += activity.collections
            else:
                activities.append(activity)
        return activities

    def answered_in(self) -> list[tuple[Activity, set[str]]]:
        """Marks and feedback go where the work was handed in; for e-mailed work, to the first activity."""
        activities, result = self.activities(), []
        placed = {student for activity in activities for student in activity.senders}
        for activity in activities:
            result.append((activity, activity.senders | (activity.students - placed)))
            placed |= activity.students
        return result

    def rename(self, old: str, new: str) -> None:
        for collection in self.collections:
            for version in collection.versions:
                version.student = new if version.student == old else version.student
            seats = collection.seats.items()
            collection.seats = {number: new if student == old else student for number, student in seats}
            if old in collection.groups:
                collection.groups[new] = collection.groups.pop(old)
            collection.people_before.pop(old, None)
