"""Writes site/: the handouts' zips unpacked, JupyterLite around them, and the pages."""

import json
import zipfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from ...disk import files
from ...model.course import Course
from ...model.errors import CourseError
from ...model.master import holds_lessons, read_source
from .. import links
from ..pages.writing import ASSETS, write_pages
from . import folders, lite, scripts
from .folders import FILES, GRADED, PRACTICE, SiteFolder

FOLDER = "site"
_TAKEN = (*lite.OWN_FOLDERS, ASSETS)


def _with_links(content: bytes, released: Path) -> bytes:
    """Here the lessons are next door, so a notebook takes back the text that it has outside the zip."""
    notebook, texts = json.loads(content), read_source(released)["cells"]
    linked = {cell.get("id"): cell for cell in texts if links.spelled_out(cell["source"]) != cell["source"]}
    cells = [
        linked.get(cell.get("id"), cell | {"source": "".join(cell["source"])}) for cell in notebook["cells"]
    ]
    return files.notebook_json(cells, notebook["metadata"]) if linked else content


def _unpack(archive: Path, folder: Path) -> None:
    with zipfile.ZipFile(archive) as handout:
        content = {name.partition("/")[2]: handout.read(name) for name in handout.namelist()}
    for name in content:
        if name.endswith(".ipynb") and b".zip`)" in content[name]:
            content[name] = _with_links(content[name], archive.with_suffix("") / name)
    there = (path for path in folder.rglob("*") if path.is_file())
    if content != {path.relative_to(folder).as_posix(): path.read_bytes() for path in there}:
        files.replace_folder(folder, content)


def exists(course: Course) -> bool:
    return (course.root / FOLDER / lite.CONFIG).is_file()


def check(course: Course, assignments: Iterable[str], pyodide: Path | None) -> None:
    """What would stop `write`, said before anything is built."""
    lite.check(pyodide)
    site = course.root / FOLDER
    if not exists(course) and any(path.name not in (".git", ".github", "CNAME") for path in site.glob("*")):
        raise CourseError(f"{site} holds something other than the course's site. Move it away first.")
    for name in assignments:
        if name.lower() in _TAKEN or name.endswith(PRACTICE):
            raise CourseError(f"The site has its own use for a folder called {name}: rename the assignment.")


def _finish(
    course: Course, graded: list[str], refreshed: Collection[str], unconfined: bool
) -> list[SiteFolder]:
    site = course.root / FOLDER
    files.write(site / GRADED, folders.graded_script(graded))
    files.write(site / ".nojekyll", "")  # GitHub Pages would leave out the files that start with `_`.
    scripts.write(site)
    lite.list_contents(site)
    held = folders.held(site)
    write_pages(course, site, held, refreshed, unconfined)
    return held


def write(
    course: Course, archives: Mapping[str, Path], pyodide: Path | None, unconfined: bool
) -> list[SiteFolder]:
    """`archives` are by their folder on the site. Its other folders stay as they are."""
    site = course.root / FOLDER
    graded = [
        folder.name for folder in folders.held(site) if folder.is_graded and folder.name not in archives
    ]
    graded += (name for name in archives if not (name.endswith(PRACTICE) or holds_lessons(course, name)))
    lite.install(site, pyodide)
    for name, archive in archives.items():
        _unpack(archive, site / FILES / name)
    return _finish(course, graded, archives.keys(), unconfined)


def remove(course: Course, names: Collection[str]) -> list[SiteFolder]:
    site = course.root / FOLDER
    for name in names:
        # An older site may hold an assignment that is named like one of JupyterLite's folders.
        for folder in [site / FILES / name] + [site / name] * (name.lower() not in _TAKEN):
            files.remove_folder(folder)
            if folder.exists():
                raise CourseError(f"{folder} could not be deleted, and is still on the site.")
    lite.check(None)
    lite.install(site, None)  # An earlier version may have written the site.
    return _finish(course, [folder.name for folder in folders.held(site) if folder.is_graded], (), False)
