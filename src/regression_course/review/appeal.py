"""All of one student's answers and marks, as an appeal needs them."""

from collections.abc import Iterator

import msgspec

from regression_language import staff

from ..disk.files import fenced
from ..model.cells import Cell, RubricPoint
from ..model.findings import Answer
from ..model.notebook import Notebook
from ..store.final.copies import MarkedCopy
from ..store.final.standing import Standing, worth
from ..views.markup import TEMPLATES, inline, markdown, students_markdown
from .groups import Member, member_of, picture_addresses, right_answer, rubric_lines
from .wording import verdict_in_words


class OwnMark(msgspec.Struct, kw_only=True):
    notebook: str
    cell: str
    answer: str = ""  # the name of an automatic answer that could not be read
    title: str
    html: str = ""
    model: str = ""
    pictures: list[str] = []
    points: float
    automatic: float | None = None
    earned: float | None = None
    cancelled: str = ""
    rubric: list[RubricPoint] = []
    member: Member


class OwnNotebook(msgspec.Struct):
    name: str
    title: str
    copy: str
    earned: float | None
    points: float
    marks: list[OwnMark]


def _ruling(standing: Standing, notebook: Notebook, copy: MarkedCopy, cell: Cell, answer: Answer) -> OwnMark:
    return OwnMark(
        notebook=notebook.name,
        cell=answer.cell,
        answer=answer.name,
        title=str(inline(staff.gettext("`{name}`, which a person rules on", name=answer.name))),
        html=str(students_markdown(fenced(answer.typed))),
        model=right_answer(notebook, answer),
        points=answer.out_of,
        earned=copy.points_of(answer),
        member=member_of(standing, copy, cell, answer.name),
    )


def _marks(standing: Standing, notebook: Notebook, cell: Cell) -> Iterator[OwnMark]:
    copy = standing.copies.get(notebook.name)
    own = OwnMark(
        notebook=notebook.name,
        cell=cell.id,
        title=str(inline(" · ".join(filter(None, [cell.part.title, f"`{cell.id}`"])))),
        points=cell.points,
        cancelled=staff.gettext(outcome)
        if (outcome := standing.cancelled.get((notebook.name, cell.id)))
        else "",
        rubric=rubric_lines(cell),
        member=member_of(standing, copy, cell),
    )
    if copy is None:
        yield own
        return
    record, mark = copy.record, copy.marks[cell.id]
    answers = copy.answers_in(cell.id)
    own.automatic, own.earned = mark.automatic, mark.points
    own.pictures = picture_addresses(standing, record.pictures.get(cell.id, []))
    if cell.by_hand:
        own.html = str(students_markdown(record.texts.get(cell.id, "")))
        own.model = str(markdown(record.models.get(cell.id, "")))
    else:
        own.html = TEMPLATES.get_template("review/answers.html").render(
            answers=answers, record=record, verdict=verdict_in_words, _=staff.gettext
        )
    yield own
    if mark.by_hand is None and not mark.cancelled:
        ruled = (
            each for each in answers if each.is_doubtful or copy.given(cell.id, each.name).score is not None
        )
        yield from (_ruling(standing, notebook, copy, cell, answer) for answer in ruled)


def own_notebook(standing: Standing, notebook: Notebook) -> OwnNotebook:
    copy = standing.current_copies.get(notebook.name)
    return OwnNotebook(
        notebook.name,
        str(inline(notebook.title)),
        copy.id if copy and copy.record.handed_in else "",
        copy.points if copy and copy.complete else None,
        worth(notebook, standing.cancelled),
        [mark for cell in notebook.graded_cells for mark in _marks(standing, notebook, cell)],
    )
