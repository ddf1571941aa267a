"""`regcourse collect`: enters a download in the ledger, or takes one back, and brings submitted/ in step."""

import contextlib
import datetime
import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import UNSET
from msgspec.structs import replace

from ..disk import files
from ..disk.archives import Entry
from ..grade.recognise.inventory import Recogniser
from ..model.course import Course
from ..model.dates import parse_date
from ..model.errors import CourseError
from ..model.master import Master
from ..model.received import DOUBTS_FILE, Collection, Ledger, Version
from ..store.final import lateness
from ..store.gradebook import Gradebook, Transaction
from ..store.students import ledgers, merging, people
from ..store.students.people import Person
from ..views.progress import track
from . import download, enrolment, moodle
from . import roster as rosters
from .counting import History, VersionStack, histories
from .filing import Filing
from .identity import Directory
from .senders import Senders, SentFiles
from .storage import Names, content_of


@dataclass
class Collected:
    new: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unmatched: list[tuple[str, str]] = field(default_factory=list)  # (file, why)
    undated: list[tuple[str, str]] = field(default_factory=list)  # (student, the date as written)
    doubts: list[tuple[str, str]] = field(default_factory=list)  # (student, why they will need attention)
    notes: list[str] = field(default_factory=list)


def _on_overrides(due: Mapping[str, datetime.datetime | None], common: datetime.datetime | None) -> str:
    if common is None:
        return "! Moodle gives each student's due date, but the assignment has none here, so nobody is late."
    others = sum(own != common.replace(tzinfo=datetime.UTC) for own in due.values())
    return f"Due dates are Moodle's. Students whose date is not the assignment's: {others} of {len(due)}."


class _Collector:
    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment, self.collected = course, assignment, Collected()
        master = Master.load(course, assignment)
        master.refuse_if_exam()
        self.recogniser = Recogniser(master, course.folder("source"))
        self.filing, self.now = Filing(course, assignment), datetime.datetime.now(datetime.UTC)
        self.merged: dict[str, str] = {}

    @contextlib.contextmanager
    def changing(self) -> Iterator[tuple[Transaction, Ledger]]:
        """The ledger changes at once or not at all. Then submitted/ follows, which can be done again."""
        gradebook, storage = Gradebook(self.course), self.filing.storage
        with gradebook.transaction(writing=True) as transaction:
            ledger = ledgers.load(transaction, self.assignment)
            yield transaction, ledger
            everyone, limits = histories(ledger), self.course.limits
            stacks = {student: VersionStack(storage, self.recogniser, limits) for student in everyone}
            wanted = {student: stacks[student].of(history) for student, history in everyone.items()}
            self.filing.plan(ledger, wanted)
            ledgers.save(transaction, self.assignment, ledger)
            until = {student: date for student, history in everyone.items() if (date := history.extension)}
            due = {student: own for student, history in everyone.items() if (own := history.due) is not UNSET}
            ledgers.set_deadlines(transaction, self.assignment, due, until)
            if due:
                common = lateness.due_date(transaction, self.assignment)
                self.collected.notes.append(_on_overrides(due, common))
        for student in sorted((wanted.keys() | ledger.filed.keys()) - self.merged.keys()):
            before, after = ledger.filed.get(student, {}), wanted.get(student, {})
            if before != after:
                changed = self.collected.updated if after else self.collected.removed
                (changed if before else self.collected.new).append(student)
            elif after:
                self.collected.unchanged.append(student)
            if after and before != after:
                self.collected.doubts += [(student, why) for why in stacks[student].choices]
            if DOUBTS_FILE in after:
                (doubts,) = storage.entries({DOUBTS_FILE: after[DOUBTS_FILE]})
                self.collected.doubts += [
                    (student, line) for line in files.to_text(doubts.read()).splitlines()
                ]
        for old, new in self.merged.items():
            graded, theirs = (
                self.course.of_student("autograded", each, self.assignment) for each in (old, new)
            )
            if graded.is_dir() and not theirs.exists():
                theirs.parent.mkdir(exist_ok=True)
                graded.rename(theirs)
        self.filing.carry_out(gradebook)

    def _date(self, student: str, text: str, roster: rosters.Roster) -> datetime.datetime | None:
        try:
            return (
                parse_date(text, roster.is_french, moodle.zone_of(self.course)) if text.strip("-") else None
            )
        except (ValueError, OverflowError):
            self.collected.undated.append((student, text))
            return None

    def _with_row(self, version: Version, roster: rosters.Roster, row: rosters.RosterLine) -> Version:
        """With what Moodle's worksheet says of it."""
        status, student = roster.value(row.cells, "status"), version.student
        return replace(
            version,
            date=self._date(student, roster.value(row.cells, "submitted"), roster),
            doubt=moodle.doubt_in(status, bool(version.files)) if status else None,
            extension=self._date(student, moodle.extension_in(status), roster),
            due=roster.date(row, "due", moodle.zone_of(self.course)) if "due" in roster.columns else UNSET,
        )

    def versions(
        self,
        works: list[SentFiles],
        senders: Senders,
        known: dict[str, History],
        seen: datetime.datetime | None,
    ) -> Iterator[Version]:
        """Those that the ledger lacks. `seen` is the time of the download, if that is known."""
        roster = (
            senders.roster if senders.collection.has_worksheet and senders.collection.is_from_moodle else None
        )
        by_student: dict[str, list[SentFiles]] = {student: [] for student in (senders.rows if roster else ())}
        for work in works:
            for student in work.students:
                by_student.setdefault(student, []).append(work)
        for student, own in track(by_student.items(), "Collecting", len(by_student)):
            history = known.get(student, History())
            listing = self.filing.storage.keep_all(entry for work in own for entry in work.entries)
            is_by_mail = bool(own) and not any(work.is_from_moodle for work in own)
            when = (not is_by_mail and seen) or max(self.now, history.last_seen)
            version = Version(student, listing, when, group=own[0].group if own else "")
            if roster and student in senders.rows and not is_by_mail:
                version = self._with_row(version, roster, senders.rows[student])
            if version.group == moodle.DEFAULT_GROUP and len(own[0].students) > 1:
                version.doubt = version.doubt or moodle.SHARED_BY_DEFAULT
            is_known = any(
                version == (other if when == seen else replace(other, seen=when))
                for other, _ in history.versions
            )
            # A row with no deadline is news too, if it takes one back.
            had_one = any(other.sets_a_deadline for other, _ in history.versions)
            if not is_known and (version.files or version.doubt or version.sets_a_deadline or had_one):
                self._warn_if_out_of_step(version, history)
                yield version

    def _warn_if_out_of_step(self, version: Version, history: History) -> None:
        own = set(version.files.values())
        others = [other for other, _ in history.versions if other.files and other.kind == "received"]
        if not version.date or not own or any(own <= set(other.files.values()) for other in others):
            return
        if any(other.date == version.date for other in others):
            self.collected.notes.append(
                f"! {version.student}: the files have changed, but not their date. "
                f"Is the worksheet as new as the zip?"
            )

    def merge(self, transaction: Transaction, ledger: Ledger, old: str, new: str) -> None:
        elsewhere = [path.name for path in (self.course.folder("submitted") / old).glob("[!.]*")]
        if others := [name for name in elsewhere if name != self.assignment]:
            raise CourseError(
                f"{old} turns out to be {new}, but also has work in {', '.join(others)}. "
                "Nothing was collected: undo that collection, then collect both with their worksheets."
            )
        merging.merge(transaction, old, new)
        ledger.rename(old, new)
        self.merged[old] = new
        self.collected.notes.append(f"{old} is {new}, who now has their work and marks.")

    def keep_unmatched(self, unmatched: list[tuple[Entry, str]]) -> None:
        folder = self.course.root / "unmatched" / self.assignment
        paths = [path for path in folder.rglob("*") if path.is_file()] if unmatched else []
        kept = {hashlib.sha256(path.read_bytes()).digest() for path in paths}
        names = Names(path.relative_to(folder).as_posix() for path in paths)
        for entry, cause in unmatched:
            self.collected.unmatched.append((entry.name, cause))
            if hashlib.sha256(content := content_of(entry)).digest() not in kept:
                files.write(folder / names.free(entry.parts), content)


def _on_packed_zips(works: list[SentFiles], unmatched: list[tuple[Entry, str]]) -> Iterator[str]:
    for work in works:
        for entry in (entry for entry in work.entries if entry.left_packed):
            yield (
                f"! {', '.join(work.students)}: {entry.name} is filed as it came: {entry.left_packed}. "
                "If grading cannot open it, put their notebooks in its place in submitted/."
            )
    for entry in (entry for entry, _ in unmatched if entry.left_packed):
        yield f"! {entry.name} was not opened: {entry.left_packed}. If it holds a class, collect it alone."


def _brings_news(collection: Collection, ledger: Ledger) -> bool:
    """A repeat is not entered, so that `--undo` takes back something that was done."""
    lists = (collection.seats, collection.groups, collection.group_numbers)
    is_repeat = any(lists == (each.seats, each.groups, each.group_numbers) for each in ledger.in_force)
    return bool(collection.versions or collection.people_before or (any(lists) and not is_repeat))


def collect(
    course: Course,
    assignment: str,
    path: Path,
    roster_path: Path | None = None,
    answers: Mapping[int, str] = {},
    are_teams: bool | None = None,
) -> Collected:
    """`answers` say who a line of the roster is, and `are_teams` whether its groups share their work."""
    collector, zone = _Collector(course, assignment), moodle.zone_of(course)
    roster = enrolment.read_roster(roster_path, answers)
    entries = download.entries_of(course, path)
    download.refuse_if_foreign(course, collector.recogniser, path, entries)
    with collector.changing() as (transaction, ledger):
        directory = Directory(people.everyone(transaction), people.participants(transaction, assignment))
        before = {student: person.details for student, person in directory.people.items()}
        known = set(directory.participants)
        collection = Collection(path.resolve().name, collector.now)
        senders = Senders(directory, ledger, roster, collection)
        if roster:
            senders.enrol(roster, answers)
            collector.collected.notes += enrolment.passed_over(roster)
        works = senders.sort_out(entries, are_teams)
        numbers = set(collection.seats)
        is_anothers = people.other_assignment_of(transaction, assignment, numbers) or (
            known and not known & numbers
        )
        if not collection.is_from_moodle and is_anothers:  # That worksheet only served as a class list.
            collection.seats, collection.has_worksheet = {}, False
        collector.filing.take_in(ledger, collector.now)
        for student in sorted(directory.changed):
            people.save(transaction, directory.people[student])
            collection.people_before[student] = before.get(student)
        for old, new in directory.merged.items():
            collector.merge(transaction, ledger, old, new)
        seen = download.downloaded_at(entries, zone)
        collection.versions = list(collector.versions(works, senders, histories(ledger), seen))
        if _brings_news(collection, ledger):
            ledger.collections.append(collection)
        if teams := {work.group for work in works if len(work.students) > 1}:
            collector.collected.notes.append(f"Groups whose members all get the group's work: {len(teams)}.")
        by_mail = {
            " and ".join(work.students) for work in works if work.students[1:] and not work.is_from_moodle
        }
        collector.collected.notes += [f"{members} share their work." for members in sorted(by_mail)]
        collector.collected.notes += [*senders.notes, *_on_packed_zips(works, senders.unmatched)]
        collector.keep_unmatched(senders.unmatched)
    return collector.collected


def restore(course: Course, assignment: str) -> Collected:
    """Finishes a collection that was cut short, and brings back what was deleted from submitted/."""
    collector = _Collector(course, assignment)
    with collector.changing() as (_, ledger):
        collector.filing.take_in(ledger, collector.now)
        if not ledger.collections:
            raise CourseError(f"Nothing was collected for {assignment} yet. Name Moodle's zip, or a folder.")
    return collector.collected


def undo(course: Course, assignment: str) -> Collected:
    """Takes the last collection back. Its files stay in earlier/."""
    collector = _Collector(course, assignment)
    with collector.changing() as (transaction, ledger):
        last = next((each for each in reversed(ledger.in_force) if not each.is_found), None)
        if last is None:
            raise CourseError(f"There is no collection of {assignment} to undo.")
        collector.filing.take_in(ledger, collector.now)
        last.is_undone = True
        ledgers.save(transaction, assignment, ledger)
        with_work = histories(ledger)
        for student, details in last.people_before.items():
            folders = (course.folder("submitted") / student).glob("[!.]*")
            if details:
                people.save(transaction, Person(student, *details))
            elif student not in with_work and all(folder.name == assignment for folder in folders):
                people.remove_if_unused(transaction, student)
        collector.collected.notes.append(
            f"Took back {last.source}, collected on {last.at:%Y-%m-%d at %H:%M} UTC."
        )
        since = ledger.collections[ledger.collections.index(last) + 1 :]
        edited = {version.student for each in since if each.is_found for version in each.versions}
        for student in sorted(edited & {version.student for version in last.versions}):
            collector.collected.notes.append(
                f"! {student}: their folder was changed by hand since, and stays as it is."
            )
    return collector.collected
