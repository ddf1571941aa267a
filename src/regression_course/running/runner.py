"""The one runner. It goes through a notebook in two processes, in step: the student's, and this one."""

import builtins
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from regression_marking import cells
from regression_marking.marking import Score
from regression_marking.question import JudgedAnswer
from regression_tutor.forms import Reading
from regression_tutor.names import names_checked
from regression_tutor.text import fill
from regression_tutor.values import Plot, Unreadable

from ..disk.files import NotebookJson
from ..model.cells import AnyCell, HandMarked, TestCell
from ..model.notebook import Notebook
from ..model.notices import Notice, notice
from ..sandbox.process import Abandoned, CellRun, StudentProcess
from ..sandbox.seeds import seed_everything
from .steps import Step
from .syntax import assigned, only_displays
from .trusted import Outcome, RecordingSession, execute

_CONTROL = "assert 1 + 1 == 3"


@dataclass(frozen=True)
class TestResult:
    __test__ = False  # Not one for pytest.

    points: float  # as the test states them, which may be more than it is worth
    answers: list[JudgedAnswer] = field(default_factory=list)
    checked: tuple[str, ...] = ()
    error: str = ""
    exception: BaseException | None = None  # of a trusted test


@dataclass(frozen=True)
class Sighting:
    """The value that an answer's name held after one step."""

    position: int
    value: object
    checked: bool


@dataclass
class _RemoteSession(RecordingSession):
    """Answers come from the student's process. Once checked they are held, whatever later cells do."""

    process: StudentProcess | None = None
    held: dict[str, object] = field(default_factory=dict)
    causes: dict[str, str] = field(default_factory=dict)  # why the cell that assigns a name failed
    _last_read: dict[str, tuple[object, Reading]] = field(default_factory=dict)

    def reading(self, name: str, value: object) -> Reading:
        """The check, `mark` and the choice among a student's values all read the same one."""
        if name not in self._last_read or self._last_read[name][0] is not value:
            self._last_read[name] = value, self.forms[name].read(value)
        return self._last_read[name][1]

    def read(self, name: str) -> Reading:
        return self.reading(name, self.fetch(name)) if name in self.forms else super().read(name)

    def fetch(self, name: str) -> object:
        assert self.process is not None
        if name in self.held:
            return self.held[name]
        value = self.process.fetch(name)
        if value is ... and name in self.causes:
            value = Unreadable(self.causes[name])
        if name in self.last_checked:
            self.held[name] = value
        return value


class _TrustedNames(dict[str, object]):
    """A name that the course's cells do not define is the student's."""

    def __init__(self, session: _RemoteSession) -> None:
        super().__init__(__name__="__main__")
        self.session, self.stuck = session, False

    def _crossed(self, value: object) -> object:
        self.stuck |= isinstance(value, Unreadable)
        return value

    def __missing__(self, name: str) -> object:
        if hasattr(builtins, name) or (value := self.session.fetch(name)) is ...:
            raise KeyError(name)
        if callable(function := value):
            return lambda *arguments, **keywords: self._crossed(function(*arguments, **keywords))
        return self._crossed(value)


def _is_plain_test(step: Step) -> bool:
    return isinstance(step.cell, TestCell) and not step.cell.trusted


def _runs_beside(step: Step) -> bool:
    return step.is_code and not (isinstance(step.cell, TestCell) and step.cell.trusted)


class Run:
    """`notebook` supplies the course's cells, with this student's data. Running may raise Abandoned."""

    def __init__(self, notebook: Notebook, steps: list[Step], process: StudentProcess, draws: bool) -> None:
        self.notebook, self.steps, self.process = notebook, steps, process
        # A personal copy has code cells that show its statement, which the model lacks.
        self.cells = {step.cell.id: step.cell for step in steps if step.cell}
        self.cells |= {cell.id: cell for cell in notebook.cells if cell.is_code}
        self.session = _RemoteSession(process=process, draws=draws)
        self.namespace = _TrustedNames(self.session)
        self.outputs: dict[int, list[NotebookJson]] = {}  # by position
        self.ran: dict[int, CellRun] = {}  # in the student's process, by position
        self.errors: dict[str, str] = {}  # of the course's cells, by id
        self.results: dict[str, TestResult] = {}  # by id
        self.sightings: dict[str, list[Sighting]] = defaultdict(list)
        # By name: the position of an answer's check, and that of the value which is marked.
        self.checked_at: dict[str, int] = {}
        self.settled_at: dict[str, int] = {}
        self.problems: list[Notice] = []  # why a failed test may not be the student's fault
        self.has_put_back = False  # an answer that a cell had changed
        self._hidden_code = ""  # of the plain tests so far

    @property
    def marked(self) -> dict[str, JudgedAnswer]:
        return self.session.marked

    @property
    def obstacles(self) -> list[Notice]:
        """What the student's own cells needed so far that they may have had, and the grader has not."""
        return [run.obstacle for place, run in self.ran.items() if run.obstacle and self.steps[place].is_work]

    def model_answer(self, cell: HandMarked) -> str:
        if not self.notebook.guided:
            return cell.model
        right = {name: marked.question.expected for name, marked in self.marked.items()}
        return fill(cell.model, {**self.namespace, **right})

    def _code(self, step: Step) -> str:
        return step.written if self.notebook.guided else step.source

    def run(self, pinned: Mapping[str, object] | None = None) -> "Run":
        """With `pinned`, those answers and any already checked are put back whenever a cell changes them."""
        seed_everything()
        work = [self._code(step) for step in self.steps if step.is_work and step.is_code]
        self.process.expect("\n".join(step.source for step in self.steps if _runs_beside(step)))
        mentions = Counter(name for code in work for name in assigned(code) | names_checked(code))
        for position, step in enumerate(self.steps):
            if step.is_code and step.is_work:
                self._students_cell(position, self._code(step))
                self._watch(position, step, mentions, pinned)
            elif step.is_code and step.cell:
                self._courses_cell(position, self.cells[step.cell.id])
        return self

    def again(self, pinned: Mapping[str, object]) -> "Run":
        """A second run in the same process, without the plain tests and the cells that had to be stopped."""
        stopped = {position for position, ran in self.ran.items() if ran.incident}
        steps = [
            Step(None, "", True) if position in stopped or _is_plain_test(step) else step
            for position, step in enumerate(self.steps)
        ]
        return Run(self.notebook, steps, self.process, draws=False).run(pinned)

    def _beside(self, position: int, run: CellRun) -> CellRun:
        self.ran[position], self.outputs[position] = run, run.outputs
        return run

    def _students_cell(self, position: int, code: str) -> None:
        if code.strip() and (error := self._beside(position, self.process.run(code, is_students=True)).error):
            self.session.causes |= dict.fromkeys(assigned(code), error)

    def _watch(
        self, position: int, step: Step, mentions: Counter[str], pinned: Mapping[str, object] | None
    ) -> None:
        """An answer that only its own cell gives is seen at its check, which saves asking twice."""
        code, held = self._code(step), self.session.held
        settled = {} if pinned is None else {**held, **pinned}
        checked, changed = names_checked(code), self.ran[position].changed if position in self.ran else []
        blank = settled.keys() & (step.cell.names if step.cell else ())  # The line that gave it may be gone.
        for name in sorted({*assigned(code), *checked, *blank, *changed} & self.session.forms.keys()):
            if step.cell is None or mentions[name] > 1 or name in (*held, *settled, *changed):
                value = self.process.fetch(name)
                self.sightings[name].append(Sighting(position, value, name in checked))
                if name in settled:
                    self._put_back(name, value, settled[name])

    def _put_back(self, name: str, found: object, wanted: object) -> None:
        form = self.session.forms[name]
        if callable(wanted) or isinstance(wanted, Plot) or (reading := form.read(wanted)).state != "recorded":
            return
        if form.read(found).text != reading.text:
            self.process.assign(name, wanted)
            self.has_put_back = True

    def _courses_cell(self, position: int, cell: AnyCell) -> None:
        if isinstance(cell, TestCell):
            test = self._trusted_test if cell.trusted else self._plain_test
            self.results[cell.id] = test(position, cell)
            return
        shown_by_us = self.notebook.guided and only_displays(cell.source)
        error = (
            ""
            if shown_by_us
            else self._beside(position, self.process.run(cell.source, is_students=False)).error
        )
        if self.notebook.guided:
            outcome = self._here(cell)
            # It may use what cannot cross, such as a student's model: then their process has shown it.
            if outcome.error is None or shown_by_us:
                self.outputs[position] = outcome.outputs
            if outcome.error is not None and (shown_by_us or error):
                error = repr(outcome.error)
        if error:
            self.errors[cell.id] = error

    def _here(self, cell: AnyCell) -> Outcome:
        outcome = execute(cell.source, self.namespace, self.session)
        if isinstance(outcome.error, Abandoned):
            raise outcome.error
        return outcome

    def _trusted_test(self, position: int, cell: TestCell) -> TestResult:
        self.namespace.stuck, unseen = False, self.session.forms.keys() - self.session.held.keys()
        outcome = self._here(cell)
        self.outputs[position], checked = outcome.outputs, self.session.last_checked
        for name in unseen & self.session.held.keys():
            self.sightings[name].append(Sighting(position, self.session.held[name], checked=True))
            self.checked_at[name] = self.settled_at[name] = position
        if outcome.error is not None:
            if self.namespace.stuck:
                self.problems.append(notice("cannot_cross", cell.id))
            return TestResult(0, [], checked, repr(outcome.error), outcome.error)
        points = cells.stated_points(outcome.value)
        answers = outcome.value.answers if isinstance(outcome.value, Score) else []
        return TestResult(cell.points if points is None else points, answers, checked)

    def _plain_test(self, position: int, cell: TestCell) -> TestResult:
        if cell.is_hidden:  # It may use the modules and the paths that earlier ones left in variables.
            self._hidden_code += f"{cell.source}\n"
        run = self.process.run_test(cell.source, with_files_of=self._hidden_code if cell.is_hidden else "")
        self._beside(position, run)
        if run.error:
            self.problems += filter(None, [*self.obstacles, run.obstacle])
            return TestResult(0, error=run.outputs[-1].get("evalue", run.error) if run.outputs else run.error)
        if not self.process.run_test(_CONTROL).error:
            raise Abandoned("its code makes a test pass that must fail")
        return TestResult(cell.points if run.points is None else max(0.0, run.points))

    def mark_again(self, answers: Mapping[str, object]) -> None:
        """Run the trusted cells once more, on these answers in place of those that the checks saw."""
        self.session.held.update(answers)
        seed_everything()
        for position, step in enumerate(self.steps):
            if step.cell is None or step.is_work or not step.is_code:
                continue
            cell = self.cells[step.cell.id]
            if not isinstance(cell, TestCell):
                if (outcome := self._here(cell)).error is None:
                    self.outputs[position] = outcome.outputs
            elif cell.names:
                self.results[cell.id] = self._trusted_test(position, cell)
