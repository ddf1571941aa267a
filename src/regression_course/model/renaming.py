"""Which source notebook is which, when their files may have been renamed."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ..disk import files
from .master import Master, read_source
from .notebook import Notebook

Contents = Mapping[str, set[str]]  # By a notebook's name, the digests of its cells.


def _digests(sources: Iterable[str]) -> set[str]:
    return {files.digest(source)[:12] for source in sources}


def contents_of(paths: Iterable[Path]) -> Contents:
    return {path.stem: _digests(cell["source"] for cell in read_source(path)["cells"]) for path in paths}


def former_names(before: Contents, now: Contents) -> dict[str, str]:
    """Of those that were there before. Having most of the same cells counts for more than the same name."""
    pairs = [
        (len(cells & now[new]) / (len(cells) or 1), old == new, new, old)
        for old, cells in before.items()
        for new in now
    ]
    found: dict[str, str] = {}
    for share, is_namesake, new, old in sorted(pairs, reverse=True):
        if (share > 0.5 or is_namesake) and new not in found and old not in found.values():
            found[new] = old
    return found


def as_last_built(last: Master | None, paths: Iterable[Path]) -> dict[str, Notebook]:
    """By the name that each has now."""
    if last is None:
        return {}
    built = {notebook.name: notebook for notebook in last.notebooks}
    before = {name: _digests(cell.source for cell in notebook.cells) for name, notebook in built.items()}
    return {new: built[old] for new, old in former_names(before, contents_of(paths)).items()}
