"""Puts the handouts' zips, unpacked, into site/, and writes the first page."""

import json
import shutil
import tempfile
import zipfile
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from ...disk import files
from ...model.course import Course, by_number
from ...model.errors import CourseError
from ...model.master import holds_lessons, read_source
from ...views.markup import TEMPLATES
from .. import links
from . import lite

FOLDER = "site"
PRACTICE = "-entrainement"  # Ends its folder's name. Beside the others, its links to the lessons hold.
_HERE = Path(__file__).parent
_ASSETS = ("work.js", "home.js", "bar.js", "bar.css")
_BAR = '<link rel="stylesheet" href="../bar.css"><script type="module" src="../bar.js"></script></head>'


@dataclass
class Shelf:
    """One folder of notebooks, as the first page lists it."""

    folder: str
    titles: dict[str, str]  # by path
    holds_lessons: bool

    @property
    def name(self) -> str:
        return self.folder.removesuffix(PRACTICE)

    @property
    def is_practice(self) -> bool:
        return self.folder.endswith(PRACTICE)

    @property
    def is_graded(self) -> bool:
        return not (self.holds_lessons or self.is_practice)


def _title(notebook: Path) -> str:
    cells = json.loads(notebook.read_bytes())["cells"]
    texts = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    headings = (line[2:] for text in texts for line in text.splitlines() if line.startswith("# "))
    return next(headings, notebook.stem)


def _shelves(contents: Path, lessons: Collection[str]) -> list[Shelf]:
    shelves = []
    for folder in sorted(path for path in contents.iterdir() if path.is_dir()):
        notebooks = sorted(folder.glob("*.ipynb"), key=by_number)
        titles = {f"{folder.name}/{path.name}": _title(path) for path in notebooks}
        shelves.append(Shelf(folder.name, titles, folder.name in lessons))
    return sorted(shelves, key=lambda shelf: (shelf.is_practice, shelf.is_graded))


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
    files.replace_folder(folder, content)


def _add_our_pages(site: Path, shelves: list[Shelf]) -> None:
    page = TEMPLATES.from_string((_HERE / "index.html").read_text("utf-8"))
    graded = [shelf.folder for shelf in shelves if shelf.is_graded]
    files.write(site / "index.html", page.render(shelves=shelves))
    files.write(site / "graded.js", f"export default {json.dumps(graded)};\n")
    files.write(site / ".nojekyll", "")  # GitHub Pages would leave out the files that start with `_`.
    for name in _ASSETS:
        shutil.copy(_HERE / name, site)
    notebooks = site / "notebooks" / "index.html"
    files.write(notebooks, notebooks.read_text("utf-8").replace("</head>", _BAR))


def check(course: Course, pyodide: Path | None) -> None:
    """What would stop `write`, said before anything is built."""
    lite.check(pyodide)
    site = course.root / FOLDER
    if site.exists() and any(site.iterdir()) and not (site / "jupyter-lite.json").is_file():
        raise CourseError(f"{site} holds something other than the course's site. Move it away first.")


def write(
    course: Course, handouts: Iterable[Path], practice: Iterable[Path], pyodide: Path | None, adding: bool
) -> list[Shelf]:
    """The site keeps its copy of Pyodide and, when `adding`, its other handouts."""
    site = course.root / FOLDER
    lessons = [name for name in course.assignments() if holds_lessons(course, name)]
    if not pyodide and (site / lite.PYODIDE).is_dir():
        pyodide = site / lite.PYODIDE
    with tempfile.TemporaryDirectory(prefix="regcourse-") as scratch:
        contents = Path(scratch, "files")
        if adding and (site / "files").is_dir():
            shutil.copytree(site / "files", contents)
        for archive in handouts:
            _unpack(archive, contents / archive.stem)
        for archive in practice:
            _unpack(archive, contents / f"{archive.stem}{PRACTICE}")
        new, shelves = lite.build(Path(scratch), pyodide), _shelves(contents, lessons)
        _add_our_pages(new, shelves)
        site.mkdir(exist_ok=True)
        # The teacher may publish from this folder, with git and under a domain of their own.
        for old in (path for path in site.iterdir() if path.name not in (".git", ".github", "CNAME")):
            shutil.rmtree(old) if old.is_dir() else old.unlink()
        for path in new.iterdir():
            shutil.move(path, site)
    return shelves
