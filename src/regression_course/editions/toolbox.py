"""The toolbox: one folded cell that carries what a notebook would otherwise find in its folder."""

import base64
import hashlib
import io
import json
import mimetypes
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

import nbformat
from nbgrader.utils import compute_checksum

from regression_language import students
from regression_practice.exercise import KEY_FOLDER, Key
from regression_tutor.personal import DATA_FOLDER

from ..disk import files
from ..disk.files import MEGABYTE, NotebookJson
from ..model.cells import FOLDED, Editable, is_folded
from ..model.packages import FOR_PRACTICE
from . import libraries, links, toolbox_start
from .trimming import bare_code, trimmed

CELL_ID = "outils-du-cours"
MOST_DATA = 5 * MEGABYTE  # Of the teacher's own files. Beyond that, editors are slow to open the notebook.

# It leaves no name behind that a student could come to rely on, since the grader never runs it.
# `grade/recognise/notebook_file.py` knows the cell of any build by its title, function and alphabet.
_CELL = '''\
# @title {title}
def _course_tools(packed_tools):
    """{purpose}"""
    import base64, io, os, runpy, tempfile, zipfile, zlib
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return
    if False:  # {why_named}
        import {libraries}
    try:
        content = zlib.decompress(base64.urlsafe_b64decode(packed_tools))
    except (ValueError, zlib.error):
        raise ValueError({damaged!r}) from None
    folder = tempfile.mkdtemp(prefix="tools-")
    zipfile.ZipFile(io.BytesIO(content)).extractall(folder)
    runpy.run_path(os.path.join(folder, "start.py"), run_name="toolbox")
_course_tools("{packed}")'''
# VS Code takes no folding from a file: it keeps its own record of what its user folded.
_FOLDED_EVERYWHERE: NotebookJson = {
    **FOLDED,  # JupyterLab
    "cellView": "form",  # Colab, which then shows the title alone
    "_kg_hide-input": True,  # Kaggle
}
_APART: NotebookJson = {"editable": False, "deletable": False, "slideshow": {"slide_type": "skip"}}


def _packed(carried: Mapping[str, bytes]) -> str:
    """An undated zip, compressed as a whole: the same files give the same text, and a short one."""
    content = {**carried, "start.py": bare_code(Path(toolbox_start.__file__).read_bytes())}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(content):
            archive.writestr(zipfile.ZipInfo(name), content[name])
        digest = hashlib.sha256(buffer.getvalue()).hexdigest()
        archive.writestr(zipfile.ZipInfo(toolbox_start.DIGEST), digest)
    return base64.urlsafe_b64encode(zlib.compress(buffer.getvalue(), 9)).decode()


def _teachers_files(extras: Mapping[str, bytes], code: str) -> dict[str, bytes]:
    """Code may read a file without naming it, so the named ones only come first. A picture must be named."""

    def is_named(name: str) -> bool:
        return PurePosixPath(name).stem in code

    chosen, room = {}, MOST_DATA
    for name in sorted(extras, key=lambda name: (not is_named(name), len(extras[name]), name)):
        is_for_reading = (mimetypes.guess_type(name)[0] or "").startswith(("image/", "application/pdf"))
        if len(extras[name]) <= room and (is_named(name) or not is_for_reading):
            chosen[f"{toolbox_start.BESIDE}/{name}"] = extras[name]
            room -= len(extras[name])
    return chosen


def _libraries(carried: Mapping[str, bytes], code: list[str]) -> list[str]:
    """Those that no cell imports in time: for the key's tests, the teacher's modules, or another library."""
    sources = []
    for name, content in carried.items():
        if name.startswith(f"{KEY_FOLDER}/"):
            sources += libraries.needed_by_tests([cell["source"] for cell in json.loads(content)["cells"]])
        elif name.startswith(f"{toolbox_start.BESIDE}/") and name.endswith(".py"):
            sources.append(content.decode(errors="replace"))
    return sorted({"numpy", *libraries.imported_by(sources), *libraries.implied_by([*code, *sources])})


def _outline(content: bytes) -> bytes:
    """All that `bilan()` needs of another notebook's key."""
    key: Key = json.loads(content)
    outline = Key(title=key["title"], cells=[], pool=[], code=dict.fromkeys(key["code"], ""))
    return json.dumps(outline).encode()


def _code(notebook: NotebookJson) -> dict[int, str]:
    cells = enumerate(notebook["cells"])
    return {rank: "".join(cell["source"]) for rank, cell in cells if cell["cell_type"] == "code"}


def _spell_out_links(cell: NotebookJson) -> None:
    marks = cell["metadata"].get("nbgrader", {})
    if marks.get("solution") or marks.get("task"):
        return
    cell["source"] = links.spelled_out(cell["source"])
    if "checksum" in marks:  # Validate would say that the student changed the cell.
        marks["checksum"] = compute_checksum(nbformat.from_dict(cell))


def _with_toolbox(notebook: NotebookJson, carried: Mapping[str, bytes]) -> bytes:
    source = _CELL.format(
        title=students.gettext("Course tools: run this cell first, and do not change it."),
        purpose=students.gettext(
            "Unpacks the code that reads your answers and draws the figures. "
            "Nothing is downloaded or installed."
        ),
        why_named=students.gettext("In a browser, Python loads only the libraries that a cell names."),
        damaged=students.gettext("This cell was changed: copy it again from the original notebook."),
        libraries=", ".join(_libraries(carried, list(_code(notebook).values()))),
        packed=_packed(carried),
    )
    toolbox = Editable(id=CELL_ID, source=source, released=source, metadata=_FOLDED_EVERYWHERE | _APART)
    cells = [{**cell, "source": "".join(cell["source"])} for cell in notebook["cells"]]
    for cell in cells:
        if cell["cell_type"] == "markdown":
            _spell_out_links(cell)
        elif is_folded(cell.get("metadata", {})):
            cell["metadata"] = _FOLDED_EVERYWHERE | cell["metadata"]
    cells.insert(min(_code(notebook)), toolbox.as_json(source))
    return files.notebook_json(cells, notebook["metadata"])


def _is_ours(name: str) -> bool:
    return PurePosixPath(name).parts[0] in FOR_PRACTICE


def _leading_to_ours(folder: Mapping[str, bytes]) -> set[str]:
    """What a notebook imports when it needs our packages: one of them, or a teacher's module that does."""
    packages = {PurePosixPath(name).parts[0] for name in folder if _is_ours(name)}
    modules = (name for name in folder if name.endswith(".py") and not _is_ours(name))
    leading = (
        name for name in modules if packages & libraries.top_modules([folder[name].decode(errors="replace")])
    )
    return packages | {PurePosixPath(name).parts[0].removesuffix(".py") for name in leading}


def fold(folder: Mapping[str, bytes]) -> dict[str, bytes]:
    """A handout's files, with our packages and data moved into the notebooks that import them."""
    notebooks = {name: json.loads(content) for name, content in folder.items() if name.endswith(".ipynb")}
    ours = _leading_to_ours(folder)
    stems = [
        name.removesuffix(".ipynb")
        for name in notebooks
        if libraries.top_modules(_code(notebooks[name]).values()) & ours
    ]
    kept = dict(folder)

    def taken(names: Iterable[str]) -> dict[str, bytes]:
        return {name: kept.pop(name) for name in names if name in kept}

    packages = trimmed(taken(filter(_is_ours, folder)))
    own = {stem: taken(f"{place}/{stem}.json" for place in (DATA_FOLDER, KEY_FOLDER)) for stem in stems}
    keys = (name for data in own.values() for name in data if name.startswith(f"{KEY_FOLDER}/"))
    outlines = {name: _outline(folder[name]) for name in keys}
    extras = {name: content for name, content in kept.items() if not name.endswith((".ipynb", ".md"))}
    for stem in stems:
        notebook = notebooks[f"{stem}.ipynb"]
        beside = _teachers_files(extras, "\n".join(_code(notebook).values()))
        kept[f"{stem}.ipynb"] = _with_toolbox(notebook, packages | outlines | own[stem] | beside)
    return kept
