"""Writes the pages into site/: those of each folder, the first page, and the scripts that they share."""

import functools
import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import msgspec

from regression_language import students

from ...disk import files
from ...model.course import Course
from ...model.master import Master
from ...views.script_messages import script_messages
from .. import guide
from ..each_notebook import each_notebook
from ..site.folders import SiteFolder
from ..site.scripts import SCRIPT
from . import contents, markup, storage_keys
from .font import maths_font
from .page import Edition, Page, page_of
from .statement import notebook_address, without_dead_links

ASSETS = "pages"
HAND_IN, WORK = "hand-in.html", "work.json"  # In each graded folder.
_SOURCES = Path(__file__).with_name("assets")
_WORKER = "service-worker.js"
# What each page's script imports, at any depth. The browser is told at once, and asks for them together.
_SHARED, _READING = ("store", "offline", "dom"), ("reading", "notebook")
_MODULES = {
    "page": ("page", "fields", *_READING, "verdicts", "versions", "sliders", "trying", "layout", *_SHARED),
    "hand-in": ("hand-in", *_READING, "zip", "resuming", *_SHARED),
    "guide": ("guide", "layout", "offline", "dom"),
    "home": ("home", "zip", "resuming", *_SHARED),
}


def _html(script: str, root: str, **values: object) -> bytes:
    scripts = [_SOURCES / f"{name}.js" for name in _MODULES[script]] + [SCRIPT] * (script == "page")
    messages = script_messages(students.language, *scripts)
    shared = {"root": root, "script": script, "modules": _MODULES[script], "messages": messages}
    return markup.render(f"{script}.html", **shared, **values).encode()


def _page(folder: SiteFolder, name: str, key: str, page: Page) -> bytes:
    data = {
        "key": key,
        "path": f"{folder.name}/{name}",
        "isGraded": folder.is_graded,
        "work": msgspec.to_builtins(page.work),
        "tables": msgspec.to_builtins(page.tables),
        "versions": page.versions,
    }
    notebook = notebook_address(f"{folder.name}/{name}.ipynb")
    return _html("page", "../", page=page, folder=folder, data=data, notebook=notebook)


def _practice_page(*arguments: Any) -> Page | None:
    """Results are kept under their maker's name, so the two editions of a notebook need one each."""
    return page_of(*arguments)


def _pages(course: Course, folder: SiteFolder, lessons: tuple[str, ...], unconfined: bool) -> dict[str, Page]:
    edition = Edition(folder.name, lessons, folder.is_graded, folder.is_practice)
    master = Master.last_built(course, folder.assignment) if folder.is_graded else None
    pools = master.personal_pools if master else {}
    maker = _practice_page if folder.is_practice else page_of
    makers = {
        path: functools.partial(maker, edition, pools.get(path.stem, []))
        for path in course.source_notebooks(folder.assignment)
        if f"{folder.name}/{path.name}" in folder.titles
    }
    return {path.stem: page for path, page in each_notebook(course, makers, unconfined).items() if page}


def _write_folder(site: Path, folder: SiteFolder, pages: dict[str, Page], keys: dict[str, str]) -> None:
    content = {f"{name}.html": _page(folder, name, keys[name], page) for name, page in pages.items()}
    for page in pages.values():
        content |= page.files
    if folder.is_graded:
        content[WORK] = msgspec.json.encode({name: page.work for name, page in pages.items()})
    files.replace_folder(site / folder.name, content)


def _write_hand_in(course: Course, site: Path, folder: SiteFolder) -> None:
    """A folder that an earlier release published has no pages, and its work is all in notebooks."""
    record, entries = site / folder.name / WORK, contents.entries(course, site, folder)
    data = {"folder": folder.name, "work": json.loads(record.read_bytes()) if record.is_file() else {}}
    files.write(record.with_name(HAND_IN), _html("hand-in", "../", folder=folder, entries=entries, data=data))


def write_pages(
    course: Course, site: Path, folders: Sequence[SiteFolder], refreshed: Collection[str], unconfined: bool
) -> None:
    """`folders` are all that the site holds. The pages of those that are not `refreshed` stay as they are."""
    lessons = tuple(folder.name for folder in folders if folder.holds_lessons)
    notebooks = {path for folder in folders for path in folder.titles}
    for folder in folders:
        if folder.name in refreshed:
            pages = _pages(course, folder, lessons, unconfined)
            for page in pages.values():
                page.blocks = [without_dead_links(block, notebooks) for block in page.blocks]
            storage_keys.update(course, folder)
            _write_folder(site, folder, pages, storage_keys.of(course, folder))
        if folder.is_graded:
            _write_hand_in(course, site, folder)
    assets = {path.name: path.read_bytes() for path in _SOURCES.iterdir()}
    # At the root, from where it may answer for the whole site.
    listed = json.dumps([ASSETS, *(folder.name for folder in folders)])
    constants = (
        f"const FOLDERS = {listed};\nconst NO_NETWORK = {json.dumps(markup.render('no-network.html'))};\n"
    )
    files.write(site / _WORKER, constants.encode() + assets.pop(_WORKER))
    files.replace_folder(site / ASSETS, assets | {"maths.woff": maths_font()})
    (text,) = guide.files().values()
    files.write(site / "guide.html", _html("guide", "", text=markup.block(text.decode())))
    graded = [
        contents.entries(course, site, folder) for folder in folders if folder.is_graded and folder.titles
    ]
    files.write(
        site / "index.html", _html("home", "", steps=contents.steps(course, site, folders), graded=graded)
    )
