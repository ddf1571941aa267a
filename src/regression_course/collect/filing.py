"""Keeps submitted/ in step with the ledger, and loses nothing that was put there by hand."""

import contextlib
import datetime
import shutil
from pathlib import Path

from ..disk import files
from ..disk.archives import TooLarge, Unpacker
from ..model.course import Course
from ..model.errors import CourseError
from ..model.received import DOUBTS_FILE, LONG_AGO, Collection, Ledger, Listing, Version
from ..store.final.lateness import handed_in_at
from ..store.gradebook import Gradebook
from ..store.students import ledgers
from ..views.progress import track
from .counting import History, histories
from .storage import Storage, content_of

SHORT_DIGEST = 8  # Enough to tell one student's versions apart.


def label(version: Version) -> str:
    return files.digest(version.files)[:SHORT_DIGEST]


class Filing:
    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment, self.storage = course, assignment, Storage(course, assignment)

    def _folder(self, step: str, student: str) -> Path:
        return self.course.of_student(step, student, self.assignment)

    def _listing(self, folder: Path) -> Listing:
        try:
            entries = Unpacker(self.course.limits.collection_mb).folder(folder)
        except TooLarge as cause:
            raise CourseError(f"{folder} cannot be kept: {cause}.") from cause
        return {entry.name: self.storage.keep(content_of(entry)) for entry in entries}

    def _found(self, student: str, listing: Listing, history: History) -> Version:
        """It follows all that is known, so that only newer work replaces it."""
        dates = [history.rank(version) for version, _ in history.versions if version.files]
        with contextlib.suppress(ValueError, OverflowError):
            if written := handed_in_at(self.course, self._folder("submitted", student)):
                dates.append(written.replace(tzinfo=datetime.UTC))
        return Version(student, listing, history.last_seen, max(dates, default=None), kind="found")

    def take_in(self, ledger: Ledger, now: datetime.datetime) -> None:
        """Adds to the ledger what it did not put in the course folder. A file that is gone comes back."""
        known, versions = histories(ledger), []
        if not any(collection.versions for collection in ledger.collections):
            for student in sorted(path.name for path in self.course.folder("earlier").glob("*")):
                listings = map(self._listing, sorted(self._folder("earlier", student).glob("*/")))
                versions += [Version(student, listing, LONG_AGO, kind="replaced") for listing in listings]
        present = {}
        for student in self.course.students_with_work(self.assignment):
            listing = present[student] = self._listing(self._folder("submitted", student))
            ours = [ledger.filed.get(student, {}), ledger.filing.get(student, {})]
            if not any(listing.items() <= written.items() for written in ours):
                history = known.get(student, History())
                has_our_doubts = any(version.doubt for version, _ in history.versions)
                own = {
                    name: digest
                    for name, digest in listing.items()
                    if name != DOUBTS_FILE or not has_our_doubts
                }
                versions.append(self._found(student, own, history))
        if versions:
            ledger.collections.append(Collection("the course folder", now, versions, is_found=True))
        ledger.filed = present

    def plan(self, ledger: Ledger, wanted: dict[str, Listing]) -> None:
        """From here until `carry_out` ends, nothing is graded."""
        for listing in wanted.values():
            self.storage.refuse_if_lost(listing)
        students = {*wanted, *ledger.filed, *ledger.filing}
        ledger.filing = {
            student: wanted.get(student, {})
            for student in sorted(students)
            if student in ledger.filing or wanted.get(student, {}) != ledger.filed.get(student, {})
        }
        ledger.is_filed = False

    def _keep_earlier(self, ledger: Ledger) -> None:
        """Each version that does not count in full, where a person can read it."""
        for version in (version for collection in ledger.collections for version in collection.versions):
            present = (ledger.filing if version.student in ledger.filing else ledger.filed).get(
                version.student, {}
            )
            if version.kind != "replaced" and not set(version.files.values()) <= set(present.values()):
                folder = self._folder("earlier", version.student) / f"version-{label(version)}"
                if not folder.exists() and self.storage.holds(version.files):
                    self.storage.write(folder, version.files)

    def carry_out(self, gradebook: Gradebook) -> None:
        with gradebook.transaction(writing=True) as transaction:
            ledger = ledgers.load(transaction, self.assignment)
            self._keep_earlier(ledger)
            for student, listing in track(ledger.filing.items(), "Filing", len(ledger.filing)):
                folder = self._folder("submitted", student)
                self.storage.write(folder, listing)
                ledger.filed[student] = listing
                if not listing:
                    shutil.rmtree(folder)
                    with contextlib.suppress(OSError):  # It may hold other assignments.
                        folder.parent.rmdir()
            ledger.filing, ledger.is_filed = {}, True
            ledgers.save(transaction, self.assignment, ledger)
