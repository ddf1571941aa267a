"""The fields of a page, and where in the notebook's cells their text goes."""

import re
from collections.abc import Mapping
from typing import Literal

import msgspec

from regression_language import students
from regression_tutor.forms import Choice, Form, Number, Percent, Row, Several
from regression_tutor.text import french

from ...model.cells import AnswerCell, AnyCell, CodeAnswer, Task, WrittenAnswer
from ...model.notebook import Notebook
from . import markup

_BLANK_LINE = re.compile(r"(\w+) = \.\.\.(?:\s*#.*)?")
_BLANK_RETURN = re.compile(r"(?s)(def \w+\((.*?)\):.*\n +return )\.\.\.")


class PageAnswer(msgspec.Struct, omit_defaults=True):
    """One answer as the scripts know it. It holds nothing of the right one."""

    name: str
    kind: Literal["numbers", "options", "equation", "code", "text"]
    label: str  # HTML
    part: str = ""  # the title of its part
    size: int = 1  # of its boxes
    columns: int = 0  # of a matrix
    decimals: int = 0  # that its boxes have room for
    is_list: bool = False
    is_percent: bool = False
    options: list[str] = []
    stub: str = ""  # the code that a text area starts with
    note: str = ""
    checked: list[str] = []  # the names that Python's check is asked about, for code


class CellPiece(msgspec.Struct, omit_defaults=True):
    """Text of a cell: `before`, then the answer as it is written, or else `blank`."""

    before: str
    name: str = ""
    blank: str = ""


class WorkCell(msgspec.Struct, omit_defaults=True):
    id: str  # Jupyter's
    places: list[CellPiece]
    is_below: bool = False  # A task is locked, and its answer goes in a new cell.


def _boxes(name: str, form: Form) -> PageAnswer | None:
    """None for an answer that takes code."""
    label, blank = markup.inline(form.label), form.blank()
    if not form.on_paper:
        return None
    if isinstance(form, Choice):
        several = isinstance(form, Several)
        note = students.gettext("Several may be right.") if several else ""
        return PageAnswer(name, "options", label, is_list=several, options=list(blank.options), note=note)
    if isinstance(form, Row):
        columns = form.shape[1] if hasattr(form, "shape") else 0
        return PageAnswer(
            name, "numbers", label, size=blank.cells, columns=columns, decimals=form.decimals, is_list=True
        )
    if isinstance(form, Percent):
        return PageAnswer(
            name,
            "numbers",
            label,
            is_percent=True,
            note=students.gettext("As a percentage: 12.5 for a proportion of 0.125."),
        )
    return (
        PageAnswer(name, "numbers", label, note=french(form.prompt())) if isinstance(form, Number) else None
    )


def _code(
    stub: str, names: list[str], forms: Mapping[str, Form], cell: AnyCell
) -> tuple[PageAnswer, CellPiece]:
    name = names[0] if names else cell.id
    label = " · ".join(markup.inline(forms[each].label) for each in names) or students.gettext("Your code")
    if len(names) == 1 and forms[name].reads_equation and (found := _BLANK_RETURN.fullmatch(stub)):
        answer = PageAnswer(name, "equation", label, note=f"{name}({found[2]}) =", checked=names)
        return answer, CellPiece(found[1], name, "...")
    return PageAnswer(name, "code", label, stub=stub, checked=names), CellPiece("", name, stub)


def _of_answer_cell(
    cell: AnswerCell, forms: Mapping[str, Form], takes_code: bool
) -> tuple[list[PageAnswer], list[CellPiece]]:
    """Blank lines above the first code or under the last become boxes. The code between is typed."""
    lines = cell.released.splitlines()
    boxes: dict[int, PageAnswer] = {}
    for rank, line in enumerate(lines):
        found = None if takes_code else _BLANK_LINE.fullmatch(line)
        if found and found[1] in forms and (answer := _boxes(found[1], forms[found[1]])):
            boxes[rank] = answer
    code = [
        rank for rank, line in enumerate(lines) if rank not in boxes and line.strip()[:1] not in ("", "#")
    ]
    typed = range(code[0], code[-1] + 1) if code else range(0 if boxes else len(lines))
    boxed = [answer.name for rank, answer in boxes.items() if rank not in typed]
    answers, places, above = [], [], ""
    for rank, line in enumerate(lines):
        if rank in typed[1:]:
            continue
        if rank in typed:
            names = [name for name in cell.names if name in forms and name not in boxed]
            answer, place = _code("\n".join(lines[typed.start : typed.stop]), names, forms, cell)
        elif rank in boxes:
            answer, place = boxes[rank], CellPiece(f"{boxes[rank].name} = ", boxes[rank].name, "...")
        else:
            above += f"{line}\n"
            continue
        answers.append(answer)
        places.append(CellPiece(above + place.before, place.name, place.blank))
        above = "\n"
    return answers, places


def on_screen(notebook: Notebook) -> set[str]:
    """The ids of the cells whose whole part needs a computer."""
    parts = (cells for _, cells in notebook.parts if cells[0].screen_only)
    return {cell.id for cells in parts for cell in cells}


def work_in(notebook: Notebook, forms: Mapping[str, Form]) -> dict[str, tuple[list[PageAnswer], WorkCell]]:
    """By the id of each cell that takes an answer."""
    found, needs_python = {}, on_screen(notebook)
    for cell in notebook.cells:
        if isinstance(cell, AnswerCell):
            answers, places = _of_answer_cell(cell, forms, cell.id in needs_python or cell.screen_only)
        elif isinstance(cell, CodeAnswer):
            answer, place = _code(cell.released, [], forms, cell)
            answers, places = [answer], [place]
        elif isinstance(cell, WrittenAnswer | Task):
            answers = [PageAnswer(cell.id, "text", students.gettext("Your written answer"))]
            places = [CellPiece("", cell.id, cell.released)]
        else:
            continue
        for answer in answers:
            answer.part = markup.inline(cell.part.title)
        found[cell.id] = answers, WorkCell(cell.as_json("")["id"], places, isinstance(cell, Task))
    return found
