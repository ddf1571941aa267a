"""Exercises written as Markdown, which Jupytext turns into the notebooks beside them."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from ..disk import files
from ..disk.files import NotebookJson
from ..model import conflicts
from ..model.course import Course
from ..model.errors import CourseError
from ..model.master import read_source

MADE_FROM_TEXT = "made_from_text"  # In a notebook's metadata, where `label` notes the text's digest.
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


def _digest(text: str) -> str:
    return files.digest(text.strip())


def _lines_of(stored: NotebookJson) -> list[str]:
    return _lines("\n" + "\n".join(cell["source"] for cell in stored["cells"]))


def _is_an_export(text: str, stored: NotebookJson) -> bool:
    """Of a notebook that owes nothing to Jupytext. It has every line, and the outputs."""
    is_converted = "jupytext:" in text or {"jupytext", MADE_FROM_TEXT} & stored.get("metadata", {}).keys()
    return not is_converted and set(_lines_of(stored)) <= set(_lines(text))


def note_origin(path: Path, stored: NotebookJson) -> bool:
    """Returns whether that changed the notebook."""
    text, before = text_of(path), stored["metadata"].get(MADE_FROM_TEXT)
    if text and not _is_an_export(text, stored):
        stored["metadata"][MADE_FROM_TEXT] = _digest(text)
    return bool(stored["metadata"].get(MADE_FROM_TEXT) != before)


def _is_behind(path: Path, text: str) -> bool:
    stored = read_source(path)
    origin = stored.get("metadata", {}).get(MADE_FROM_TEXT)
    is_newer = path.stat().st_mtime > path.with_suffix(".md").stat().st_mtime
    has_its_lines = _lines_of(stored) == _lines(text)
    if origin:  # A date alone proves nothing: a checkout or a run makes any notebook newer.
        return origin != _digest(text) and not (is_newer and has_its_lines)
    return not (is_newer or has_its_lines or _is_an_export(text, stored))


def _how_to_convert(course: Course, markdown: Path) -> str:
    shown = markdown.relative_to(course.root).as_posix()
    return f"Run `jupytext --to ipynb {shown}`, then `regcourse label {markdown.parent.name}`."


def refuse_if_behind(course: Course, path: Path) -> None:
    """Nothing is made from a notebook whose text has changed, or is gone."""
    markdown, text = path.with_suffix(".md"), text_of(path)
    if not markdown.exists() and f'"{MADE_FROM_TEXT}"'.encode() in path.read_bytes():
        raise CourseError(
            f"{path.name} was made from {markdown.name}, which is gone. Delete it too. To keep it "
            f'as a notebook alone, delete "{MADE_FROM_TEXT}" from its metadata.'
        )
    if text and _is_behind(path, text):
        advice = _how_to_convert(course, markdown)
        raise CourseError(f"{markdown.name} has changed since {path.name} was made. {advice}")


def not_converted(course: Course, assignment: str | None) -> list[str]:
    """What to say of each one that has no notebook. It may be a draft."""
    return [
        f"{path.name} has no notebook yet. {_how_to_convert(course, path)}"
        for path in _files(course, assignment, ".md")
        if text_of(path) and not path.with_suffix(".ipynb").exists()
    ]


def _refuse_conflicts(course: Course, assignment: str | None) -> None:
    for path in _files(course, assignment, ".md"):
        if line := conflicts.conflict_line((text_of(path) or "").encode()):
            advice = "Keep one version, then convert it and label it again."
            raise CourseError(f"{path.name}, line {line}: it holds a merge conflict. {advice}")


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
    """Refuses a merge conflict in a text. A refusal of a cell then names its line too."""

    def with_its_line(named: re.Match[str]) -> str:
        paths = [path for path in _files(course, assignment, ".ipynb") if path.stem == named[1]]
        place = _place_in_the_text(paths[0], named[2]) if len(paths) == 1 else ""
        return f"{place}: {named[0]}" if place else named[0]

    _refuse_conflicts(course, assignment)
    try:
        yield
    except CourseError as refusal:
        raise CourseError(_CELL_NAMED.sub(with_its_line, str(refusal))) from refusal
