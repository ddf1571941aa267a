"""The commonest slips as slides for the lecture hall. They are on the sheet's numbers, and name nobody."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from regression_language import students
from regression_marking.question import Question

from ..disk import files
from ..disk.files import NotebookJson
from ..editions import pictures
from ..editions.rehearsal import rehearsing
from ..editions.typesetting import LINK_TO_NOTEBOOK
from ..editions.versions import Variant
from ..model.cells import Cell, Provided, TestCell, TextCell
from ..model.course import Course
from ..model.errors import CourseError
from ..model.master import Master
from ..store.final.standing import standings
from ..views.markup import TEMPLATES, markdown
from ..views.statement import statement
from .deadlines import refuse_unless_closed
from .report import Item, commonest_slips, items_of

MOST_SLIDES = 8


@dataclass
class Slide:
    title: str
    statement: list[Markup]
    question: Question
    right: str
    slip: str
    wrong: str  # what it most often gave on these numbers, if that is known
    share: float  # of the copies in which this answer is marked


def _picture(address: str) -> Markup:
    return Markup('<img alt="" src="{}">').format(address)


def _shown(output: NotebookJson) -> Markup:
    data = output.get("data", {})
    if "text/markdown" in data:
        return markdown(data["text/markdown"])
    if "image/png" in data:
        return _picture(f"data:image/png;base64,{data['image/png']}")
    text = output.get("text") or data.get("text/plain")
    return Markup("<pre>{}</pre>").format(text) if text else Markup()


def _text(cell: Cell) -> Markup:
    """What stands under its part's heading."""
    text = cell.released.rpartition(f"## {cell.part.heading}")[2] if cell.part.heading else cell.released
    return markdown(LINK_TO_NOTEBOOK.sub(r"\1", pictures.replaced(text, lambda address: "")))


def _statement(variant: Variant, name: str, source: Path) -> Iterator[Markup]:
    """The data, then the part that asks for this answer."""
    notebook = variant.untouched.notebook
    test = next(cell for cell in notebook.every(TestCell) if name in cell.names)
    parts = [cell.part for cell in (notebook.data_cell, test) if cell]
    for cell in notebook.cells[: notebook.cells.index(test)]:
        if cell.part in parts and isinstance(cell, TextCell):
            yield _text(cell)
        elif cell.part in parts and isinstance(cell, Provided):
            yield from map(_shown, variant.untouched.shown(cell))
    yield from map(_picture, statement(notebook, test, source).pictures)


def _slide(variant: Variant, item: Item, slip: str, source: Path) -> Slide:
    question = variant.solved.marked[item.name].question
    right, share = question.kind.write_expected(question), item.slips[slip] / len(item.shares)
    wrong = next((value for value, _ in item.given[slip, right].most_common(1) if right), "")
    shown = list(_statement(variant, item.name, source))
    return Slide(item.notebook.title, shown, question, right, slip, wrong, share)


def write_slides(course: Course, assignment: str, force: bool = False) -> Path:
    """They give answers away, so they wait, as feedback's solutions do, until nobody may hand in."""
    master = Master.load(course, assignment)
    if not force and not master.is_exam:  # An exam has no slips, which is said below.
        refuse_unless_closed(course, assignment, "slides")
    slips = commonest_slips(items_of(master, standings(course, master)))[:MOST_SLIDES]
    if not slips:
        raise CourseError(f"No slides were written, since no copy of {assignment} has a known slip.")
    source, variants, slides = course.folder("source") / assignment, dict[str, Variant](), []
    with rehearsing(course, assignment) as rehearser:
        for _, item, slip in slips:
            if item.notebook.name not in variants:
                variants[item.notebook.name] = Variant.of(0, rehearser.rehearse(item.notebook), rehearser)
            slides.append(_slide(variants[item.notebook.name], item, slip, source))
    slides.sort(key=lambda slide: -slide.share)
    page = TEMPLATES.get_template("slides.html").render(
        _=students.gettext, language=students.language, assignment=assignment, slides=slides
    )
    path = course.root / "reports" / f"{assignment}-slides.html"
    files.write(path, page)
    return path
