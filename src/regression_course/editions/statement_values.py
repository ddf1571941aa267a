"""`<<expression>>` in a statement, or in a lesson's prose. It sees only the provided cells above."""

import re
from collections.abc import Mapping, Sequence, Set

from regression_tutor.text import fill, french

from ..model.cells import AnyCell, Cell, HandMarked, Provided, Task, TextCell
from ..model.errors import CellError
from ..model.notebook import DataSet, Notebook
from ..running.runner import Run
from ..running.steps import Step
from ..running.syntax import names_bound_in
from ..sandbox.process import StudentProcess

VALUE = re.compile(r"<<(.+?)>>")
_PARAGRAPH = re.compile(r"#+ [^\n]*\n+|(?:```.*?```|\$\$.*?\$\$|.)+?(?:\n\s*\n|\Z)", re.DOTALL)
_PICTURE = re.compile(r"!\[[^\]\n]*\]\([^\n]*\)|<img\s[^<>]*>")
_ONLY_IN_MARKDOWN = re.compile(rf"{_PICTURE.pattern}|\]\(\.\./")
_WHAT_IT_SEES = (
    "A <<value>> sees the variables of the provided cells above it, and neither answers nor tests."
)

Texts = dict[str, str]  # Filled paragraphs, by `Cell.paragraph_id`.


def template_of(text: str) -> list[str]:
    """The paragraphs of a text that holds values. Raises ValueError if one stands where it cannot."""
    if not VALUE.search(text):
        return []
    paragraphs = _PARAGRAPH.findall(text)
    for heading in re.findall(r"^##? .*", text, flags=re.MULTILINE):
        if value := VALUE.search(heading):
            raise ValueError(f"a heading is the same for everyone: put {value[0]} in the text below it.")
    return paragraphs


def _holding_values(cell: Cell) -> dict[str, str]:
    ranked = enumerate(cell.template)
    return {cell.paragraph_id(rank): paragraph for rank, paragraph in ranked if VALUE.search(paragraph)}


class FillingRun(Run):
    """Writes its own numbers into the `released` text of its notebook's statements."""

    def __init__(self, notebook: Notebook, steps: list[Step], process: StudentProcess, draws: bool) -> None:
        super().__init__(notebook, steps, process, draws)
        self.texts: Texts = {}
        self.data: dict[str, object] = {}  # as the data cell left them
        self._waiting = {
            place: step.cell for place, step in enumerate(steps) if step.cell and step.cell.template
        }
        self._provided: dict[str, object] = {}  # Hidden tests share the namespace, and must not show.

    def run(self, pinned: Mapping[str, object] | None = None) -> Run:
        super().run(pinned)
        self._fill_above(len(self.steps))
        return self

    def _courses_cell(self, position: int, cell: AnyCell) -> None:
        self._fill_above(position)
        before = dict(self.namespace) if self._waiting and isinstance(cell, Provided) else None
        super()._courses_cell(position, cell)
        if isinstance(cell, Provided) and cell.is_data:
            names = names_bound_in(cell.source)
            self.data = {name: self.namespace[name] for name in names if name in self.namespace}
        if before is not None:
            changed = (name for name, value in self.namespace.items() if before.get(name, ...) is not value)
            self._provided |= {name: self.namespace[name] for name in changed}

    def _first_failure(self, paragraph: str) -> str:
        for value in VALUE.finditer(paragraph):
            try:
                fill(value[0], self._provided)
            except Exception as error:
                return f"{value[0]} fails with {error!r}"
        return "a <<value>> fails"

    def _fill_above(self, position: int) -> None:
        for place in [place for place in self._waiting if place < position]:
            cell = self._waiting.pop(place)
            for key, paragraph in _holding_values(cell).items():
                try:
                    self.texts[key] = french(
                        fill(paragraph, self._provided)
                    )  # Plain text, which can be stored.
                except Exception:
                    self.errors[cell.id] = f"{self._first_failure(paragraph)}. {_WHAT_IT_SEES}"
            ranked = enumerate(cell.template)
            cell.filled = [self.texts.get(cell.paragraph_id(rank), paragraph) for rank, paragraph in ranked]
            cell.released = "".join(cell.filled)


def check_free_of_answers(untouched: FillingRun, solved: FillingRun) -> None:
    for cell in untouched.notebook.cells:
        if any(untouched.texts.get(key) != solved.texts[key] for key in _holding_values(cell)):
            problem = "a <<value>> in it changes with the student's answers, and would give them away."
            raise CellError(untouched.notebook.name, cell.id, problem)


def changing_paragraphs(runs: Sequence[FillingRun]) -> set[str]:
    return {key for run in runs for key, text in run.texts.items() if text != runs[0].texts[key]}


def for_everyone(cell: Cell, changing: Set[str]) -> str:
    """Its text, for a place that cannot tell whose numbers to show. Those that differ leave a gap."""
    if not changing & _holding_values(cell).keys():
        return cell.released
    pairs = enumerate(zip(cell.template, cell.filled, strict=True))
    return "".join(
        VALUE.sub("…", template) if cell.paragraph_id(rank) in changing else filled
        for rank, (template, filled) in pairs
    )


def set_prompts(notebook: Notebook, changing: Set[str] = frozenset()) -> None:
    """A question marked by hand is the last paragraph above it."""
    above = ""
    for cell in notebook.cells:
        if isinstance(cell, HandMarked):
            paragraphs = (
                (for_everyone(cell, changing) if isinstance(cell, Task) else above).strip().split("\n\n")
            )
            question = next((each for each in reversed(paragraphs) if _PICTURE.sub("", each).strip()), "")
            cell.prompt, above = re.sub(r"^(#+ +|---\n)", "", question, flags=re.MULTILINE), ""
        elif isinstance(cell, TextCell):
            above = for_everyone(cell, changing)


def varying_texts(pool: Sequence[tuple[DataSet, FillingRun]]) -> list[Texts]:
    """For each data set, the paragraphs that are not the same in all. A code cell will show them."""
    runs = [run for _, run in pool]
    keys = changing_paragraphs(runs)
    for cell in runs[0].notebook.cells if keys else ():
        for paragraph in (text for key, text in _holding_values(cell).items() if key in keys):
            if isinstance(cell, Task) or _ONLY_IN_MARKDOWN.search(paragraph):
                place = "a text cell above the task" if cell.graded else "a paragraph with no picture or link"
                problem = f"a <<value>> in it differs between students: put it in {place}."
                raise CellError(runs[0].notebook.name, cell.id, problem)
    return [{key: text.strip() for key, text in run.texts.items() if key in keys} for run in runs]


def with_texts(pool: Sequence[tuple[DataSet, FillingRun]]) -> list[DataSet]:
    """The data sets as a handout holds them."""
    return [data | texts for (data, _), texts in zip(pool, varying_texts(pool), strict=True)]


def keep_texts(notebook: Notebook, pool: Sequence[tuple[DataSet, FillingRun]]) -> None:
    """For the personal edition. Its review and feedback must not quote the sheet's numbers."""
    notebook.pool_texts = varying_texts(pool)
    set_prompts(notebook, changing_paragraphs([run for _, run in pool]))
