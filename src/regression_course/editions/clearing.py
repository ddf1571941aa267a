"""What is taken out of a cell for students, by nbgrader's own preprocessors and their settings."""

import contextlib
import copy
import logging
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors
from traitlets import TraitError

from regression_language import students
from regression_tutor.unread import WRITTEN_STUB

from ..model import comments
from ..model.course import Course
from ..model.errors import CourseError
from ..model.master import read_source

_QUIET = logging.Logger("quiet", logging.CRITICAL)  # Their errors are raised too, and we name the cell.


def _region(begin: str, end: str) -> re.Pattern[str]:
    """The groups are the region's indentation and its content."""
    return re.compile(rf"^([ \t]*).*{re.escape(begin)}.*\n((?:.*\n)*?).*{re.escape(end)}.*$", re.MULTILINE)


class Clearing:
    def __init__(self, course: Course) -> None:
        self._root, settings = course.root, {"config": course.config, "log": _QUIET}
        try:
            self._expanders = [
                preprocessors.IncludeHeaderFooter(**settings),
                preprocessors.InstantiateTests(**settings),
            ]
            self._locker = preprocessors.LockCells(**settings)
            solutions = preprocessors.ClearSolutions(**settings)
            schemes = preprocessors.ClearMarkScheme(**settings)
            tests = preprocessors.ClearHiddenTests(**settings)
            self._clearers = [solutions, tests, schemes]
        except TraitError as error:
            raise CourseError(f"A setting of nbgrader will not do: {error}") from error
        self._text_markers = [
            (solutions.begin_solution_delimeter, solutions.end_solution_delimeter),
            (schemes.begin_mark_scheme_delimeter, schemes.end_mark_scheme_delimeter),
        ]
        self.solution, self.mark_scheme = (_region(*markers) for markers in self._text_markers)
        self.hidden_tests = _region(tests.begin_test_delimeter, tests.end_test_delimeter)
        # The teacher's own stubs, if any. Ours name the answers.
        chosen = course.config.ClearSolutions
        self.code_stub: str | None = solutions.code_stub.get("python") if "code_stub" in chosen else None
        self.written_stub: str = chosen.get("text_stub") or students.gettext(WRITTEN_STUB)

    def open(self, path: Path) -> NotebookNode:
        return self.expand(path, nbformat.from_dict(read_source(path)))

    def expand(self, path: Path, notebook: NotebookNode) -> NotebookNode:
        """The source notebook, with its header and footer and its AUTOTEST lines written out."""
        notebook.setdefault("metadata", {})
        try:
            with contextlib.chdir(self._root):
                for expander in self._expanders:
                    notebook, _ = expander(notebook, {"metadata": {"path": str(path.parent)}})
        except FileNotFoundError as error:
            is_for_tests = isinstance(expander, preprocessors.InstantiateTests)
            where = "beside the notebook or in the course folder" if is_for_tests else "in the course folder"
            raise CourseError(f"{path} needs {error.filename}, which is missing. Put it {where}.") from error
        except Exception as error:
            raise CourseError(f"{path}: {type(expander).__name__} failed with {error!r}") from error
        return notebook

    def lock(self, cell: NotebookNode) -> None:
        if self._locker.enabled:
            self._locker.preprocess_cell(cell, {}, 0)

    def released(self, cell: NotebookNode) -> str:
        """Raises ValueError for what is left open, and for a region in the wrong kind of cell."""
        cleared = copy.copy(cell)
        try:
            for clearer in self._clearers:
                clearer.preprocess_cell(cleared, {"language": "python"}, 0)
        except (RuntimeError, KeyError) as error:
            raise ValueError(" ".join(str(error).split())) from error
        if cell.cell_type != "markdown":
            return str(cleared.source)
        if comments.is_left_open(cleared.source):
            raise ValueError(
                "a comment opens with <!-- and does not end in this cell, so students would read the rest. "
                "End it with -->, above any code or model answer."
            )
        return comments.removed(cleared.source)  # Only now, since a region's markers may be comments.

    def missing_end(self, text: str) -> str:
        """The marker that would close a region or a comment which this text leaves open, if any."""
        for begin, end in self._text_markers:
            if text.rfind(begin) > text.rfind(end):
                return str(end)
        return "-->" if comments.is_left_open(text) else ""

    def for_the_marker(self, source: str, is_task: bool) -> str:
        """A model answer, or a task's mark scheme, with any rubric and hints."""
        if is_task:
            return comments.removed("\n".join(text for _, text in self.mark_scheme.findall(source)))
        return comments.removed(self.without_markers(source))

    def without_markers(self, source: str) -> str:
        return self.solution.sub(lambda region: region[2].removesuffix("\n"), source).rstrip()
