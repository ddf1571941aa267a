"""What a check tells the student that it did not read, while they are there to mend it."""

import contextlib
import json
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from regression_language import N_, students

from .forms import Form, Reading
from .names import is_a_check
from .reader.passages import Passage, feeding, passages, without_prompts
from .text import simplified

MOST_NOTEBOOKS_OPENED = 30
WRITTEN_STUB = N_("*Your answer: double-click here, and replace this line.*")
_STUBS = ("", "votrereponse", "youranswer", "youranswerhere")


def _cells_of(names: Collection[str], cells: Sequence[str]) -> list[str]:
    """The cell that was run last, and the one that last gave each answer."""
    latest = (
        next((cell for cell in reversed(cells) if re.search(rf"(?m)^\s*(def )?{name}\s*[=≈(]", cell)), "")
        for name in names
    )
    return list(dict.fromkeys([*latest, *cells[-1:]]))


def prompts_of(forms: Collection[Form]) -> list[str]:
    """The comments that a handout may have around their blanks, whatever its language."""

    def prompts() -> list[str]:
        prompted = (form for form in forms if form.prompt())
        return [line for form in prompted for line in (f"# {form.prompt()}", *form.prompt_above())]

    return [line for lines in students.in_every_language(prompts) for line in lines]


def _own_text(cell: str, forms: Mapping[str, Form]) -> str:
    """Less the prompts beside its blanks, and the description of its function."""
    return without_prompts(re.sub(r'(?<=:\n)( +)""".*"""', r"\1pass", cell), prompts_of(forms.values()))


def _is_worth_telling(passage: Passage, readings: Mapping[str, Reading]) -> bool:
    """A check knows no mark. While no answer is lacking, it keeps quiet about working and plain comments."""
    if passage.kind == "look" or (
        passage.kind == "prose" and passage.is_idle and not passage.may_hold_a_number
    ):
        return False
    if any(reading.state != "recorded" for reading in readings.values()):
        return True
    if passage.kind == "prose":
        return passage.may_hold_a_number or not passage.text.startswith("#")
    return bool(passage.sets & readings.keys())


def unread_passages(
    readings: Mapping[str, Reading], cells: Sequence[str], forms: Mapping[str, Form]
) -> list[str]:
    is_complete = all(reading.state == "recorded" for reading in readings.values())
    unread: list[str] = []
    for cell in _cells_of(readings, cells):
        found = passages(_own_text(cell, forms), forms)
        giving = {name: passage for passage in found for name in passage.sets & readings.keys()}
        used = feeding(list(giving.values()), found)
        for passage in found if giving or not is_complete else ():
            if passage not in used and _is_worth_telling(passage, readings):
                unread.append(passage.text)
    return list(dict.fromkeys(unread))


def _saved_cells(forms: Collection[str]) -> list[dict[str, Any]]:
    """A kernel sees no text cell, so they are read from the notebook's file, if it can be told which."""
    named = Path(Path(os.environ.get("JPY_SESSION_NAME", "")).name)
    found = []
    for path in [named] if named.is_file() else sorted(Path.cwd().glob("*.ipynb"))[:MOST_NOTEBOOKS_OPENED]:
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            cells = [
                {**cell, "source": "".join(cell["source"])} for cell in json.loads(path.read_bytes())["cells"]
            ]
            declared = "".join(cell["source"] for cell in cells if "expect(" in cell["source"])
            if all(f"{name}=" in declared for name in forms):
                found.append(cells)
    return found[0] if len(found) == 1 else []


def blank_written_answers(names: Collection[str], forms: Collection[str]) -> Iterator[str]:
    """The headings of those that stand above the next check."""
    cells, heading, is_past = _saved_cells(forms), "", False
    stubs = {*_STUBS, *students.in_every_language(lambda: simplified(students.gettext(WRITTEN_STUB)))}
    for cell, following in zip(cells, [*cells[1:], None], strict=False):
        source, settings = cell["source"], cell.get("metadata", {}).get("nbgrader", {})
        heading = next(iter(re.findall(r"(?m)^## +([^(\n]*\)?[^(\n]*)", source)[-1:]), heading).strip()
        if is_a_check(source) and settings:
            if is_past:
                return
            is_past = all(f'"{name}"' in source for name in names)
        is_answered_below = following is not None and "nbgrader" not in following.get("metadata", {})
        is_written = settings.get("solution") and cell.get("cell_type") == "markdown"
        if is_written and simplified(source) in stubs and not is_answered_below:
            yield heading
