"""Gives each student one identity across assignments, and never guesses between two."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Set

from regression_tutor.personal import normalised
from regression_tutor.text import simplified

from ..disk import windows
from ..model.errors import CourseError
from ..store.students.people import Person
from .roster import Roster, RosterLine

NEW = "new"  # The answer that a line is none of the known students.
LONGEST_ID = 80  # It names a folder, and nbgrader's column holds 128.
SHORTEST_NUMBER = 4  # A shorter one, such as the 1 of "ex4 (1)", is nobody's unless it names a whole folder.


class NoMatch(Exception):
    pass


def words(text: str) -> list[str]:
    parts = re.split(r"[\W_]+", re.sub("['’]", "", unicodedata.normalize("NFC", text)))
    return [word for word in map(simplified, parts) if word]


def name_key(name: str) -> tuple[str, ...]:
    """The same whatever the order of the names, their letter case and their accents."""
    return tuple(sorted(words(name)))


def _differ(one: str, other: str) -> bool:
    return bool(one and other) and normalised(one) != normalised(other)


def _contradict(first: Person, second: Person) -> bool:
    return _differ(first.number, second.number) or _differ(first.email, second.email)


def may_be_one_name(first: str, second: str) -> bool:
    """False only if both are names, and have no word in common."""
    one, other = ({word for word in words(name) if len(word) > 1} for name in (first, second))
    return not one or not other or bool(one & other)


def _letters(name: str) -> str:
    """The same for N'Diaye, N Diaye and Ndiaye, in any order of the names."""
    return "".join(sorted(simplified(name)))


def _collected_as_another(row: RosterLine, filed: Person) -> NoMatch:
    return NoMatch(f"participant {row.participant} was collected as {filed.id}, another student")


class Directory:
    def __init__(self, people: dict[str, Person], participants: dict[int, str]) -> None:
        self.people = people
        self.participants = {number: student for number, student in participants.items() if student in people}
        self.changed: set[str] = set()
        # Who was collected without an identifier, and who they turn out to be.
        self.merged: dict[str, str] = {}
        self._by_identifier: dict[str, Person] = {}
        self._by_name: dict[tuple[str, ...], dict[str, Person]] = {}
        self._by_sign: dict[str, dict[str, Person]] = {}  # by each word of the name, and by its letters
        for person in people.values():
            self._index(person)

    def _index(self, person: Person) -> None:
        self._by_identifier |= dict.fromkeys(map(normalised, person.identifiers), person)
        if key := name_key(person.name):
            self._by_name.setdefault(key, {})[person.id] = person
            for sign in (*key, _letters(person.name)):
                self._by_sign.setdefault(sign, {})[person.id] = person

    def namesakes(self, name: str) -> list[Person]:
        return [each for each in self._by_name.get(name_key(name), {}).values() if each.id not in self.merged]

    def _near_namesakes(self, name: str) -> list[Person]:
        """With a first name more or less, or cut into words otherwise."""
        own, letters, near = set(words(name)), _letters(name), {}
        for sign in (*own, letters):
            for person in self._by_sign.get(sign, {}).values():
                fewer, more = sorted([own, set(words(person.name))], key=len)
                if sign == letters or (len(fewer) > 1 and fewer <= more):
                    near[person.id] = person
        return [person for person in near.values() if person.id not in self.merged]

    def add(self, details: Person, fallback_id: str = "student") -> Person:
        """The id becomes a folder name, so it keeps to plain characters."""
        wanted = details.number or details.email or "-".join(words(details.name))
        stem = re.sub(r"[^A-Za-z0-9@._-]+", "-", wanted).strip("-.@")[:LONGEST_ID] or fallback_id
        stem = windows.allowed_name(stem)  # On every system, since a course folder may move.
        student, rank = stem, 1
        while normalised(student) in self._by_identifier:
            student = f"{stem}-{(rank := rank + 1)}"
        self.people[student] = Person(student)
        self.changed.add(student)
        return self._update(self.people[student], details)

    def _update(self, person: Person, details: Person) -> Person:
        before = person.details
        person.name = details.name or person.name
        # An address that is also the id stays known, so the other one keeps its place.
        if details.email and not (person.email and normalised(details.email) == normalised(person.id)):
            person.email = details.email
        person.number = max(person.number, details.number, key=len)  # The one that kept its leading zeros.
        if before != person.details:
            self.changed.add(person.id)
        self._index(person)
        return person

    def _filed_under(self, row: RosterLine) -> Person | None:
        if row.participant not in self.participants:
            return None
        return self.people[self.participants[row.participant]]

    def _owners(self, details: Person) -> dict[str, Person]:
        """Those who have this number or this e-mail, by id."""
        keys = [normalised(key) for key in (details.number, details.email) if key]
        return {person.id: person for key in keys if (person := self._by_identifier.get(key))}

    def seated(self, row: RosterLine) -> Person | None:
        """The student under whom this participant's work is filed."""
        if (filed := self._filed_under(row)) is None:
            return None
        owners = self._owners(row.person)
        is_anothers = bool(owners) and filed.has_number_or_email
        if filed.id not in owners and (is_anothers or not may_be_one_name(filed.name, row.person.name)):
            raise _collected_as_another(row, filed)
        return filed

    def _by_keys(self, details: Person) -> Person | None:
        found = self._owners(details)
        if len(found) > 1:
            raise NoMatch(f"its number and e-mail belong to two students, {' and '.join(found)}")
        for person in found.values():
            if _differ(person.number, details.number):
                raise NoMatch(f"its e-mail is that of {person.id}, who has another student number")
        return next(iter(found.values()), None)

    def _by_its_name(self, details: Person, name_is_unique: bool, others: Set[str]) -> Person | None:
        namesakes = [
            person
            for person in self.namesakes(details.name)
            if person.id not in others and not _differ(person.number, details.number)
        ]
        fitting = [person for person in namesakes if not _contradict(person, details)]
        if len(fitting) == 1 and name_is_unique:
            return fitting[0]
        if fitting:
            known = ", ".join(person.id for person in fitting)
            raise NoMatch(f"several students are called {details.name}, and nothing says if this is {known}")
        if namesakes:
            known = " or ".join(person.id for person in namesakes)
            raise NoMatch(f"{details.name} may be {known} with another e-mail, or a namesake")
        for person in self._near_namesakes(details.name):
            if person.id not in others and not _contradict(person, details):
                raise NoMatch(f"{details.name} may be {person.name} ({person.id}), or another student")
        return None

    def find(self, row: RosterLine, name_is_unique: bool, others: Set[str]) -> Person | None:
        """The known student that a row describes. `others` are certainly not that student."""
        return (
            self.seated(row)
            or self._by_keys(row.person)
            or self._by_its_name(row.person, name_is_unique, others)
        )

    def _certain(self, row: RosterLine) -> Person | None:
        filed = self.seated(row)
        if filed and filed.has_number_or_email:
            return filed
        return self._by_keys(row.person) or (filed if filed and filed.name else None)

    def _answered(self, answer: str) -> Person | None:
        if answer != NEW and normalised(answer) not in self._by_identifier:
            raise NoMatch(f"--identify names {answer}, who is no known student")
        return None if answer == NEW else self._by_identifier[normalised(answer)]

    def _take(self, row: RosterLine, person: Person | None) -> Person:
        filed = self._filed_under(row)
        if person and filed and filed is not person:
            if filed.has_number_or_email:
                raise _collected_as_another(row, filed)
            self.merged[filed.id] = person.id
        person = person or filed
        fallback_id = "student" if row.participant is None else f"participant-{row.participant}"
        person = self._update(person, row.person) if person else self.add(row.person, fallback_id)
        if row.participant is not None:
            self.participants[row.participant] = person.id
        return person

    def enrol(
        self, roster: Roster, answers: Mapping[int, str], others: Set[str] = frozenset()
    ) -> dict[int, Person]:
        """By line. `answers` settle doubtful lines; `others` are in the activity, under other numbers."""
        doubts: dict[int, NoMatch] = {}
        known: dict[int, Person | None] = {}
        for row in roster.rows:
            try:
                if row.line in answers:
                    known[row.line] = self._answered(answers[row.line])
                elif person := self._certain(row):
                    known[row.line] = person
            except NoMatch as cause:
                doubts[row.line] = cause
        taken = {*others, *(person.id for person in known.values() if person)}
        names = Counter(name_key(row.person.name) for row in roster.rows if row.line not in known)
        first: dict[str, RosterLine] = {}
        enrolled: dict[int, Person] = {}
        for row in (row for row in roster.rows if row.line not in doubts):
            details, is_unique = row.person, names[name_key(row.person.name)] == 1
            try:
                if row.line in known:
                    person = known[row.line]
                elif not (is_unique or details.has_number_or_email or row.participant):
                    raise NoMatch(f"several students are called {details.name}: give each a number or e-mail")
                else:
                    person = self._by_keys(details) or self._by_its_name(details, is_unique, taken)
                twin = first.get(person.id) if person else None
                if twin and (twin.person, twin.participant) != (details, row.participant):
                    raise NoMatch(f"it is the same student as line {twin.line}, by its number or e-mail")
                person = enrolled[row.line] = self._take(row, person)
                first[person.id] = row
                taken.add(person.id)
            except NoMatch as cause:
                doubts[row.line] = cause
        if doubts:
            lines = (f"{roster.path}, line {line}: {doubts[line]}." for line in sorted(doubts))
            raise CourseError(
                "\n".join(lines) + "\nNothing was changed. Mend the list, or say who each line is with "
                f"--identify {min(doubts)}=STUDENT, or --identify {min(doubts)}={NEW} for a new student."
            )
        return enrolled

    def in_folder(
        self, name: str, participant: int, name_is_unique: bool, others: Set[str], may_add: bool
    ) -> Person:
        """The sender of a Moodle folder that no worksheet lists. `name` is empty under blind marking."""
        row = RosterLine(0, [], Person("", name), participant)
        filed = self.seated(row)
        if filed and (filed.name or filed.has_number_or_email or not name):
            return filed
        person = self._by_its_name(row.person, name_is_unique, others)
        # Someone known only from another folder's name may as well be a namesake.
        is_elsewhere = person and not person.has_number_or_email and person.id in self.participants.values()
        if name and (is_elsewhere or not name_is_unique):
            raise NoMatch(f"several students may be called {name}")
        if not person and not may_add:
            raise NoMatch(f"{name or f'participant {participant}'} is not in the class list")
        return self._take(RosterLine(0, [], Person("", "" if person else name), participant), person)

    def named_in(self, path: str) -> list[str]:
        """The students whose e-mail, number or full name is in the path."""
        path = re.sub(r"(\.(ipynb|zip|rar|7z|tar|t?gz|pdf|html|py|txt))+$", "", path, flags=re.IGNORECASE)
        present = words(path)
        tokens = {
            *re.split(r"[/\s,;()\[\]<>]+", path),
            *re.split(r"[/\s,;()\[\]<>_]+", path),
            *path.split("/"),
        }
        tokens |= {token.split("_ex")[0] for token in tokens} | set(present)
        tokens = {token for token in tokens if len(token) >= SHORTEST_NUMBER or token in path.split("/")[:-1]}
        by_key = {
            person.id: person for token in tokens if (person := self._by_identifier.get(normalised(token)))
        }
        keys = [key for key in self._by_name if len(key) > 1 and Counter(key) <= Counter(present)]
        longest = [key for key in keys if not any(Counter(key) < Counter(other) for other in keys)]
        by_name = {student: person for key in longest for student, person in self._by_name[key].items()}
        agreed = {student: person for student, person in by_key.items() if student in by_name}
        candidates = agreed if len(by_key) == len(longest) == 1 and agreed else by_key | by_name
        return sorted({self.merged.get(student, student) for student in candidates})
