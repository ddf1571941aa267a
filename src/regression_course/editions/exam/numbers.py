"""An exam's own numbers: none that another edition has had."""

import contextlib
import dataclasses
import functools
import itertools
import secrets
from collections.abc import Iterator

from regression_marking.cells import execute
from regression_tutor.values import encode

from ...model.errors import CourseError
from ...model.master import Master
from ...model.notebook import DataSet, Notebook
from ...running.syntax import names_bound_in
from .. import issued, pool
from ..issued import fingerprint
from ..rehearsal import Rehearsal, Rehearser
from ..source import Source

# How many sets each edition can take of its own sequence. An earlier release or another computer
# may have made any of them, and left no trace here.
EDITIONS = {"personal": pool.POOL_SIZE, "practice": pool.POOL_SIZE, "paper": 100, "quiz": 100}


def new_seed() -> str:
    """Nobody can work an exam's numbers out from its name, and next year's are not this year's."""
    return secrets.token_hex()


def data_names(notebook: Notebook) -> set[str]:
    return set(names_bound_in(notebook.data_cell.source)) if notebook.data_cell else set()


class NumberDrawing:
    """For one exercise of one exam."""

    def __init__(self, source: Source, rehearser: Rehearser, exam: str, asked: Notebook) -> None:
        """`asked` is as much of the notebook as the exam needs to have rehearsed."""
        self._source, self._rehearser, self._exam = source, rehearser, exam
        self._asked = dataclasses.replace(source, notebook=asked)
        self._sequence = f"exam {new_seed()}"
        self.is_narrow = False  # It had to take sets that other editions would have drawn.

    @functools.cached_property
    def _sheet(self) -> Rehearsal:
        return self._rehearser.rehearse(self._source.notebook)

    def _of_earlier_handouts(self) -> Iterator[str]:
        master = Master.last_built(self._rehearser.course, self._rehearser.folder.name)
        for notebook in master.notebooks if master else []:
            if notebook.name == self._source.notebook.name and notebook.data_cell:
                for code in [notebook.data_cell.source, *notebook.earlier_data]:
                    with contextlib.suppress(Exception):  # Then it is not of the shape that is drawn now.
                        execute(code, scope := dict(self._sheet.namespace))
                        yield fingerprint({name: encode(scope[name]) for name in names_bound_in(code)})

    def _within_reach(self) -> Iterator[str]:
        """All that the editions could have tried, which is quick to list."""
        for edition, size in EDITIONS.items():
            most = 2 + size + pool.REFUSALS_AT_FIRST + pool.REFUSALS_PER_SET * (size + 1)
            seen = set[str]()
            for data in pool.candidates(self._source, self._sheet, edition):
                seen.add(fingerprint(data))
                if len(seen) > most:
                    break
            yield from seen

    def _usable(self, edition: str, avoided: set[str], count: int) -> pool.Pool:
        source = self._source if edition in EDITIONS else self._asked
        found = pool.usable(source, self._rehearser, self._sheet, edition, avoided)
        return list(itertools.islice(found, count))

    def _taken(self) -> Iterator[str]:
        """Just what the editions take, for which each set must be rehearsed."""
        for edition, size in EDITIONS.items():
            yield from (fingerprint(data) for data, _ in self._usable(edition, set(), size))

    def _fresh(self, count: int, has_some: bool) -> pool.Pool:
        used, found = issued.anywhere(self._rehearser.course) | set(self._of_earlier_handouts()), pool.Pool()
        for avoided in (self._within_reach, self._taken):
            if len(found) < count:
                used.update(fingerprint(data) for data, _ in found)
                found += self._usable(self._sequence, used | set(avoided()), count - len(found))
        if not (found or has_some):
            self.is_narrow, found = True, self._usable(self._sequence, used, count)
        return found

    def _rehearsed_again(self, printed: list[DataSet]) -> pool.Pool:
        if printed and data_names(self._source.notebook) != printed[0].keys():
            raise CourseError(f"its data are no longer named {', '.join(printed[0])}.")
        return pool.check_handed_out(self._asked, self._rehearser, self._sheet, printed)

    def versions(self, printed: list[DataSet], count: int) -> pool.Pool:
        """Those that were printed, then new ones. If the rule runs short, versions share sets."""
        try:
            kept = self._rehearsed_again(printed[:count])
        except CourseError as error:
            path = issued.ExamNumbers.path(self._rehearser.course, self._exam)
            raise CourseError(
                f"{self._source.notebook.name} no longer works on the numbers that were printed: {error} "
                f"Mend it, or, if the exam has not been sat, delete personal/exams/{path.name}."
            ) from error
        if self._source.draw_rule is not None and len(kept) < count:
            kept += self._fresh(count - len(kept), bool(kept))
        return list(itertools.islice(itertools.cycle(kept), count))
