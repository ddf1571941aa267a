"""Ids that last. Marks hang on them, and a notebook written as text comes back each time with none."""

import difflib
import itertools
import re
import unicodedata
from collections.abc import Iterable

from regression_tutor.names import names_checked

from ...model import cells
from ...model.cells import AnyCell
from ...model.notebook import Notebook
from ...running.syntax import names_bound_in
from ..guided import INSTRUCTIONS_ID
from .roles import CellToLabel

LONGEST_STEM = 30
ALIKE = 0.6  # the share of its words that a reworded cell keeps
_ENDINGS: dict[type[AnyCell], str] = {
    cells.TextCell: "text",
    cells.Provided: "code",
    cells.AnswerCell: "answer",
    cells.TestCell: "test",
    cells.WrittenAnswer: "written",
    cells.CodeAnswer: "program",
    cells.Task: "task",
}


def _plain_words(text: str) -> str:
    """A part's letter is left out: it changes when another part comes before it."""
    letters = unicodedata.normalize("NFKD", re.sub(r"^\w\) ", "", text)).encode("ascii", "ignore").decode()
    return "-".join(re.findall(r"\w+", letters.lower()))[:LONGEST_STEM].strip("-")


def _answers(role: type[AnyCell], code: str) -> list[str]:
    if role is cells.TestCell:
        return sorted(names_checked(code), key=lambda name: re.findall(r"\w+", code).index(name))
    return list(names_bound_in(code)) if role in (cells.AnswerCell, cells.CodeAnswer) else []


def _from_content(entry: CellToLabel, checked: set[str]) -> str:
    if "parameters" in entry.tags:
        return "data"
    names = sorted(_answers(entry.role, entry.stored.source), key=lambda name: name not in checked)
    return f"{_plain_words(names[0] if names else entry.part.title) or 'opening'}-{_ENDINGS[entry.role]}"


def _questions(texts: Iterable[tuple[type[AnyCell], str]]) -> list[list[str]]:
    """The words by which each cell is known. A written answer is known by its question too."""
    words, above = [], ""
    for role, text in texts:
        words.append(re.findall(r"\w+", f"{above} {text}" if role is cells.WrittenAnswer else text))
        above = text if role is cells.TextCell else above
    return words


def _likeness(entry: CellToLabel, built: AnyCell, words: list[str], built_words: list[str]) -> float:
    """0 if they are not the same cell. Its answers' names count most, then its words, then its heading."""
    text = difflib.SequenceMatcher(None, words, built_words, autojunk=False).ratio()
    names = set(_answers(entry.role, entry.stored.source))
    built_names = set(_answers(entry.role, built.source))
    shared = len(names & built_names) / len(names | built_names) if names else 0
    same_part = _plain_words(entry.part.title) == _plain_words(built.part.title)
    if not (shared or same_part or (text >= ALIKE and not names)):
        return 0
    return 4 * shared + 2 * text + same_part / 2


def _recall(entries: list[CellToLabel], built: Notebook) -> None:
    """A cell that was built before takes back the id that it had."""
    words = _questions((entry.role, entry.stored.source) for entry in entries)
    built_words = _questions((type(cell), cell.source) for cell in built.cells)
    pairs = [
        (_likeness(entry, cell, own, theirs), entry, cell)
        for entry, own in zip(entries, words, strict=True)
        for cell, theirs in zip(built.cells, built_words, strict=True)
        if entry.is_new and type(cell) is entry.role and cell.id != INSTRUCTIONS_ID
    ]
    for likeness, entry, cell in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness and not entry.id and all(other.id != cell.id for other in entries):
            entry.id = cell.id


def give_ids(entries: list[CellToLabel], built: Notebook | None) -> None:
    """A new cell never takes the id of one that is gone, whose marks are not its own."""
    if built:
        _recall(entries, built)
    taken = {entry.id for entry in entries} | {cell.id for cell in (built.cells if built else [])}
    checked = {name for entry in entries for name in names_checked(entry.stored.source)}
    for entry in entries:
        if entry.is_new and not entry.id:
            stem = _from_content(entry, checked)
            candidates = itertools.chain([stem], (f"{stem}-{rank}" for rank in itertools.count(2)))
            entry.id = next(name for name in candidates if name not in taken)
            taken.add(entry.id)
