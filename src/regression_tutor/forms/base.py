"""What every form of answer can be asked."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from regression_language import phrases

from ..reader.tokens import bare
from ..text import written
from ..values import Doubt, Noted, Refused, TextsInNoOrder, Unordered, Unreadable

LONGEST_STUB_LINE = 88  # Beyond that, JupyterLab scrolls the cell sideways.


@dataclass(frozen=True)
class Reading:
    state: Literal["missing", "unreadable", "recorded"]
    value: Any = None
    text: str = ""
    note: str = ""
    doubtful: bool = False  # Unreadable, yet an attempt: a person should look at it.
    before_rounding: float | None = None  # What the working on its line gives.


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return value.strip() in ("", "...", "…")
    return value is ... or (isinstance(value, list | tuple) and all(map(is_blank, value)))


@dataclass(frozen=True)
class Blank:
    """The place for an answer on paper: a row of cells, options to tick, or else one box."""

    cells: int = 0
    options: tuple[str, ...] = ()
    lines: int = 1  # How many lines of equal length the cells make.


class Form:
    """`label` names the answer on paper and in feedback; it is Markdown."""

    decimals = 2
    on_paper = True  # It can be answered with a pen.
    ordered = True  # If not, a set will do for a list.
    is_code = False  # The answer is shown as the student's code, and not as a value.
    reads_lines = False  # Its line may be written as on paper: see `read_line`.
    converts_text = False  # Its name then holds the value meant, also when the line is in quotes.
    reads_equation = False  # Its function's body may be written as on paper.
    is_list = False  # On its line, a semicolon separates values.
    kind: ClassVar[type | None] = None  # Its judge, wherever the marking package is.

    def __init__(self, label: str) -> None:
        self.label = label

    def read(self, given: Any) -> Reading:
        if is_blank(given):
            return Reading("missing")
        if isinstance(given, TextsInNoOrder) and self.ordered:
            given = Unreadable(phrases.gettext("a set has no order: write a list"), True)
        if isinstance(given, Unordered) and not self.ordered:
            given = given.members
        if isinstance(given, Unreadable):
            return Reading("unreadable", note=given.reason, doubtful=given.doubtful)
        try:
            value = self.parse(given)
        except Refused as refusal:
            return Reading("unreadable", note=str(refusal), doubtful=isinstance(refusal, Doubt))
        note = given.note if isinstance(given, Noted) else ""
        exact = getattr(given, "before_rounding", None)
        return Reading("recorded", value, self.write(value), note, before_rounding=exact)

    def parse(self, given: Any) -> Any:
        raise NotImplementedError

    def read_line(self, text: str, names: Mapping[str, Any] | None) -> tuple[Any, str]:
        """The value of a line that Python does not read as an answer, and a note on how it was read."""
        return self.parse(bare(text)), ""

    def decimals_for(self, value: Any) -> int:
        """The decimal place at which an answer of this size is judged."""
        return self.decimals

    def precision(self) -> str:
        """Ends the sentence "it takes…"."""
        return phrases.ngettext("{count} decimal place", "{count} decimal places", self.decimals)

    def write(self, value: Any) -> str:
        return written(value, self.decimals + 2)

    def prompt(self) -> str:
        """The comment beside the name in an answer cell."""
        return ""

    def long_prompt(self) -> str:
        return self.prompt()

    def prompt_above(self) -> list[str]:
        """The prompt as comments above the names, when it is too long to stand beside one."""
        lines = [""]
        for piece in re.split(r"(?<=,) ", self.long_prompt()):
            if lines[-1] and len(f"# {lines[-1]} {piece}") > LONGEST_STUB_LINE:
                lines.append("")
            lines[-1] = f"{lines[-1]} {piece}".strip()
        return [f"# {line}" for line in lines]

    def blank(self) -> Blank:
        return Blank()
