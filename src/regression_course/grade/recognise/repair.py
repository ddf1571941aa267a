"""Lines a submitted notebook up with the model: the course's cells restored, the student's kept."""

import functools
import re
from dataclasses import dataclass, field, replace

import msgspec

from ...model.cells import AnswerCell, AnyCell, Editable, Identity, Provided, TestCell, WrittenAnswer
from ...model.notebook import Notebook
from ...model.notices import Notice, notice
from ...running.steps import Step, squeezed
from ...running.syntax import assigned
from .matching import added_code, added_text, identify
from .notebook_file import SubmittedCell
from .written_answers import gather_written

_COLAB_BADGE = re.compile(r"""\s*(<a href="|\[!\[[^\n]*\]\()https://colab\.research\.google\.com/[^\n]*\s*""")


@dataclass
class Repaired:
    notebook: Notebook
    steps: list[Step] = field(default_factory=list)
    notes: list[Notice] = field(default_factory=list)
    data_seen: str = ""  # the data cell as it was submitted
    shares_its_file: bool = False

    @functools.cached_property
    def work(self) -> list[str]:
        """What the student wrote. Copies with the same work are the same copy."""
        texts = (step.written for step in self.steps if step.is_work and not isinstance(step.cell, Identity))
        return [text.strip() for text in texts if text.strip()]

    @property
    def answered(self) -> set[str]:
        """The notebook's own cells that the student wrote in."""
        steps = (step for step in self.steps if step.is_work and step.written.strip())
        return {step.cell.id for step in steps if step.cell and not isinstance(step.cell, Identity)}


def _without_earlier_wording(cell: SubmittedCell, earlier: set[str]) -> SubmittedCell:
    """A statement that the teacher has reworded since the handout is not the student's text."""
    if cell.is_code or not earlier:
        return cell
    lines = [line for line in cell.source.splitlines() if squeezed(line) not in earlier]
    return cell if lines == cell.source.splitlines() else replace(cell, source="\n".join(lines))


class _Repair:
    def __init__(self, notebook: Notebook) -> None:
        self.notebook, self.repaired = notebook, Repaired(notebook)
        self.steps, self.notes = self.repaired.steps, self.repaired.notes
        self.earlier = set(map(squeezed, notebook.earlier_text))
        self.stubs = {squeezed(cell.released) for cell in notebook.every(WrittenAnswer)}
        self.seen: set[str] = set()

    def take_added(self, given: SubmittedCell) -> None:
        cell = _without_earlier_wording(given, self.earlier)
        is_nobodys = squeezed(cell.source) in ("", *self.stubs) or _COLAB_BADGE.fullmatch(cell.source)
        if not is_nobodys:
            self.steps.append(Step(None, cell.source, cell.is_code, cell.attachments))

    def take(self, given: SubmittedCell, known: AnyCell) -> None:
        again = known.id in self.seen
        self.seen.add(known.id)
        if again:
            self.notes.append(notice("duplicated", known.id))
        elif given.is_code != known.is_code:
            self.notes.append(notice("retyped", known.id))
        cell = _without_earlier_wording(given, self.earlier)
        if isinstance(known, WrittenAnswer):
            self.steps.append(
                Step(None if again else known, added_text(cell.source, known), False, cell.attachments)
            )
        elif not known.is_work:
            self._take_locked(cell, known, again, reworded=cell is not given)
        else:
            if self._is_as_handed_out(given.source, known):
                known = msgspec.structs.replace(known, released=given.source)
            if not (again and squeezed(given.source) == squeezed(known.released)):
                self.steps.append(Step(None if again else known, given.source, True))

    def _is_as_handed_out(self, source: str, known: AnyCell) -> bool:
        """Whether it is as an earlier build had it, whose comments were in other words."""
        lines = {squeezed(line) for line in source.splitlines()}
        return (
            self.notebook.guided
            and not lines.isdisjoint(self.earlier)
            and lines <= {"", *self.earlier, *map(squeezed, known.released.splitlines())}
            and squeezed(re.sub("#.*", "", source)) == squeezed(re.sub("#.*", "", known.released))
        )

    def _take_locked(self, cell: SubmittedCell, known: AnyCell, again: bool, reworded: bool) -> None:
        if isinstance(known, Provided) and known.is_data and not again:
            self.repaired.data_seen = cell.source
        own = []
        is_intact = squeezed(cell.source) == squeezed(known.released)
        if not (is_intact or (known.is_code and self._is_as_handed_out(cell.source, known))):
            if not reworded:
                self.notes.append(notice("edited", known.id))
            added = (
                added_code(cell.source, known, self.earlier, self.notebook)
                if known.is_code
                else added_text(cell.source, known)
            )
            own = [Step(None, added, known.is_code, cell.attachments)] if added else []
        restored = Step(known, known.source if known.is_code else known.released, known.is_code)
        if isinstance(known, TestCell):  # The check that counts is the last.
            self.steps[:] = [*(step for step in self.steps if step.cell is not known), *own, restored]
        else:
            self.steps += own if again else [restored, *own]

    def _restored(self, cell: AnyCell) -> Step:
        if cell.is_work:
            return Step(cell, "", cell.is_code)
        return Step(cell, cell.source if cell.is_code else cell.released, cell.is_code)

    def _lower_early_tests(self, cells: list[AnyCell]) -> None:
        """A test dragged above its answer would fail work that is right."""
        last: AnyCell | None = None  # the answer, then each of its tests
        for cell in self.notebook.cells:
            if isinstance(cell, AnswerCell):
                last = cell
            elif isinstance(cell, TestCell) and last:
                if cells.index(cell) < cells.index(last):
                    cells.remove(cell)
                    cells.insert(cells.index(last) + 1, cell)
                    self.notes.append(notice("test_lowered", cell.id))
                last = cell

    def put_in_order(self) -> None:
        """Added cells stay below what they follow. An ordinary notebook keeps the student's order."""
        cells, above = self.notebook.cells, list[Step]()
        groups: dict[str, list[Step]] = {}
        group = above
        for step in self.steps:
            if step.cell:
                group = groups[step.cell.id] = []
            group.append(step)
        # An unlocked cell is the student's to delete.
        if missing := [cell.id for cell in cells if cell.id not in groups and type(cell) is not Editable]:
            self.notes.append(notice("restored", ", ".join(missing)))
        present = [cell for cell in cells if cell.id in groups]
        if not self.notebook.guided:
            theirs = iter([group[0].cell for group in groups.values() if group[0].cell])
            cells = [next(theirs) if cell.id in groups else cell for cell in cells]
            self._lower_early_tests(cells)
        elif list(groups) != [cell.id for cell in present]:
            self.notes.append(notice("reordered"))
        ordered: list[Step] = []
        for cell in cells:
            # What stood at the very top runs before the first cell that is there, or the first answer.
            if cell.id in groups or isinstance(cell, AnswerCell):
                ordered, above = ordered + above, []
            ordered += groups.get(cell.id) or [self._restored(cell)]
        self.steps[:] = ordered + above

    def raise_late_answers(self) -> None:
        """A plain test runs once, so code that answers a cell left blank above it must come first."""
        for blank in [step for step in self.steps if isinstance(step.cell, AnswerCell) and step.is_untouched]:
            assert blank.cell is not None
            position = self.steps.index(blank)
            below = self.steps[position + 1 :]
            tests = (rank for rank, step in enumerate(below) if isinstance(step.cell, TestCell))
            for step in below[next(tests, len(below)) :]:
                if isinstance(step.cell, AnswerCell):
                    break
                if step.cell is None and step.is_code and assigned(step.source) & set(blank.cell.names):
                    self.steps.remove(step)
                    self.steps.insert(position := position + 1, step)
                    self.notes.append(notice("answer_raised", blank.cell.id))


def repair(submitted: list[SubmittedCell], notebook: Notebook) -> Repaired:
    mending = _Repair(notebook)
    ids = {cell.id for cell in notebook.cells if "nbgrader" in cell.metadata}
    if ids and not ids & {cell.label for cell in submitted}:
        mending.notes.append(notice("no_ids"))
    for given, known in zip(submitted, identify(submitted, notebook), strict=True):
        if known is None:
            mending.take_added(given)
        else:
            mending.take(given, known)
    mending.put_in_order()
    if not notebook.labels:
        mending.raise_late_answers()
    mending.repaired.steps = gather_written(mending.steps, mending.notes)
    return mending.repaired
