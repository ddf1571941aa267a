"""Finds, among a student's files, the copy of each notebook, whatever it is called."""

import contextlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ...disk.archives import Damaged, Entry, is_checkpoint
from ...model.master import Master
from ...model.notebook import Notebook
from ...model.notices import notice
from ...model.received import DOUBTS_FILE
from ...model.settings import Limits
from ...running.steps import squeezed
from ...running.syntax import assigned
from .notebook_file import SubmittedCell, read_cells
from .other_assignments import UNKNOWN, OtherAssignments, texts_of
from .repair import Repaired, repair

# Files that come with the handout or from nbgrader's exchange, and are nobody's work.
_NOT_WORK = re.compile(
    r"(.*/)?((LISEZ-MOI|GUIDE)\.md|timestamp\.txt|submission_secret\.txt|donnees/.*|feedback/.*)"
)
_ARCHIVE = re.compile(r".*\.(rar|7z|zipx?|tar|t?gz|t?bz2|t?xz|zst)", re.IGNORECASE)
LONGEST_DOUBTS = 2000  # In bytes. Ours are a few lines, but anyone can write such a file.
# A notebook is known by this many of its own cells or answers, and by this share of them.
FEWEST_SIGNS, SHARE_OF_CELLS, SHARE_OF_ANSWERS = 2, 0.25, 0.5
BY_ITS_TEXT = 3  # Outweighs a file's name and the names in it together.


@dataclass
class FoundCopy:
    file: str
    cells: list[SubmittedCell]
    repaired: Repaired


@dataclass
class Inventory:
    copies: dict[str, list[FoundCopy]] = field(default_factory=dict)  # by notebook
    # (file, cause) by notebook, or under "" if whose is unknown
    unreadable: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)  # of the unreadable files
    others: list[Entry] = field(default_factory=list)  # such as modules and data
    checkpoints: dict[str, list[FoundCopy]] = field(default_factory=dict)  # by notebook
    archives: set[str] = field(default_factory=set)  # of the unreadable files, those that may hold any work
    doubts: list[str] = field(default_factory=list)  # about the whole submission, from whoever collected it

    def beside(self, copy: FoundCopy) -> dict[str, bytes]:
        """The student's other files, by their path from the notebook."""
        folder, found = "".join(copy.file.rpartition("/")[:2]), {}
        for entry in sorted(self.others, key=lambda entry: entry.name.startswith(folder)):
            with contextlib.suppress(Damaged):
                found[entry.name.removeprefix(folder)] = entry.read()
        return found


def named_after(file: str, master: Master) -> str:
    """The notebook whose name, or prefix such as `ex4`, is in the file's name; or else ""."""
    name = file.rsplit("/", 1)[-1].lower()
    words = re.split(r"[^a-z0-9]+", name)
    exact = [notebook for notebook in master.notebooks if name == f"{notebook.name.lower()}.ipynb"]
    named = exact or [
        notebook for notebook in master.notebooks if notebook.name.split("_")[0].lower() in words
    ]
    return named[0].name if len(named) == 1 else ""


def _is_used(entry: Entry, code: str) -> bool:
    """Whether a notebook names this file, imports it, or names its folder."""
    name = entry.parts[-1]
    if _ARCHIVE.fullmatch(name):
        return name in code
    module = name.endswith(".py") and re.search(rf"\b(import|from) [\w., ]*\b{re.escape(name[:-3])}\b", code)
    folders = (re.search(rf"""(["'/]|import |from ){re.escape(part)}\b""", code) for part in entry.parts[:-1])
    return ".ipynb" not in name and bool(name in code or module or any(folders))


class Recogniser:
    """Tells notebooks apart by the cells and answer names that belong to one of them only."""

    def __init__(self, master: Master, source: Path) -> None:
        self.master, self._others = master, OtherAssignments(master, source)
        self._texts = {notebook.name: texts_of(notebook) for notebook in master.notebooks}
        signs = {
            notebook.name: {*self._texts[notebook.name], *notebook.labels} for notebook in master.notebooks
        }
        self._signs = {
            name: own.difference(*(others for other, others in signs.items() if other != name))
            for name, own in signs.items()
        }

    def _strength(self, notebook: Notebook, named: str, texts: set[str], names: set[str]) -> int:
        signs, answers = self._signs[notebook.name], set(notebook.labels)
        if len(signs & texts) >= max(FEWEST_SIGNS, SHARE_OF_CELLS * len(signs - answers)):
            return BY_ITS_TEXT
        by_answers = len(signs & names) >= max(FEWEST_SIGNS, SHARE_OF_ANSWERS * len(signs & answers))
        if not answers:  # Then whatever it asks for, or any of its cells or ids, backs the file's name up.
            own = ((cell.id, *cell.names) for cell in notebook.cells)
            answers, names = self._texts[notebook.name].union(*own), names | texts
        by_file_name = named == notebook.name and bool(names & answers)
        return by_answers + by_file_name

    def notebooks(self, file: str, cells: list[SubmittedCell]) -> list[Notebook]:
        """Usually one. A student may also have pasted several exercises into one file."""
        texts = {text for cell in cells for text in (squeezed(cell.source), cell.label)}
        names = {name for cell in cells for name in assigned(cell.source)}
        named = named_after(file, self.master)
        found = [
            (self._strength(notebook, named, texts, names), notebook) for notebook in self.master.notebooks
        ]
        best = max(strength for strength, _ in found)
        matching = [notebook for strength, notebook in found if strength == best > 0]
        is_foreign = best < BY_ITS_TEXT and self._others.has_another_statement(cells)
        return [] if is_foreign or (matching and self._others.sibling(cells)) else matching

    def other_assignment(self, cells: list[SubmittedCell]) -> str:
        """Whose a notebook is that is not ours, if that shows."""
        return self._others.sibling(cells) or (UNKNOWN if self._others.has_another_statement(cells) else "")

    def _add_copies(
        self, copies: dict[str, list[FoundCopy]], entry: Entry, cells: list[SubmittedCell]
    ) -> None:
        notebooks = self.notebooks(entry.name, cells)
        if not notebooks:
            raise Damaged("it is not a notebook of this assignment")
        for notebook in notebooks:
            personal = notebook.pool and (self.master.personal or any(cell.is_personal() for cell in cells))
            repaired = repair(cells, notebook.personal_edition() if personal else notebook)
            if entry.parts[-1] != f"{notebook.name}.ipynb":  # Students zip a folder, as the pages do.
                repaired.notes.insert(0, notice("recognised_in", entry.name))
            repaired.shares_its_file = len(notebooks) > 1
            copies.setdefault(notebook.name, []).append(FoundCopy(entry.name, cells, repaired))

    def take_stock(self, entries: Iterable[Entry], limits: Limits, given: Iterable[str] = ()) -> Inventory:
        """`given` names the data files of the handout."""
        inventory, handed_out = Inventory(), {name.rsplit("/", 1)[-1] for name in given}
        doubtful: list[tuple[Entry, str]] = []
        for entry in entries:
            is_notebook = ".ipynb" in entry.name.lower()
            if entry.name == DOUBTS_FILE:
                with contextlib.suppress(Damaged):
                    inventory.doubts = entry.read()[:LONGEST_DOUBTS].decode(errors="replace").splitlines()
                continue
            if is_checkpoint(entry.parts):
                with contextlib.suppress(Damaged):
                    self._add_copies(inventory.checkpoints, entry, read_cells(entry, limits))
                continue
            if entry.parts[-1] in handed_out or (_NOT_WORK.fullmatch(entry.name) and not is_notebook):
                inventory.others.append(entry)
                continue
            try:
                self._add_copies(inventory.copies, entry, read_cells(entry, limits))
            except Damaged as damage:
                doubtful.append((entry, str(damage)))
                if not is_notebook:
                    inventory.others.append(entry)
        copies = [copy for found in inventory.copies.values() for copy in found] if doubtful else []
        code = "\n".join(cell.source for copy in copies for cell in copy.cells if cell.is_code)
        for entry, cause in doubtful:
            if not _is_used(entry, code):
                # A PDF export beside the notebook is no damaged version of it.
                owner = named_after(entry.name, self.master) if ".ipynb" in entry.name.lower() else ""
                inventory.unreadable.setdefault(owner, []).append((entry.name, cause))
                inventory.sizes[entry.name] = entry.size
                if _ARCHIVE.fullmatch(entry.name):
                    inventory.archives.add(entry.name)
        return inventory
