"""Exercises written as Markdown, which Jupytext turns into the notebooks beside them."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from ..model import conflicts
from ..model.course import Course
from ..model.errors import CourseError
from ..model.master import read_source

MADE_FROM_TEXT = "made_from_text"  # In a notebook's metadata, where `label` notes it.
_CELL_NAMED = re.compile(r"""^([^\s,:]+), cell ([\w-]+|'.*?'|".*?"): """, re.MULTILINE)


def text_of(notebook: Path) -> str | None:
    """Its Markdown, if it has one."""
    path = notebook.with_suffix(".md")
    text = path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""
    return text if "```python" in text and re.search("regression_tutor|BEGIN SOLUTION", text) else None


def _files(course: Course, assignment: str | None, suffix: str) -> list[Path]:
    paths = sorted(course.folder("source").glob(f"[!.]*/[!.]*{suffix}"))
    return [path for path in paths if assignment in (None, path.parent.name)]


def _lines(text: str) -> list[str]:
    """Those that become a cell's. Jupytext's header, fences and comments do not."""
    text = re.sub(r"\A---\n.*?\n---\n", "", text, flags=re.DOTALL)
    return [line.rstrip() for line in text.splitlines() if not re.match(r"\s*$|```|<!--|\+\+\+", line)]


def not_converted(course: Course, assignment: str | None) -> list[str]:
    """What to say of each one whose notebook is missing, or is older and says something else."""
    problems = []
    for path in _files(course, assignment, ".md"):
        if (text := text_of(notebook := path.with_suffix(".ipynb"))) is None:
            continue
        if notebook.exists():
            cells = "\n" + "\n".join(cell["source"] for cell in read_source(notebook)["cells"])
            if notebook.stat().st_mtime > path.stat().st_mtime or _lines(cells) == _lines(text):
                continue
        state = f"has changed since {notebook.name} was made" if notebook.exists() else "has no notebook yet"
        shown = path.relative_to(course.root).as_posix()
        problems.append(f"{path.name} {state}. Run `jupytext --to ipynb {shown}`, then label it.")
    return problems


def _refuse_leftovers(course: Course, assignment: str | None) -> None:
    for path in _files(course, assignment, ".md"):
        if line := conflicts.conflict_line((text_of(path) or "").encode()):
            advice = "Keep one version, then convert it and label it again."
            raise CourseError(f"{path.name}, line {line}: it holds a merge conflict. {advice}")
    for name in (name for name in course.assignments() if assignment in (None, name)):
        for path in course.source_notebooks(name):
            if not path.with_suffix(".md").exists() and f'"{MADE_FROM_TEXT}"'.encode() in path.read_bytes():
                raise CourseError(
                    f"{path.name} was made from {path.stem}.md, which is gone. Delete it too. To keep it "
                    f'as a notebook alone, delete "{MADE_FROM_TEXT}" from its metadata.'
                )


def _place_in_the_text(notebook: Path, cell: str) -> str:
    """`cell` is an id, or the quoted first words of a cell that has none."""
    text = text_of(notebook)
    for stored in read_source(notebook)["cells"] if text else ():
        if cell in (stored.get("id"), stored["metadata"].get("nbgrader", {}).get("grade_id")):
            cell = f"'{stored['source']}'"
    start = text.find(cell[1:-1].replace("\\\\", "\\")) if text and cell[0] in "'\"" else -1
    line = (text or "").count("\n", 0, start) + 1
    return f"{notebook.stem}.md, from line {line}" if start >= 0 else ""


@contextlib.contextmanager
def watching(course: Course, assignment: str | None) -> Iterator[None]:
    """Refuses what editing them as text leaves behind. A refusal of a cell then names its line too."""

    def with_its_line(named: re.Match[str]) -> str:
        paths = [path for path in _files(course, assignment, ".ipynb") if path.stem == named[1]]
        place = _place_in_the_text(paths[0], named[2]) if len(paths) == 1 else ""
        return f"{place}: {named[0]}" if place else named[0]

    _refuse_leftovers(course, assignment)
    try:
        yield
    except CourseError as refusal:
        raise CourseError(_CELL_NAMED.sub(with_its_line, str(refusal))) from refusal
