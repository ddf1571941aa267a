"""Which of our packages go out with each edition, and which packages some code imports."""

import re

from ..disk.files import NotebookJson

FOR_HANDOUTS = ("regression_language", "regression_tutor")
FOR_LESSONS = (*FOR_HANDOUTS, "regression_marking", "regression_practice")
FOR_PRACTICE = (*FOR_LESSONS, "regression_helpers")
OURS = (*FOR_PRACTICE, "regression_course")

_IMPORT = re.compile(r"(?:^|;)[ \t]*(?:from +(\w[\w.]*) +import\b|import +(\w[\w., ]*))", re.M)


def imported(code: str) -> set[str]:
    """Read from the text, which need not be Python."""
    names = (name.split() for found in _IMPORT.findall(code) for name in "".join(found).split(","))
    return {words[0] for words in names if words}


def package(module: str) -> str:
    return module.partition(".")[0]


def imports_ours(code: str) -> bool:
    """It is what makes a notebook guided."""
    return any(package(module) in OURS for module in imported(code))


def code_of(stored: NotebookJson) -> str:
    return "\n".join("".join(cell["source"]) for cell in stored["cells"] if cell["cell_type"] == "code")
