"""The toolbox: one folded cell that carries what a notebook would otherwise find in its folder."""

import base64
import hashlib
import io
import json
import mimetypes
import sys
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

import nbformat
from nbgrader.utils import compute_checksum

from regression_practice.exercise import KEY_FOLDER, Key
from regression_tutor.personal import DATA_FOLDER

from ..disk import files
from ..disk.files import MEGABYTE, NotebookJson
from ..model.cells import Editable
from ..model.packages import FOR_PRACTICE
from ..running.syntax import imported_modules
from . import links, toolbox_start

CELL_ID = "outils-du-cours"
MOST_DATA = 5 * MEGABYTE  # Of the teacher's own files. Beyond that, editors are slow to open the notebook.

# It leaves no name behind that a student could come to rely on, since the grader never runs it.
# `grade/submitted.py` knows the cell of any build by its title, its function's name and its alphabet.
_CELL = '''\
# @title Outils du cours : exécutez cette cellule en premier, sans la modifier.
def _outils_du_cours(paquet):
    """Déballe le code qui lit vos réponses et trace les figures. Rien n'est téléchargé ni installé."""
    import base64, io, os, runpy, tempfile, zipfile, zlib
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return
    if False:  # Dans un navigateur, Python ne charge que les bibliothèques qu'une cellule nomme.
        import {libraries}
    try:
        contenu = zlib.decompress(base64.urlsafe_b64decode(paquet))
    except (ValueError, zlib.error):
        raise ValueError("Cette cellule a été modifiée : recopiez celle du notebook d'origine.") from None
    dossier = tempfile.mkdtemp(prefix="outils-")
    zipfile.ZipFile(io.BytesIO(contenu)).extractall(dossier)
    runpy.run_path(os.path.join(dossier, "start.py"), run_name="toolbox")
_outils_du_cours("{packed}")'''
_FOLDED: NotebookJson = {
    "jupyter": {"source_hidden": True},  # JupyterLab and VS Code
    "cellView": "form",  # Colab, which then shows the title alone
    "_kg_hide-input": True,  # Kaggle
    "editable": False,
    "deletable": False,
}


def _packed(carried: Mapping[str, bytes]) -> str:
    """An undated zip, compressed as a whole: the same files give the same text, and a short one."""

    def zipped(content: Mapping[str, bytes]) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name in sorted(content):
                archive.writestr(zipfile.ZipInfo(name), content[name])
        return buffer.getvalue()

    content = {**carried, "start.py": Path(toolbox_start.__file__).read_bytes()}
    content[toolbox_start.DIGEST] = hashlib.sha256(zipped(content)).hexdigest().encode()
    return base64.urlsafe_b64encode(zlib.compress(zipped(content))).decode()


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


def _imported(sources: Iterable[str]) -> set[str]:
    return {module.partition(".")[0] for source in sources for module in imported_modules(source)}


def _libraries(carried: Mapping[str, bytes]) -> list[str]:
    """Those that the key's tests and the teacher's modules import, unseen by any cell."""
    sources = []
    for name, content in carried.items():
        if name.startswith(f"{KEY_FOLDER}/"):
            sources += [cell["source"] for cell in json.loads(content)["cells"]]
        elif name.startswith(f"{toolbox_start.BESIDE}/") and name.endswith(".py"):
            sources.append(content.decode(errors="replace"))
    others = _imported(sources) - sys.stdlib_module_names
    return sorted({"numpy", *(name for name in others if not name.startswith(toolbox_start.PREFIX))})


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
    source = _CELL.format(libraries=", ".join(_libraries(carried)), packed=_packed(carried))
    toolbox = Editable(id=CELL_ID, source=source, released=source, metadata=_FOLDED)
    cells = [{**cell, "source": "".join(cell["source"])} for cell in notebook["cells"]]
    for cell in cells:
        if cell["cell_type"] == "markdown":
            _spell_out_links(cell)
    cells.insert(min(_code(notebook)), toolbox.as_json(source))
    return files.notebook_json(cells, notebook["metadata"])


def _is_ours(name: str) -> bool:
    return PurePosixPath(name).parts[0] in FOR_PRACTICE


def _leading_to_ours(folder: Mapping[str, bytes]) -> set[str]:
    """What a notebook imports when it needs our packages: one of them, or a teacher's module that does."""
    packages = {PurePosixPath(name).parts[0] for name in folder if _is_ours(name)}
    modules = (name for name in folder if name.endswith(".py") and not _is_ours(name))
    leading = (name for name in modules if packages & _imported([folder[name].decode(errors="replace")]))
    return packages | {PurePosixPath(name).parts[0].removesuffix(".py") for name in leading}


def fold(folder: Mapping[str, bytes]) -> dict[str, bytes]:
    """A handout's files, with our packages and data moved into the notebooks that import them."""
    notebooks = {name: json.loads(content) for name, content in folder.items() if name.endswith(".ipynb")}
    ours = _leading_to_ours(folder)
    stems = [
        name.removesuffix(".ipynb") for name in notebooks if _imported(_code(notebooks[name]).values()) & ours
    ]
    kept = dict(folder)

    def taken(names: Iterable[str]) -> dict[str, bytes]:
        return {name: kept.pop(name) for name in names if name in kept}

    packages = taken(filter(_is_ours, folder))
    own = {stem: taken(f"{place}/{stem}.json" for place in (DATA_FOLDER, KEY_FOLDER)) for stem in stems}
    keys = (name for data in own.values() for name in data if name.startswith(f"{KEY_FOLDER}/"))
    outlines = {name: _outline(folder[name]) for name in keys}
    extras = {name: content for name, content in kept.items() if not name.endswith((".ipynb", ".md"))}
    for stem in stems:
        notebook = notebooks[f"{stem}.ipynb"]
        beside = _teachers_files(extras, "\n".join(_code(notebook).values()))
        kept[f"{stem}.ipynb"] = _with_toolbox(notebook, packages | outlines | own[stem] | beside)
    return kept
