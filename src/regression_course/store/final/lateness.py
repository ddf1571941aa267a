"""When work was handed in, and what nbgrader's due dates, extensions and plug-in make of that."""

import datetime
import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from ...disk.modules import importable
from ...model.course import Course
from ...model.dates import as_written
from ...model.errors import CourseError
from ..gradebook import Transaction
from ..tables import EXTENSIONS

TIMESTAMP_FILE = "timestamp.txt"
# Among the extensions, the origin of a date that takes the place of the assignment's.
OVERRIDE = "moodle override"
NEVER = datetime.datetime(9999, 1, 1)  # Stands for a removed date, since the column takes no NULL.

Penalty = Callable[[str, float, float], float]  # of a student, a notebook's points and the seconds late


def handed_in_at(course: Course, folder: Path) -> datetime.datetime | None:
    """The time in nbgrader's timestamp file, in UTC. Raises ValueError if it is unreadable or ambiguous.

    nbgrader's own reader takes `+0100` for 100 seconds, and a zone that it does not know for UTC.
    """
    path = folder / TIMESTAMP_FILE
    if not path.is_file() or not (text := path.read_text("utf-8-sig", errors="replace").strip()):
        return None
    from dateutil import tz

    date, _, name = text.rpartition(" ")
    if not name[:1].isalpha() or name.upper() in ("AM", "PM") or not date:
        moment = as_written(text)
    elif zone := tz.gettz(name):
        moment = as_written(date).replace(tzinfo=zone)
    else:  # The exchange writes its own zone's abbreviation, such as CEST.
        moment = as_written(date).replace(tzinfo=tz.gettz(course.config.Exchange.get("timezone", "UTC")))
        if moment.tzname() != name:
            raise ValueError(f"{name} is no known time zone")
    return moment.astimezone(datetime.UTC).replace(tzinfo=None) if moment.tzinfo else moment


@dataclass(frozen=True)
class Timing:
    """In UTC."""

    due: datetime.datetime  # this student's
    deadline: datetime.datetime  # with any extension
    handed_in: datetime.datetime | None
    is_overridden: bool = False  # Their due date is not the assignment's.

    @property
    def seconds_late(self) -> float:
        return max(0.0, (self.handed_in - self.deadline).total_seconds()) if self.handed_in else 0.0

    @property
    def is_extended(self) -> bool:
        return self.deadline > self.due

    @property
    def delay(self) -> str:
        """Such as `26 h 05 min`, which reads the same in French. A minute begun counts."""
        hours, minutes = divmod(math.ceil(self.seconds_late / 60), 60)
        return f"{hours} h {minutes:02} min" if hours else f"{minutes} min"


def local_time(course: Course, moment: datetime.datetime) -> datetime.datetime:
    """A time of the gradebook, in the course's zone."""
    from dateutil import tz

    zone = tz.gettz(course.config.Exchange.get("timezone", "UTC")) or datetime.UTC
    return moment.replace(tzinfo=datetime.UTC).astimezone(zone)


def due_date(transaction: Transaction, assignment: str) -> datetime.datetime | None:
    """The assignment's own, in UTC."""
    query = sa.text("SELECT duedate FROM assignment WHERE name = :name").columns(duedate=sa.DateTime)
    due: datetime.datetime | None = transaction.connection.scalar(query, {"name": assignment})
    return due


def timings(transaction: Transaction, assignment: str) -> dict[str, Timing]:
    """By student, if the assignment has a due date and no override has removed theirs."""
    common = due_date(transaction, assignment)
    if common is None:
        return {}
    granted: dict[str, dict[str, datetime.datetime]] = {}  # by student, then by origin
    for row in transaction.connection.execute(EXTENSIONS.select().filter_by(assignment=assignment)):
        granted.setdefault(row.student_id, {})[row.origin] = row.until
    query = sa.text(
        """SELECT student.id, s.timestamp, s.extension FROM assignment a CROSS JOIN student
        LEFT JOIN submitted_assignment s ON s.assignment_id = a.id AND s.student_id = student.id
        WHERE a.name = :name"""
    ).columns(timestamp=sa.DateTime, extension=sa.Interval)
    found = {}
    for student, at, nbgraders in transaction.connection.execute(query, {"name": assignment}):
        own = granted.get(student, {})
        due = own.get(OVERRIDE, common)
        if due != NEVER:
            deadline = max([due, common + nbgraders if nbgraders else due, *own.values()])
            found[student] = Timing(due, deadline, at, is_overridden=due != common)
    return found


def override(transaction: Transaction, assignment: str, student: str, due: datetime.datetime | None) -> None:
    """Gives a student their own due date, earlier or later than the assignment's, or none."""
    extend(transaction, assignment, student, due or NEVER.replace(tzinfo=datetime.UTC), OVERRIDE)


def extend(
    transaction: Transaction, assignment: str, student: str, until: datetime.datetime, origin: str
) -> None:
    """It replaces the student's earlier extension of the same origin. Of several, the latest counts."""
    in_utc = until.astimezone(datetime.UTC).replace(tzinfo=None)
    transaction.put(EXTENSIONS, assignment=assignment, student_id=student, origin=origin, until=in_utc)


def penalty_rule(course: Course) -> Penalty | None:
    """Importing nbgrader is slow, so that waits until the settings allow for a penalty."""
    settings = course.config
    method = settings.LateSubmissionPlugin.get("penalty_method", "none")
    if method == "none" and "plugin_class" not in settings.AssignLatePenalties:
        return None
    from nbgrader.preprocessors import AssignLatePenalties

    try:
        with importable(course.root):
            assigner = AssignLatePenalties(config=settings, log=logging.getLogger(__name__))
            assigner.init_plugin()
    except Exception as error:
        raise CourseError(f"The late-submission plug-in does not load: {error!r}") from error

    def penalty(student: str, points: float, seconds: float) -> float:
        try:
            asked = float(assigner.plugin_inst.late_submission_penalty(student, points, seconds) or 0)
        except Exception as error:
            raise CourseError(f"The late-submission plug-in fails for {student}: {error!r}") from error
        return min(max(asked, 0.0), points)

    return penalty
