"""Reads a record of format versions 1 and 2, which stored sentences where later ones store codes."""

import re
from typing import Any

import msgspec

from ..disk import files
from .findings import Option, Record, Referral
from .notices import Notice, notice

# As those versions worded them. A group is one of the notice's values.
_PROBLEMS = {
    "unreadable": "(.*) is unreadable: (.*)",
    "differing_copies": r"there are (\d+) differing copies: (.*)",
    "fuller_checkpoint": "the checkpoint (.*) holds more answers .*",
    "shared_file": "its file holds other exercises too",
    "practice_edition": "it is the practice edition.*",
    "teachers_notebook": "it is the teacher's notebook.*",
    "earlier_data": "it was worked on the data of an earlier build",
    "unknown_data": "its data cell matches no build .*",
    "numbers_gone": "it is the personal edition.*",
    "no_identifier": "no identifier was typed",
    "other_identifier": "the identifier typed, (.*), is not this student's",
    "other_numbers": "its answers fit other numbers .*",
    "other_table": "its saved table shows other numbers .*",
    "abandoned": "(.*) could not be marked: (.*)",
    "grader_failed": "the grader failed on it with (.*)",
    "cannot_cross": "test (.*) failed on a value that cannot cross .*",
    "missing_module": "it imports (.*), which is not installed here",
    "denied_process": "it uses a process or the network, .*",
    "denied": "it uses (.*), which confinement denies",
    "file_elsewhere": "it opens (.*), which is not beside the notebook",
    "threads": "it starts more threads .*",
    "command": "it runs a system command.*",
    "command_output": "it reads the output of a system command.*",
    "collected": "(.*)",
}
_NOTES = {"passed_over": "(.*) is blank or the same, and was passed over", "as_written": "(.*)"}
_DATA = {
    "on_current_data": "the current data",
    "on_copys_data": "the data in the copy",
    "on_own_numbers": r"the student's own numbers ?\(?(.*?)\)?",
    "on_sheets_numbers": "the sheet's numbers.*",
    "on_fitting_numbers": "the numbers that its answers fit",
    "on_typed_numbers": "the numbers of (.*)",
}
SETTLED = re.compile(r"settled by the assistant \((.*)\): (Mark .*|Count it as not handed in)", re.DOTALL)


def _first(patterns: dict[str, str], sentence: str) -> Notice | None:
    matches = ((code, re.fullmatch(pattern, sentence, re.DOTALL)) for code, pattern in patterns.items())
    return next((notice(code, *match.groups()) for code, match in matches if match), None)


def problems(sentences: str) -> list[Notice]:
    return [found for each in sentences.split("; ") if each and (found := _first(_PROBLEMS, each))]


def notes(sentences: list[str]) -> list[Notice]:
    return [found for each in sentences if not SETTLED.fullmatch(each) and (found := _first(_NOTES, each))]


def option(label: str) -> tuple[str, Notice | None]:
    """The file that it marks, if any, and on which numbers."""
    file, _, ending = label.removeprefix("Mark ").partition(" on the ")
    if data := _first(_DATA, f"the {ending}"):
        return file, data
    return label.removeprefix("Mark ") if label.startswith("Mark ") else "", None


def findings(old: dict[str, Any], evidence: str) -> Record:
    settled = next(filter(None, map(SETTLED.fullmatch, old.get("notes", []))), None)
    record = msgspec.convert({**old, "notes": [], "options": []}, Record)
    record.notes = notes(old.get("notes", []))
    record.problems = problems(settled[1] if settled else old.get("problem", ""))
    record.options = [Option(*option(label), points) for label, points in old.get("options", [])]
    if settled:
        record.chosen, record.evidence = Option(*option(settled[2])), evidence
    for answer in record.answers:
        answer.fingerprint, answer.is_doubtful = record.fingerprints[answer.cell], answer.status == "doubtful"
        if answer.is_doubtful:
            answer.fingerprint = files.digest(answer.name, answer.typed, answer.right)
            reasons = [notice("as_written", answer.message)]
            record.referrals.append(
                Referral([(answer.cell, answer.name)], files.fenced(answer.typed), reasons)
            )
    return record
