"""One practice notebook: its current numbers, its questions, and the help given so far."""

import ast
import contextlib
import json
import random
from collections import Counter
from pathlib import Path
from typing import Any, TypedDict

from IPython.utils.capture import capture_output

from regression_language import phrases
from regression_marking.cells import execute, parse
from regression_marking.question import JudgedAnswer, Question
from regression_tutor.forms import Reading
from regression_tutor.forms.base import is_blank
from regression_tutor.session import Session, current, using
from regression_tutor.values import decode
from regression_tutor.variables import bound_names

from .progress import CARRIED, HELPED, MASTERED, TO_REDO, UNTRIED, Progress

KEY_FOLDER = "corriges"
SHEET = 0  # The place of the statement's own numbers in the pool.
EARNED = ("right", "carried")


class KeyCell(TypedDict):
    source: str
    is_data: bool


class Key(TypedDict):
    """What the build writes for one practice notebook."""

    title: str
    cells: list[KeyCell]  # the locked cells and the hidden tests
    pool: list[dict[str, Any]]  # encoded data sets
    code: dict[str, str]  # the solution of each answer


class _Unanswered(Session):
    def fetch(self, name: str) -> Any:
        return ...


class Exercise:
    def __init__(self, name: str) -> None:
        folder = Path(__file__).parents[1] / KEY_FOLDER
        if not folder.is_dir():  # This package is installed, and not the handout's copy.
            folder = Path.cwd() / KEY_FOLDER
        self.path = folder / f"{name}.json"
        self.key: Key = json.loads(self.path.read_bytes())
        # Beside the notebook, since a key that came in its toolbox lasts no longer than the kernel.
        self.record = Path.cwd() / KEY_FOLDER / f"{name}.suivi"
        self.progress = Progress.read(self.record)
        # Kept on disk, so that restarting the kernel does not change the numbers under the student's answers.
        self._saved = self.record.with_suffix(".tirage")
        self.number = SHEET
        with contextlib.suppress(OSError, ValueError):
            self.number = int(self._saved.read_text()) % max(len(self.key["pool"]), 1)
        self._start_afresh()
        if not self.progress.first:  # An earlier release's record, which may be of other numbers.
            for name in self.questions:
                level = self.progress.levels.get(name, UNTRIED)
                if level == MASTERED or (level == HELPED and self.number == SHEET):
                    self._came_first(name, level)

    def _start_afresh(self) -> None:
        self.hints_given: Counter[str] = Counter()
        self.at_hand: tuple[str, ...] = ()  # the answers last written, checked or asked about
        self.place: tuple[str, ...] = ()  # their part, which help does not change when it moves on
        self.working: set[str] = set()  # names of answers, last set on the way to another answer
        self.given: dict[str, Any] = {}  # the variables as the course's own cells left them
        self.questions = self._read_questions()
        code = self.key["code"]
        self.part_of = {  # The answers that share a cell.
            name: tuple(other for other in self.questions if code[other] == code[name])
            for name in self.questions
        }

    def go_to(self, names: tuple[str, ...]) -> None:
        self.at_hand, self.place = names, self.part_of[names[0]] if names else ()

    def enter(self, written: set[str], blank: set[str]) -> None:
        """A cell sets these names. It answers one part at most: the other names are working variables."""
        names = [name for name in self.questions if name in written]
        found = {name for name, level in self.progress.levels.items() if level in (MASTERED, HELPED)}
        # As it is handed out, a part's cell names all its answers, each with a blank.
        own = [self.part_of[name] for name in names if name in blank or written >= {*self.part_of[name]}]
        if names and not own and names[0] not in found:  # A part's cell may have been cut in several.
            part, order = self.part_of[names[0]], list(self.questions)
            skipped = (name for name in order[: order.index(part[0])] if name not in self.progress.levels)
            own = [] if any(is_blank(current().namespace.get(name, ...)) for name in skipped) else [part]
        part = min(own, key=found.issuperset, default=())
        self.working = self.working.union(names).difference(part)
        if part:
            self.go_to(tuple(name for name in names if name in part))

    @property
    def data(self) -> dict[str, Any]:
        pool = self.key["pool"]
        return {name: decode(value) for name, value in pool[self.number].items()} if pool else {}

    def _read_questions(self) -> dict[str, Question]:
        """Runs the grader's own hidden tests, away from the student's variables."""
        session = _Unanswered(shows=False)
        namespace: dict[str, Any] = {}
        lacking: ImportError | None = None
        with using(session), capture_output():  # A lesson's examples print and plot.
            for cell in self.key["cells"]:
                try:
                    execute(cell["source"], namespace)
                except ImportError as error:  # The questions may do without an example's library.
                    lacking = error
                except NameError:
                    if not lacking:
                        raise
                if cell["is_data"]:
                    namespace.update(self.data)
        if lacking and (not session.marked or session.forms.keys() - session.marked.keys()):
            raise lacking
        return {name: marked.question for name, marked in session.marked.items()}

    def another_number(self) -> int:
        others = [number for number in range(len(self.key["pool"])) if number not in (SHEET, self.number)]
        return random.choice(others or [self.number])

    def move_to(self, number: int) -> None:
        self.number = number
        with contextlib.suppress(OSError):
            self._saved.parent.mkdir(exist_ok=True)
            self._saved.write_text(str(self.number))
        self._start_afresh()

    def mark(self, names: tuple[str, ...]) -> dict[str, JudgedAnswer]:
        """These answers, and the ones before them, from which they may follow."""
        marked: dict[str, JudgedAnswer] = {}
        for name, question in self.questions.items():
            if set(names) <= set(marked):
                break
            marked[name] = question.judge(current().read(name), marked)
        for name in self.working & marked.keys():
            if marked[name].verdict.status not in EARNED:
                marked[name] = self.questions[name].judge(Reading("missing"), {})
        return marked

    def _solution(self, name: str) -> str:
        """As the record holds it."""
        return phrases.as_a_key(self.questions[name].worked) or f"```python\n{self.key['code'][name]}\n```"

    def _came_first(self, name: str, level: str) -> str:
        if (
            self.progress.levels.get(name) != MASTERED
            and self._solution(name) in self.progress.solutions_seen
        ):
            level = HELPED
        return self.progress.first.setdefault(f"{name}\n{self._solution(name)}", level)

    def _own_code(self, name: str) -> tuple[str, set[str]]:
        """Its cell's solution without the other answers that it can do without, and those that remain."""
        lines = self.key["code"][name].splitlines()
        needed, shown = {name}, {name}
        for statement in reversed(parse("\n".join(lines)).body):
            bound = set(bound_names(statement))
            if bound & set(self.part_of[name]) and not bound & needed:
                del lines[statement.lineno - 1 : statement.end_lineno]
            else:
                needed |= {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
                shown |= bound & set(self.part_of[name])
        code = "\n".join(lines).strip()
        return f"```python\n{code}\n```", shown

    def reveal(self, name: str) -> str:
        """The solution. What it gives away counts as helped, unless the student had already found it."""
        worked = self.questions[name].worked
        solution, shown = (worked, {name}) if worked else self._own_code(name)
        self.levels(self.mark(tuple(shown)))
        for each in shown:
            self._came_first(each, HELPED)
        self.progress.save(self.record)
        return solution

    def levels(self, marked: dict[str, JudgedAnswer]) -> dict[str, str]:
        """An answer that follows from a rounded one is mastered. One that needs a mistake is not."""
        levels: dict[str, str] = {}
        sound: dict[str, JudgedAnswer] = {}
        for name, answer in marked.items():
            status = answer.verdict.status
            if status not in EARNED:
                levels[name] = UNTRIED if status == "missing" else TO_REDO
            elif status == "carried" and not self._stands(answer, sound):
                levels[name] = CARRIED
            else:
                levels[name] = self._came_first(name, MASTERED)
            is_sound = levels[name] in (MASTERED, HELPED)
            sound[name] = answer if is_sound else answer.question.judge(Reading("missing"), sound)
        # A blank is no news: after a restart, the cells have only not been run yet.
        self.progress.levels |= {name: level for name, level in levels.items() if level != UNTRIED}
        self.progress.save(self.record)
        return levels

    @staticmethod
    def _stands(answer: JudgedAnswer, earlier: dict[str, JudgedAnswer]) -> bool:
        return answer.question.judge(answer.reading, earlier).verdict.status in EARNED
