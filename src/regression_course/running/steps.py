"""A notebook as it is to be run: the course's cells, and the student's among them."""

import functools
import re
import unicodedata
from dataclasses import dataclass, field

from ..disk.files import NotebookJson
from ..model.cells import AnyCell, CellType, Editable

_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")
BLANK_LINE = re.compile(r"^\w+ *= *\.\.\. *(#.*)?$", re.MULTILINE)


@functools.lru_cache(maxsize=4096)
def squeezed(text: str) -> str:
    """The same whatever an editor did to spaces, accents' encoding and typography."""
    return "".join(unicodedata.normalize("NFKC", text).split()).translate(_PLAIN_PUNCTUATION)


@dataclass(eq=False)
class Step:
    """`cell` is None for a cell that the student added."""

    cell: AnyCell | None
    source: str
    is_code: bool
    attachments: NotebookJson = field(default_factory=dict)  # pictures that the student pasted in

    @property
    def is_work(self) -> bool:
        return self.cell is None or self.cell.is_work

    @property
    def is_untouched(self) -> bool:
        return self.cell is not None and squeezed(self.source) in ("", squeezed(self.cell.released))

    @property
    def written(self) -> str:
        """What the student wrote. A line left as `a = ...` must not erase an answer given in another cell."""
        return "" if self.is_untouched else BLANK_LINE.sub("", self.source)

    def as_json(self, position: int, outputs: list[NotebookJson]) -> NotebookJson:
        cell_type: CellType = "code" if self.is_code else "markdown"
        cell = self.cell or Editable(id=f"added-{position}", cell_type=cell_type, source="", released="")
        return cell.as_json(self.source or cell.released, outputs)
