"""Which of a student's versions count. It depends on their dates, and not on the order of collecting."""

import datetime
from dataclasses import dataclass, field

from msgspec import UNSET, UnsetType

from ..disk.archives import is_checkpoint
from ..grade.recognise.inventory import FoundCopy, Inventory, Recogniser
from ..model.received import DOUBTS_FILE, LONG_AGO, Activity, Ledger, Listing, Version
from ..model.settings import Limits
from ..running.syntax import assigned
from ..store.final.lateness import TIMESTAMP_FILE
from . import moodle
from .storage import Names, Storage

# Why a file stays beside the copy that follows it.
_HAS_MORE = "a later copy lacks answers that {file} holds, so both are kept"
_MAY_BE_NEWER = "an undated copy changes answers of {file}, and may be the older, so both are kept"


def _due_in(row: Version) -> datetime.datetime | None | UnsetType:
    """Moodle's extension beats its override, even one that gave longer."""
    if row.extension and row.due is not UNSET:
        return min(row.due or row.extension, row.extension)
    return row.due


@dataclass
class History:
    """One student's versions as they were collected, each with the activity that it came from, if any."""

    versions: list[tuple[Version, Activity | None]] = field(default_factory=list)

    @property
    def last_seen(self) -> datetime.datetime:
        return max((version.seen for version, _ in self.versions), default=LONG_AGO)

    def rank(self, version: Version) -> datetime.datetime:
        """An undated version follows all that was seen before it, whatever the clocks and zones."""
        dates = (other.date for other, _ in self.versions if other.date and other.seen <= version.seen)
        return version.date or max([version.seen, *dates])

    def _is_void(self, version: Version, activity: Activity | None) -> bool:
        if version.doubt == moodle.NOT_IN_ZIP:  # Unless another zip had it.
            return any(
                other.files and (not other.date or not version.date or other.date >= version.date)
                for other, _ in self.versions
            )
        # The student has since moved to another group.
        groups = (other for other, its in self.versions if activity and its is activity and other.group)
        return bool(version.group) and any(
            other.group != version.group and other.seen > version.seen for other in groups
        )

    def in_order(self) -> list[tuple[Version, Activity | None]]:
        valid = (pair for pair in self.versions if not self._is_void(*pair))
        return sorted(valid, key=lambda pair: (self.rank(pair[0]), pair[0].seen))

    @property
    def _latest_rows(self) -> dict[Activity | None, Version]:
        """What each activity's latest worksheet says."""
        by_download = sorted(self.versions, key=lambda pair: pair[0].seen)
        return {activity: version for version, activity in by_download if version.doubt is not None}

    @property
    def extension(self) -> datetime.datetime | None:
        return max(filter(None, (row.extension for row in self._latest_rows.values())), default=None)

    @property
    def due(self) -> datetime.datetime | None | UnsetType:
        """That of the activity where they last handed in: a make-up lists those who did not sit it too.

        For one who has handed in nowhere, it is the latest.
        """
        rows = self._latest_rows
        sent = [(version, its) for version, its in self.in_order() if version.files and its in rows]
        if sent:
            _, activity = ([pair for pair in sent if not pair[0].doubt] or sent)[-1]
            return _due_in(rows[activity])
        dates = [date for date in map(_due_in, rows.values()) if date is not UNSET]
        return None if None in dates else max(filter(None, dates), default=UNSET)


def histories(ledger: Ledger) -> dict[str, History]:
    activities = {id(each): activity for activity in ledger.activities() for each in activity.collections}
    found: dict[str, History] = {}
    for collection in ledger.in_force:
        activity = activities.get(id(collection)) if collection.is_from_moodle else None
        for version in collection.versions:
            found.setdefault(version.student, History()).versions.append((version, activity))
    return found


def _work(listing: Listing) -> set[str]:
    aside = (TIMESTAMP_FILE, DOUBTS_FILE)
    return {
        digest
        for name, digest in listing.items()
        if name not in aside and not is_checkpoint(tuple(name.split("/")))
    }


def _beside(present: Listing, new: Listing) -> Listing:
    names = Names(present)
    return present | {names.free(name.split("/")): digest for name, digest in new.items()}


def _worked(inventory: Inventory) -> set[str]:
    return {name for name, copies in inventory.copies.items() if any(copy.repaired.work for copy in copies)}


def _answers(copy: FoundCopy) -> set[str]:
    """By cell, and by name too: a cell may hold several answers, and an answer may be in an added cell."""
    names = {name for text in copy.repaired.work for name in assigned(text)}
    return copy.repaired.answered | names.intersection(copy.repaired.notebook.labels)


def _changes_work(old: FoundCopy, new: FoundCopy) -> bool:
    """By editing a cell, or by adding one that gives another value to a name."""
    before, after = set(old.repaired.work), set(new.repaired.work)
    names = {name for text in before for name in assigned(text)}
    return bool(before - after) or any(names & assigned(text) for text in after - before)


def _adds_answers(before: Inventory, arriving: Inventory) -> bool:
    return any(
        _answers(new).difference(*map(_answers, before.copies.get(name, [])))
        for name, copies in arriving.copies.items()
        for new in copies
    )


def _comes_from(file: str, names: set[str]) -> bool:
    """Whether it is one of these files, or was in one of these zips."""
    return file in names or any(name.lower().endswith(".zip") for name in names)


class VersionStack:
    """A student's versions, laid one over the other from the oldest."""

    def __init__(self, storage: Storage, recogniser: Recogniser, limits: Limits) -> None:
        self.storage, self.recogniser, self.limits = storage, recogniser, limits
        self.present: Listing = {}
        self.past: set[str] = set()  # every file so far
        self.latest: datetime.datetime | None = None
        # By activity: the latest doubt, and the latest files that it is about. They replace nothing.
        self.doubtful: dict[Activity | None, tuple[str, Version]] = {}
        self._origins: set[tuple[str, Activity | None]] = set()  # each file so far, with where it came from
        self._spared: dict[str, str] = {}  # by digest: why a file was not replaced

    @property
    def choices(self) -> list[str]:
        """Why a person must choose between two copies, for each file that stands beside another."""
        spared = ((name, self._spared.get(digest)) for name, digest in self.present.items())
        return [why.format(file=name) for name, why in spared if why]

    def _to_spare(
        self, before: Inventory, arriving: Inventory, version: Version, activity: Activity | None
    ) -> dict[str, str]:
        """The files that the new copies must not replace unseen, each with the reason."""
        spared = {}
        for name in _worked(arriving):
            copies = arriving.copies[name]
            for old in before.copies.get(name, []):
                # An activity holds only a student's latest work, so its downloads come in order.
                is_in_order = version.date or (
                    activity and (self.present[old.file], activity) in self._origins
                )
                if all(_answers(old) - _answers(new) for new in copies):
                    spared[old.file] = _HAS_MORE
                elif not is_in_order and all(_changes_work(old, new) for new in copies):
                    spared[old.file] = _MAY_BE_NEWER
        return spared

    def _replaced(self, before: Inventory, renewed: set[str], new: Listing, is_later: bool) -> set[str]:
        """A notebook with work in it replaces its earlier copies. A blank or damaged one replaces no work."""
        unreadable = {file for files in before.unreadable.values() for file, _ in files}
        replaced = {
            name
            for name in new
            if ".ipynb" not in name or name in unreadable or self.present.get(name) == new[name]
        }
        for name in renewed:
            copies = before.copies.get(name, []) + before.checkpoints.get(name, [])
            replaced.update(copy.file for copy in copies if not copy.repaired.shares_its_file)
            replaced.update(file for file, _ in before.unreadable.get(name, []))
        if renewed and (is_later or len(renewed) == len(self.recogniser.master.notebooks)):
            # What could not be opened, such as a .rar, has been sent again.
            unopened = (file for file, _ in before.unreadable.get("", []))
            replaced.update(file for file in unopened if ".ipynb" in file or file in before.archives)
        return replaced

    def _lay(self, new: Listing, is_later: bool, version: Version, activity: Activity | None) -> bool:
        """Returns whether the work has changed: the same work, handed in again, keeps its date."""
        if not self.present:
            self.present = dict(new)
            return True
        before, arriving = (
            self.recogniser.take_stock(self.storage.entries(listing), self.limits)
            for listing in (self.present, new)
        )
        work, replaced = _work(self.present), self._replaced(before, _worked(arriving), new, is_later)
        spared = self._to_spare(before, arriving, version, activity)
        self._spared |= {self.present[name]: why for name, why in spared.items()}
        kept = {name: digest for name, digest in self.present.items() if name not in replaced - spared.keys()}
        self.present = _beside(kept, new)
        fresh = {name for name, digest in new.items() if digest not in work}
        copies = (copy for found in arriving.copies.values() for copy in found)
        brings_work = any(copy.repaired.work and _comes_from(copy.file, fresh) for copy in copies)
        is_idle = _worked(before) and not brings_work and not arriving.others
        has_changed = _work(self.present) != work and not is_idle
        # Only an e-mailed correction keeps the earlier date. New work has its own, or none.
        if has_changed and (activity or _adds_answers(before, arriving)):
            self.present.pop(TIMESTAMP_FILE, None)
        return has_changed

    def _stamp(self, date: datetime.datetime) -> None:
        self.present[TIMESTAMP_FILE] = self.storage.keep(f"{date:%Y-%m-%d %H:%M:%S.%f} UTC".encode())

    def _receive(self, version: Version, activity: Activity | None, dated: set[str]) -> bool:
        """Returns whether it was news. Without a later date, an old file never undoes its correction."""
        own, known = _work(version.files), self.past if version.date else self.past | dated
        is_later = bool(version.date and self.latest and version.date > self.latest)
        is_first = not self.present and not self.doubtful
        is_news = bool(own) and (is_later or is_first or not own <= known)
        new = {
            name: digest
            for name, digest in version.files.items()
            if is_later or is_first or digest not in known or ".ipynb" not in name
        }
        has_changed = is_news and self._lay(new, is_later, version, activity)
        lacks_date = own and TIMESTAMP_FILE not in self.present and own <= _work(self.present)
        if version.date and (has_changed or lacks_date):
            self._stamp(version.date)
        return is_news

    def _add_doubtful(self) -> None:
        for _, version in self.doubtful.values():
            if version.date and version.files and not self.present:
                self._stamp(version.date)
            held = set(self.present.values())
            self.present = _beside(
                self.present, {name: digest for name, digest in version.files.items() if digest not in held}
            )
        if doubts := sorted({doubt for doubt, _ in self.doubtful.values()}):
            self.present[DOUBTS_FILE] = self.storage.keep("".join(f"{doubt}\n" for doubt in doubts).encode())

    def of(self, history: History) -> Listing:
        """What the student's folder of submitted/ is to hold."""
        versions = history.in_order()
        dated = {digest for version, _ in versions if version.date for digest in version.files.values()}
        for version, activity in versions:
            if version.doubt:
                is_about_the_last = activity in self.doubtful and not version.files
                self.doubtful[activity] = (
                    version.doubt,
                    self.doubtful[activity][1] if is_about_the_last else version,
                )
                continue
            if version.kind == "found":
                self.present = dict(version.files)
            elif version.kind == "received":
                is_news = self._receive(version, activity, dated)
                if activity and (is_news or version.doubt == ""):
                    self.doubtful.pop(activity, None)
            self.past |= _work(version.files)
            self._origins.update((digest, activity) for digest in version.files.values())
            if version.date and version.files:
                self.latest = version.date
        self._add_doubtful()
        return self.present
