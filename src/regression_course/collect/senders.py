"""Whose work each file of a download is: one student's, or a whole group's."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace

from regression_tutor.text import simplified

from ..disk.archives import Entry
from ..model.errors import CourseError
from ..model.received import Collection, Ledger
from . import moodle
from .identity import Directory, NoMatch, may_be_one_name, name_key
from .moodle import Origin
from .roster import Roster, RosterLine
from .storage import content_of

LARGEST_TEAM = 5  # A class list's "Groupe" with more students than this is a class, not a team.
_TUTORIAL = re.compile(r"\b(td|cm)(?![a-z])")  # In the key of a group, such as "td1" or "groupe td a".
_NO_TEAM = re.compile(
    r"|x|0|na|nc|non?|none|neant|aucune?|seule?|solo|alone|individuel(le)?|monome|sans\w*|pasde\w*|abs(ente?)?|adefinir"
)
_GIVE_WORKSHEET = "give Moodle's worksheet as the roster"


@dataclass
class SentFiles:
    """The files of one sender, by the sender's own paths."""

    students: list[str]
    group: str = ""
    is_from_moodle: bool = False
    entries: list[Entry] = field(default_factory=list)


def _without_common_folder(entries: list[Entry]) -> list[Entry]:
    depth = len(os.path.commonprefix([entry.parts[:-1] for entry in entries]))
    return [replace(entry, parts=entry.parts[depth:]) for entry in entries]


def _notebooks(entries: list[Entry]) -> frozenset[bytes]:
    return frozenset(hashlib.sha256(content_of(each)).digest() for each in entries if ".ipynb" in each.name)


class Senders:
    """It enrols the roster, and notes participants and groups in `collection`."""

    def __init__(
        self, directory: Directory, ledger: Ledger, roster: Roster | None, collection: Collection
    ) -> None:
        self.directory, self.ledger, self.roster, self.collection = directory, ledger, roster, collection
        self.rows: dict[str, RosterLine] = {}  # by student
        self.unmatched: list[tuple[Entry, str]] = []
        self.notes: list[str] = []

    def _classmates(self, numbers: set[int]) -> set[str]:
        """Those who have another number in the same activity, and so are other students."""
        seats = [activity.seats for activity in self.ledger.activities() if activity.seats.keys() & numbers]
        return {student for each in seats for number, student in each.items() if number not in numbers}

    def enrol(self, roster: Roster, answers: Mapping[int, str]) -> None:
        enrolled = self.directory.enrol(roster, answers, self._classmates(roster.participants))
        column = "team" if "team" in roster.columns else "group"
        for row in roster.rows:
            student = enrolled[row.line].id
            self.rows[student] = row
            if row.participant is not None:
                self.collection.seats[row.participant] = student
            named = roster.value(row.cells, column)
            if not _NO_TEAM.fullmatch(simplified(named)) and (group := moodle.group_key(named)):
                self.collection.groups[student] = group
        self.collection.has_worksheet = roster.is_worksheet

    @property
    def _groups(self) -> dict[str, str]:
        """A worksheet has the last word. A class list without groups leaves them as they were."""
        collection = self.collection
        return collection.groups if collection.groups or collection.has_worksheet else self.ledger.groups

    def _members(self, group: str) -> list[str]:
        return sorted(student for student, own in self._groups.items() if own == group)

    def _group(self, folder: Origin, folders: Set[Origin]) -> SentFiles:
        group = moodle.group_key(folder.name)
        if sum(moodle.group_key(other.name) == group for other in folders) > 1:
            raise NoMatch(f"several groups are called {folder.name}: rename one in Moodle")
        if folder.number is not None:
            self.collection.group_numbers[group] = folder.number
        return SentFiles(self._members(group), group, is_from_moodle=True)

    def _listed(self, folders: Set[Origin]) -> dict[Origin, str]:
        """The folders that are those of the worksheet's participants. A group's number may be one's too."""
        if not self.roster or not self.collection.has_worksheet:
            return {}
        numbers, seats, listed = {folder.number for folder in folders}, self.collection.seats, {}
        rows = (row for row in self.roster.rows if row.participant not in numbers)
        lacks_none = not any(map(self.roster.has_submitted, rows))
        for folder in (folder for folder in folders if not folder.is_like_a_group):
            if folder.number is None or folder.number not in seats:
                continue
            name = self.rows[seats[folder.number]].person.name
            if self.collection.groups:  # Before 4.1, each member had a folder, named Group-Member.
                is_theirs = bool(name) and simplified(folder.name).endswith(simplified(name))
            else:
                is_theirs = lacks_none or may_be_one_name(name, folder.name)
            if is_theirs or folder.is_blind:
                listed[folder] = seats[folder.number]
        return listed

    def _unlisted(self, folder: Origin, has_groups: bool, name_is_unique: bool, others: set[str]) -> str:
        number, name = folder.number, "" if folder.is_blind else folder.name
        if number is None or has_groups or folder.is_like_a_group:
            raise NoMatch(f"the members of {folder.name} are not known: {_GIVE_WORKSHEET}, with its groups")
        if self.collection.has_worksheet and number not in self.directory.participants:
            raise NoMatch(f"participant {number} is not in the worksheet")
        try:
            person = self.directory.in_folder(name, number, name_is_unique, others, not self.roster)
        except NoMatch as cause:
            raise NoMatch(f"{cause}: {_GIVE_WORKSHEET}") from cause
        self.collection.seats[number] = person.id
        others.add(person.id)
        return person.id

    def _from_moodle(self, entries: list[tuple[Entry, Origin]]) -> list[SentFiles]:
        by_folder: dict[Origin, list[tuple[Entry, Origin]]] = {}
        for entry, origin in entries:
            by_folder.setdefault(replace(origin, parts=()), []).append((entry, origin))
        folders, names = by_folder.keys(), Counter(name_key(folder.name) for folder in by_folder)
        listed = self._listed(folders)
        of_groups = {folder for folder in folders if self._members(moodle.group_key(folder.name))}
        if self.roster and self.collection.has_worksheet and not listed and not of_groups:
            raise CourseError(
                f"{self.roster.path} is not the worksheet of {self.collection.source}: it lists none of its "
                "participants or groups. Nothing was collected: download both from the same activity."
            )
        has_groups = bool(of_groups) or any(folder.number is None for folder in folders)
        numbers = {folder.number for folder in folders if folder.number is not None}
        seated = (self.directory.participants.get(number, "") for number in numbers)
        others, works = {*self._classmates(numbers), *seated}, []
        for folder, own in by_folder.items():
            try:
                if folder in of_groups:
                    work = self._group(folder, folders)
                else:
                    is_unique = names[name_key(folder.name)] == 1
                    student = listed.get(folder) or self._unlisted(folder, has_groups, is_unique, others)
                    work = SentFiles([student], is_from_moodle=True)
            except NoMatch as cause:
                self.unmatched += [(entry, str(cause)) for entry, _ in own]
                continue
            work.entries = [replace(entry, parts=origin.parts) for entry, origin in own]
            works.append(work)
        is_prefixed = any(
            simplified(folder.name).startswith(simplified(f"{group} {self.rows[student].person.name}"))
            for folder, student in listed.items()
            if (group := self.collection.groups.get(student))
        )
        # Where each student has a folder of their own, the list's groups are not the activity's.
        self.collection.groups = self._groups if of_groups or is_prefixed else {}
        return works

    def _are_moodles_groups(self) -> bool:
        """Whether a download of this assignment shows that it is handed in by the list's groups."""
        seats = self.collection.seats.keys()
        same = (each for each in self.ledger.in_force if each.is_from_moodle and each.seats.keys() & seats)
        return self.collection.is_from_moodle or any(each.groups for each in same)

    def _are_teams(self, sent: dict[tuple[str, ...], list[Entry]]) -> bool:
        """A list's "Groupe" is as often a class, so nobody gets another's work on that word alone."""
        groups, roster = self.collection.groups, self.roster
        if not groups or not roster or "team" in roster.columns or self._are_moodles_groups():
            return True
        if answers := [each.are_teams for each in self.ledger.in_force if each.are_teams is not None]:
            return answers[-1]
        works: dict[str, set[frozenset[bytes]]] = {}
        for students, entries in sent.items():
            if students[0] in groups:
                works.setdefault(groups[students[0]], set()).add(_notebooks(entries))
        sizes = Counter(groups.values())
        mostly_apart = 2 * sum(len(own) > 1 for own in works.values()) > len(works)
        if max(sizes.values()) > LARGEST_TEAM or mostly_apart or any(map(_TUTORIAL.search, sizes)):
            self.notes.append(
                "The groups of the list look like classes, so no work is shared. "
                "If they are teams, collect again with --groups teams."
            )
        elif shared := [group for group in works if sizes[group] > 1]:
            raise CourseError(
                f"The groups of {roster.path} may be teams or classes, so nothing was collected. "
                f"Add --groups teams if {' and '.join(self._members(shared[0]))} hand in one work "
                "and get one mark, or --groups classes if each student hands in their own."
            )
        return False

    def _named_in(self, entry: Entry) -> tuple[str, ...]:
        groups = (moodle.group_key(part) for part in reversed(entry.parts[:-1]) if not part.isdigit())
        return tuple(
            self.directory.named_in(entry.name) or next(filter(None, map(self._members, groups)), [])
        )

    def _by_mail(self, entries: list[Entry], are_teams: bool | None) -> list[SentFiles]:
        sent: dict[tuple[str, ...], list[Entry]] = {}
        for entry in entries:
            if students := self._named_in(entry):
                sent.setdefault(students, []).append(entry)
            else:
                self.unmatched.append(
                    (entry, "its path holds no known student's number, e-mail or full name")
                )
        groups = self._groups
        self.collection.are_teams = are_teams
        if not (self._are_teams(sent) if are_teams is None else are_teams):
            groups = {}
            if not self.collection.is_from_moodle:
                self.collection.groups = {}
        works = []
        for students, own in sent.items():
            teams = {groups.get(student, moodle.DEFAULT_GROUP) for student in students}
            if len(teams) == 1 and (team := teams.pop()) != moodle.DEFAULT_GROUP:
                works.append(SentFiles(self._members(team), team, entries=_without_common_folder(own)))
            elif len(students) == 1:
                works.append(SentFiles(list(students), entries=_without_common_folder(own)))
            else:
                self.unmatched += [(entry, f"it could be from {' or '.join(students)}") for entry in own]
        return works

    def sort_out(self, entries: list[Entry], are_teams: bool | None) -> list[SentFiles]:
        """`are_teams` is what the user says of the groups, for work by e-mail."""
        origins = [(entry, moodle.origin(entry.parts)) for entry in entries]
        moodles = [(entry, origin) for entry, origin in origins if origin]
        self.collection.is_from_moodle = bool(moodles)
        works = self._from_moodle(moodles) if moodles else []
        return works + self._by_mail([entry for entry, origin in origins if not origin], are_teams)
