"""What a merge that was left unfinished writes into a file."""

import re

from ..disk.files import NotebookJson

ADVICE = "Keep one version, remove the lines of <<<<<<<, ======= and >>>>>>>, then build again."
NBDIME_RECORD = "nbdime-conflicts"
# git's marks, and nbdime's, which are in bold between two cells.
_MARK = re.compile(rb"(?:^|<b>|\*\*)(?:<{7}|>{7}) \S", re.MULTILINE)


def conflict_line(content: bytes) -> int | None:
    is_worth_searching = b"<<<<<<< " in content or b">>>>>>> " in content  # Data files can be large.
    found = _MARK.search(content) if is_worth_searching else None
    return content.count(b"\n", 0, found.start()) + 1 if found else None


def conflict_in_cell(cell: NotebookJson) -> str:
    """What to tell the teacher, if anything."""

    def holds_one(text: str) -> bool:
        return bool(conflict_line(text.encode(errors="replace")))

    if holds_one(cell["source"]):
        return f"it holds a merge conflict. {ADVICE}"
    if cell["metadata"].get(NBDIME_RECORD):
        return f"its metadata hold a merge conflict. Check its type and points, and delete {NBDIME_RECORD!r}."
    if any(holds_one("".join(output.get("text", ""))) for output in cell.get("outputs", [])):
        return "its saved output holds a merge conflict. Run the notebook again, and save it."
    return ""
