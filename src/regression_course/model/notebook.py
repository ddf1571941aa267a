"""One exercise: its parts, answers, points, rubrics and data."""

import itertools
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from regression_language import students

from ..disk.files import NotebookJson
from .cells import FOLDED, AnswerCell, AnyCell, Cell, Identity, Part, Provided

IDENTIFIER = "identifiant"  # As in the tutor, which is too slow to import here.

PYTHON_KERNEL: NotebookJson = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}

DataSet = dict[str, Any]  # By name, values as `regression_tutor.values.encode` writes them.
Role = TypeVar("Role", bound=Cell)


def as_code(value: object) -> str:
    """Python for an encoded value. Raises ValueError for one that cannot be written out."""
    match value:
        case {"array": entries}:
            return f"np.array({entries!r})"
        case {"tuple": list(items)}:
            return f"({''.join(f'{as_code(item)}, ' for item in items).rstrip()})"
        case {"dict": list(pairs)}:
            return "{" + ", ".join(f"{as_code(key)}: {as_code(item)}" for key, item in pairs) + "}"
        case list(items):
            return f"[{', '.join(map(as_code, items))}]"
        case dict():
            raise ValueError("only numbers, text, arrays, lists, tuples and dicts can be drawn")
    return repr(value)


def folded(code: str) -> str:
    """JupyterLab shows the first line of a folded cell."""
    caption = students.gettext("Provided cell: run it.")
    return f"# {caption}\n{code}"


def _cut(cell: AnyCell, changing: list[str], data: str) -> list[AnyCell]:
    """A statement in pieces, the last with its id. Code shows the `changing` paragraphs, from `data`."""
    pieces: list[AnyCell] = []
    for rank, (template, filled) in enumerate(zip(cell.template, cell.filled, strict=True)):
        if (key := cell.paragraph_id(rank)) in changing:
            source, released = f"tutor.show({template!r})", folded(f'tutor.show({data}["{key}"])')
            pieces.append(Provided(id=key, source=source, released=released, metadata=FOLDED, part=cell.part))
        elif pieces and not pieces[-1].is_code:
            pieces[-1].released += filled
        else:
            pieces.append(replace(cell, id=key, released=filled, template=[], filled=[], metadata={}))
    pieces[-1].id = cell.id
    for piece in pieces:
        label = cell.metadata["nbgrader"] | {"grade_id": piece.id, "cell_type": piece.cell_type}
        piece.metadata = cell.metadata | piece.metadata | {"nbgrader": label}
    return pieces


class Notebook(msgspec.Struct, kw_only=True):
    name: str
    title: str
    cells: list[AnyCell]
    metadata: NotebookJson = {}
    guided: bool = False  # It imports our packages: see `editions/guided.py`.
    labels: dict[str, str] = {}  # of the answers that it declares, by name
    pool: list[DataSet] = []  # personal data sets, if any were handed out
    pool_answers: list[dict[str, list[float]]] = []
    pool_texts: list[dict[str, str]] = []  # for each set, the paragraphs that differ, by `Cell.paragraph_id`
    language: str = "fr"  # of what the build wrote in it
    source_digest: str = ""
    digest: str = ""  # of all of the above
    # Copies and marks of earlier builds are still about.
    earlier_data: list[str] = []  # their data cells
    earlier_text: list[str] = []  # their lines, since reworded
    earlier_digests: list[str] = []

    def every(self, role: type[Role]) -> list[Role]:
        return [cell for cell in self.cells if isinstance(cell, role)]

    @property
    def has_code(self) -> bool:
        return any(cell.is_code for cell in self.cells)

    @property
    def graded_cells(self) -> list[AnyCell]:
        return [cell for cell in self.cells if cell.graded]

    @property
    def parts(self) -> list[tuple[Part, list[AnyCell]]]:
        return [(part, list(cells)) for part, cells in itertools.groupby(self.cells, lambda cell: cell.part)]

    @property
    def data_cell(self) -> Provided | None:
        return next((cell for cell in self.every(Provided) if cell.is_data), None)

    @property
    def points(self) -> float:
        return sum(cell.points for cell in self.cells)

    @property
    def short_name(self) -> str:
        return self.name.split("_")[0] if self.guided else self.name

    def solution(self, name: str) -> str:
        """The code of the cell that gives this answer."""
        return next((cell.solution for cell in self.every(AnswerCell) if name in cell.names), "")

    def with_data(self, data: DataSet) -> "Notebook":
        """The same notebook on other numbers."""
        return self.with_data_cell("\n".join(f"{name} = {as_code(value)}" for name, value in data.items()))

    def with_data_cell(self, source: str) -> "Notebook":
        """Its statements with `<<values>>` are copies, which a rehearsal fills anew."""
        data_cell = self.data_cell
        cells = [replace(cell, source=source) if cell is data_cell else cell for cell in self.cells]
        return replace(self, cells=[replace(cell) if cell.template else cell for cell in cells])

    def reading_data_from(
        self, expression: str, keys: list[str], above: list[AnyCell], kept_in: str = ""
    ) -> "Notebook":
        """The same notebook, which takes its numbers, and the paragraphs that hold them, from a dictionary.

        With `kept_in`, those paragraphs read that variable, and the expression runs only once.
        """
        variable = kept_in or students.gettext("dataset")
        lines = (f'{name} = {variable}["{name}"]' for name in keys if name.isidentifier())
        data_cell, cells = self.data_cell, list[AnyCell]()
        for cell in self.cells:
            if cell is data_cell:
                cells += [*above, replace(cell, released="\n".join([f"{variable} = {expression}", *lines]))]
            elif any(cell.paragraph_id(rank) in keys for rank in range(len(cell.template))):
                cells += _cut(cell, keys, kept_in or expression)
            else:
                cells.append(cell)
        return replace(self, cells=cells)

    @property
    def handed_out_pool(self) -> list[DataSet]:
        texts = self.pool_texts or [{}] * len(self.pool)
        return [data | paragraphs for data, paragraphs in zip(self.pool, texts, strict=True)]

    def personal_edition(self) -> "Notebook":
        expression = f'tutor.personal_data("{self.name}", {IDENTIFIER})'
        keys = [*self.pool[0], *(self.pool_texts[0] if self.pool_texts else ())]
        with students.speaking(self.language):  # Grading makes it again, whatever the setting is by then.
            request = students.gettext("Your student number or e-mail address, between the quotation marks:")
            stub = f'# {request}\n{IDENTIFIER} = ""'
            identity = Identity(id=IDENTIFIER, source=stub, released=stub, metadata={"deletable": False})
            return self.reading_data_from(expression, keys, [identity], kept_in="donnees")
