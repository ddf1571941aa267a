"""Moodle's file names, statuses and dates."""

import re
import zoneinfo
from dataclasses import dataclass

from regression_tutor.text import simplified

from ..model.course import Course
from ..model.errors import CourseError

# The folder of those who are in no group has no number.
_FILE = re.compile(r"(.*?)(?:_(\d{1,18}))?_assignsubmission_[a-z]+(?:_(.*))?", re.DOTALL)
_GROUP_LIKE = re.compile(r"(groupe?|[ée]quipe|team|[bt]r?in[ôo]me)(?![a-zà-ÿ])", re.IGNORECASE)
_EXTENSION = re.compile(r"(?:prolongation|extension)[^:]*:\s*(.+?)(?: - |$)", re.IGNORECASE)
LONGEST_NAME = 80  # Leaves room for the rest of a file name.

DEFAULT_GROUP = "default group"
_SPECIAL_GROUPS = {
    "groupepardefaut": DEFAULT_GROUP,
    "defaultgroup": DEFAULT_GROUP,
    **dict.fromkeys(["membredaucungroupe", "notamemberofanygroup"], ""),
    **dict.fromkeys(["membredeplusieursgroupes", "memberofmorethanonegroup"], ""),
}

# Why work needs attention.
DRAFT = "Moodle holds it as a draft, which was not submitted"
REOPENED = "its attempt was reopened in Moodle, and nothing was submitted since"
NOT_IN_ZIP = "Moodle's worksheet lists a submission that was not in the zip: download all submissions again"
SHARED_BY_DEFAULT = "it was handed in for Moodle's default group, which all students without a group share"


@dataclass(frozen=True)
class Origin:
    name: str
    number: int | None  # a participant's, or a group's
    parts: tuple[str, ...]  # the student's own path

    @property
    def is_blind(self) -> bool:
        return re.fullmatch(r"(.* ?- ?)?participant", self.name, re.IGNORECASE) is not None

    @property
    def is_like_a_group(self) -> bool:
        return self.number is None or (_GROUP_LIKE.match(self.name) is not None and "-" not in self.name)


def origin(parts: tuple[str, ...]) -> Origin | None:
    """Who handed in a file of "Download all submissions", in any of its layouts."""
    for position, part in enumerate(parts):
        if match := _FILE.fullmatch(part):
            own = tuple(name for name in (match[3], *parts[position + 1 :]) if name and name.strip(". "))
            return Origin(match[1].strip(), int(match[2]) if match[2] else None, own or ("file",))
    return None


def group_key(name: str) -> str:
    """The same in the worksheet and in a folder's name, from which Moodle drops some characters."""
    plain = " ".join(re.sub(r"""[&<>"`|':\\/]""", "", name.replace("_", " ")).casefold().split())
    return _SPECIAL_GROUPS.get(simplified(name), plain.strip("-"))


def doubt_in(status: str, has_files: bool) -> str:
    """What the worksheet's status leaves in doubt, if anything."""
    status = simplified(status)
    if status.startswith(("brouillon", "draft")):
        return DRAFT
    if status.startswith(("rouvert", "reouvert", "reopened")):
        return REOPENED
    return NOT_IN_ZIP if status.startswith(("remispour", "submitted")) and not has_files else ""


def extension_in(status: str) -> str:
    """Its date, as it is written."""
    return match[1] if (match := _EXTENSION.search(status)) else ""


def feedback_file_name(name: str, number: int, file: str) -> str:
    """Moodle splits this on `_` and matches on the number, so the name must hold none."""
    plain_name = re.sub(r"[^\w'-]+|_", " ", name).strip()[:LONGEST_NAME] or "Participant"
    return f"{plain_name}_{number}_assignsubmission_file_{file}"


def zone_of(course: Course) -> str:
    """That of the worksheet's dates."""
    zone = str(course.config.Exchange.get("timezone", "UTC"))
    try:
        zoneinfo.ZoneInfo(zone)
    except (KeyError, ValueError) as error:
        raise CourseError(f"c.Exchange.timezone is {zone!r}: use a name such as Africa/Dakar.") from error
    return zone
