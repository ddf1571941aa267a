"""Several numbers: a row, a matrix or a data frame."""

import contextlib
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from regression_language import phrases

from ..reader.calculation import AMBIGUOUS_COMMAS
from ..reader.tokens import bare
from ..text import LONGEST_ROW_SHOWN, simplified
from ..values import Doubt, NotedArray, Refused
from .base import Blank, is_blank
from .numeric import Number, Numeric


def _refusal(given: Any) -> type[Refused]:
    is_attempt = isinstance(given, dict) or (isinstance(given, int | float) and not isinstance(given, bool))
    return Doubt if is_attempt and given == given else Refused


def _by_rank(given: dict[Any, Any]) -> list[Any] | None:
    """The values under keys that count upwards, such as 1, 3, 5 or "degré 1", "degré 3"."""
    found = [
        [key] if isinstance(key, int | float) else re.findall(r"\d+(?:\.\d+)?", str(key)) for key in given
    ]
    ranks = [float(each[0]) for each in found if len(each) == 1]
    return list(given.values()) if len(ranks) == len(given) and ranks == sorted(set(ranks)) else None


class Row(Numeric):
    """`labels` name the entries, so that a pandas Series or a dict may hold them in any order.

    If it is not `ordered`, it is a set of values, and is right or wrong as a whole.
    """

    is_list = True

    def __init__(
        self,
        label: str,
        length: int,
        decimals: int = 2,
        *,
        labels: Sequence[str] = (),
        ordered: bool = True,
        unit: str | None = None,
        units: Collection[str] = (),
    ) -> None:
        super().__init__(label, decimals, unit=unit, units=units)
        if len(labels) not in (0, length):
            raise ValueError(f"{length} values cannot have {len(labels)} labels")
        self.length, self.labels, self.ordered = length, [simplified(name) for name in labels], ordered
        self.on_paper = self.on_paper and length <= LONGEST_ROW_SHOWN

    def _by_label(self, names: Sequence[Any], values: Sequence[Any]) -> list[Any] | None:
        """One label may be the student's own, as `intercept` for `constante`: it takes the place left."""
        given = dict(zip((simplified(str(name)) for name in names), values, strict=False))
        others = [value for name, value in given.items() if name not in self.labels]
        if not len(values) == len(given) == len(self.labels) or len(others) > 1:
            return None
        return [given[name] if name in given else others[0] for name in self.labels]

    def parse(self, given: Any) -> Any:
        if isinstance(given, str):
            return self.read_line(given, None)[0]
        if type(given) is int and given == 0:  # « Elles sont toutes nulles. »
            given = [0] * self.length
        elif isinstance(given, dict):
            given = self._by_label(list(given), list(given.values())) or _by_rank(given) or given
        elif isinstance(given, NotedArray) and given.labels:
            given = self._by_label(given.labels, given.tolist()) or given
        elif hasattr(given, "columns") and given.shape[1] == 1:
            given = self._by_label(list(given.index), given.iloc[:, 0].tolist()) or given
        if hasattr(given, "shape"):
            given = np.atleast_1d(np.squeeze(np.asarray(given)))
            if given.ndim > 1:
                raise Doubt(
                    phrases.gettext(
                        "a row of {length} values is expected, not a {shape} table",
                        length=self.length,
                        shape=given.shape,
                    )
                )
            given = given.tolist()
        if isinstance(given, list | tuple) and len(given) == 1 < self.length and np.iterable(given[0]):
            return self.parse(given[0])  # `[y - y_pred]`
        if not isinstance(given, list | tuple):
            raise _refusal(given)(
                phrases.gettext(
                    "a list of {length} values is expected, in square brackets", length=self.length
                )
            )
        if len(given) != self.length:
            count = phrases.gettext(
                "{length} values are needed, and the line gives {given}", length=self.length, given=len(given)
            )
            split_by_commas = len(given) > self.length and sum(isinstance(item, int) for item in given) > 1
            if split_by_commas:
                count = phrases.gettext(
                    "{reason}; {advice}", reason=count, advice=phrases.gettext(AMBIGUOUS_COMMAS)
                )
            raise Doubt(count)
        return self._entries(given)

    def _entries(self, items: Sequence[Any]) -> Any:
        """An entry that is plainly no number becomes NaN, and costs only itself."""
        entries, refusal = np.full(len(items), np.nan), Refused(phrases.gettext("no value is filled in"))
        number = Number("", self.decimals, unit=self.unit, units=self.units)
        for position, item in enumerate(items):
            try:
                entries[position] = np.nan if is_blank(item) else number.parse(item)
            except Doubt:
                raise
            except Refused as error:
                refusal = error
        if np.isnan(entries).all():
            raise refusal
        return entries

    def prompt(self) -> str:
        return phrases.gettext("a list of {length} values", length=self.length)

    def blank(self) -> Blank:
        return Blank(cells=self.length)


class Frame(Row):
    """A data frame with these row and column labels, in any order. It is marked entry by entry."""

    on_paper = reads_lines = False

    def __init__(self, label: str, rows: Sequence[str], columns: Sequence[str], decimals: int = 2) -> None:
        super().__init__(label, len(rows) * len(columns), decimals)
        self.rows, self.columns = rows, columns

    def parse(self, given: Any) -> Any:
        wanted = [(simplified(row), simplified(column)) for row in self.rows for column in self.columns]
        for frame in (given, given.T) if hasattr(given, "columns") else ():
            entries = {
                (simplified(row), simplified(column)): entry
                for row, line in zip(frame.index, frame.to_numpy().tolist(), strict=True)
                for column, entry in zip(frame.columns, line, strict=True)
            }
            if any(key in entries for key in wanted):
                return self._entries([entries.get(key, ...) for key in wanted])
        raise (Doubt if np.iterable(given) else Refused)(
            phrases.gettext(
                "a DataFrame is expected, with the rows {rows} and the columns {columns}",
                rows=", ".join(self.rows),
                columns=", ".join(self.columns),
            )
        )

    def prompt(self) -> str:
        return phrases.gettext("a DataFrame")


class Matrix(Row):
    """A table of numbers with this many rows and columns. It is marked entry by entry."""

    def __init__(self, label: str, rows: int, columns: int, decimals: int = 2) -> None:
        super().__init__(label, rows * columns, decimals)
        self.shape = rows, columns

    def parse(self, given: Any) -> Any:
        if isinstance(given, str):
            return self.read_line(given, None)[0]
        if hasattr(given, "shape"):
            given = np.asarray(given).tolist()
        rows, columns = self.shape
        if not isinstance(given, list | tuple):
            raise _refusal(given)(phrases.gettext("it must be {form}", form=self.prompt()))
        lines = [line.tolist() if isinstance(line, np.ndarray) else line for line in given]
        nested = [line for line in lines if isinstance(line, list | tuple)]
        if not nested and 1 in self.shape and len(lines) == self.length:
            return self._entries(lines).reshape(self.shape)
        if len(lines) != rows or [len(line) for line in nested] != [columns] * rows:
            raise Doubt(phrases.gettext("it must be {form}", form=self.prompt()))
        return self._entries([entry for line in nested for entry in line]).reshape(self.shape)

    def read_line(self, text: str, names: Mapping[str, Any] | None) -> tuple[Any, str]:
        lines = [line for line in (bare(line).strip("[] ;,") for line in text.splitlines()) if line]
        if len(lines) == self.shape[0] > 1:  # One row a line needs no other punctuation.
            row = Row("", self.shape[1], self.decimals)
            with contextlib.suppress(Refused):
                return np.array([row.read_line(line, names)[0] for line in lines]), ""
        return super().read_line(text, names)

    def write(self, value: Any) -> str:
        lines = np.reshape(value, self.shape)[:LONGEST_ROW_SHOWN]
        return phrases.joined(" ", (phrases.joined("", ["[", Row.write(self, line), "]"]) for line in lines))

    def prompt(self) -> str:
        rows, columns = self.shape
        return phrases.gettext(
            "a {rows} × {columns} table, row by row: [[…], […]]", rows=rows, columns=columns
        )

    def blank(self) -> Blank:
        return Blank(cells=self.length, lines=self.shape[0])
