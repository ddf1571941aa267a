"""Why a file could not be read or run, or is in doubt. Ledgers and findings keep these in English."""

import re

from regression_language import N_, staff

CAUSES = (
    N_("it is empty"),
    N_("it is not a notebook"),
    N_("it is not a notebook of this assignment"),
    N_("it is cut short or damaged"),
    N_("it is a link, not a file"),
    N_("it is not a zip file, or it is cut short"),
    N_("it cannot be read or unpacked ({error})"),
    N_("it is larger than the limit of {size} MB"),
    N_("it has more than the limit of {size} cells"),
    N_("it ran for more than {seconds} s"),
    N_("its cells did not run the same way twice"),
    N_("a cell was still waiting when the wall clock ran out"),
    N_("the hidden tests' files could not be put among its own"),
    N_("its process was killed from outside"),
    N_("its code makes a test pass that must fail"),
    N_("hidden test {cell} failed on it with {error}"),
    N_("ambiguous date"),
    N_("unreadable date"),
    N_("{zone} is no known time zone"),
    N_("Moodle holds it as a draft, which was not submitted"),
    N_("its attempt was reopened in Moodle, and nothing was submitted since"),
    N_("Moodle's worksheet lists a submission that was not in the zip: download all submissions again"),
    N_("it was handed in for Moodle's default group, which all students without a group share"),
)


def translated(stored: str) -> str:
    """One that is not ours, such as a line that a teacher left in a student's folder, stays as it is."""
    for cause in CAUSES:
        pattern = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.*?)", re.escape(cause))
        if match := re.fullmatch(pattern, stored, re.DOTALL):
            return staff.gettext(cause, **match.groupdict())
    return stored
