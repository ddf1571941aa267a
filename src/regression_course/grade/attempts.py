"""What a student typed for an answer: on its own line or, if that is blank, wherever a teacher looks."""

import difflib
import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from regression_tutor.forms import Form
from regression_tutor.text import simplified

from ..model.cells import AnswerCell, Provided, TextCell
from ..running.runner import Run
from ..running.steps import BLANK_LINE, Step, squeezed
from ..running.syntax import assigned, names_bound_in

NEAR_NAME = 0.8  # The likeness of `rmse_bas` to `rmse_base` is above it, that of `mse` to `mae` below.
SHORTEST_TELLING_NAME = 3  # `a` and `b` are also words, and the names of parts.
MOST_NAMES_FOLLOWED = 20  # Of those that one statement uses.
_NO_ANSWER = re.compile(r"""(import|from|pass)\b|verifier\(\s*["'][^\W\d]|[%!@)\]}]""")
_A_LOOK = re.compile(r"(?:(?:print|display|len|type)\()*(\w+)(?:\.(?:shape|head\(\)))?\)*")  # At a variable.
_A_BARE_VALUE = re.compile(r"""(print\(|verifier\()?[-−\[("']*\d[^=]*""")
_PLACE_IN_THE_SHEET = re.compile(r"\b(question|exercice|exo?|partie|séance|tp|q)\s*\d+", re.IGNORECASE)


@functools.lru_cache(maxsize=1024)
def _statements(source: str) -> tuple[str, ...]:
    """Each line with those that go on from it. The code need not be Python."""
    blocks: list[str] = []
    for line in filter(str.strip, source.splitlines()):
        goes_on = (
            blocks and not assigned(line) and (line[0] in " \t)]}" or re.search(r"[,;(\[\\]\s*$", blocks[-1]))
        )
        if goes_on:
            blocks[-1] += f"\n{line}"
        else:
            blocks.append(line)
    return tuple(blocks)


def typed_for(name: str, steps: list[Step], depth: int = 2) -> list[str]:
    """The last statement that gives the answer, after the student's own that it uses."""
    code = [block for step in steps if step.is_work and step.is_code for block in _statements(step.source)]
    giving: dict[str, list[int]] = {}
    for place, block in enumerate(code):
        for each in assigned(block):
            giving.setdefault(each, []).append(place)

    def chain(wanted: str, user: int, depth: int) -> Iterator[str]:
        """A name may serve again further down, so the statements above its `user` come first."""
        filled = [place for place in giving[wanted] if not BLANK_LINE.fullmatch(code[place])]
        last = ([place for place in filled if place < user] or filled or giving[wanted])[-1]
        words = dict.fromkeys(re.findall(r"[^\W\d]\w*", code[last])) if depth > 1 else {}
        for word in [word for word in words if word in giving and word != wanted][:MOST_NAMES_FOLLOWED]:
            yield from chain(word, last, depth - 1)
        yield code[last]

    return list(dict.fromkeys(chain(name, len(code), depth))) if name in giving else []


def _around(name: str, steps: list[Step]) -> list[Step]:
    """The answer's own cell, and those that the student added between its question and the next."""
    home = next((place for place, step in enumerate(steps) if _is_home(step, name)), None)
    if home is None:
        return []
    start, end = home, home + 1
    while start > 0 and steps[start - 1].cell is None:
        start -= 1
    while end < len(steps) and not isinstance(steps[end].cell, TextCell | AnswerCell):
        end += 1
    return [step for step in steps[start:end] if step.cell is None or step is steps[home]]


def _is_home(step: Step, name: str) -> bool:
    return isinstance(step.cell, AnswerCell) and name in step.cell.names


def _own_statements(step: Step) -> list[str]:
    given = {squeezed(block) for block in _statements(step.cell.released)} if step.cell else set()
    return [block for block in _statements(step.source) if squeezed(block) not in given]


def _names_it(text: str, name: str) -> bool:
    """`s_xy` may be written `Sxy` or `S_{xy}`."""
    spelt = r"[_{ ]{0,2}".join(map(re.escape, name.split("_")))
    follows = r"\b" if len(name) >= SHORTEST_TELLING_NAME else r"[`$*\s]*[=≈]"
    return bool(re.search(rf"(?<!\w){spelt}{follows}", text, re.IGNORECASE))


def _looks_like_answer(text: str, form: Form) -> bool:
    if options := form.blank().options:
        words = {simplified(word) for word in re.findall(r"[\w-]+", text)}
        return form.read(text).state == "recorded" or any(simplified(option) in words for option in options)
    return bool(re.search(r"\d", _PLACE_IN_THE_SHEET.sub("", text)))


@dataclass
class _Search:
    """For one answer whose name holds nothing."""

    name: str
    run: Run

    def __post_init__(self) -> None:
        self.form, self.around = self.run.session.forms[self.name], _around(self.name, self.run.steps)
        self.others = self.run.session.forms.keys() - {self.name}
        self.data = {
            name for cell in self.run.notebook.every(Provided) for name in names_bound_in(cell.source)
        }
        code = [step for step in self.around if step.is_code]
        self.line_is_gone = not any(self.name in assigned(step.source) for step in code)
        self.others_are_given = any(assigned(step.written) & self.others for step in code)

    def _comment_is_attempt(self, comment: str) -> bool:
        if self.form.is_code or any(_names_it(comment, other) for other in self.others):
            return False
        return "=" in comment or self.form.read(comment).state == "recorded"

    def _code_is_attempt(self, code: str, names: frozenset[str]) -> bool:
        look = _A_LOOK.fullmatch(code)
        if (
            _NO_ANSWER.match(code)
            or names & {*self.others, *self.data}
            or (look and look[1] in {*self.data, *self.others})
        ):
            return False
        if self.line_is_gone:
            return True
        # Beside a line still left blank, work is taken for that of the answers which were given.
        return not self.form.is_code and (not self.others_are_given or bool(_A_BARE_VALUE.fullmatch(code)))

    def _is_attempt(self, block: str) -> bool:
        code, _, comment = block.partition("#")
        if self.name in (names := assigned(block)):
            return self.form.is_code or _looks_like_answer(comment, self.form)
        return (
            self._code_is_attempt(code.strip(), names) if code.strip() else self._comment_is_attempt(comment)
        )

    def nearby(self) -> Iterator[str]:
        for step in self.around:
            if step.is_code:
                yield from filter(self._is_attempt, _own_statements(step))
            elif _looks_like_answer(step.source, self.form) or step.attachments:
                yield step.source

    def _is_named_in(self, block: str, is_code: bool) -> bool:
        """In words, or under a near name."""
        if not is_code or block.lstrip().startswith(("#", '"', "'", "print(")):
            return _names_it(block, self.name) and _looks_like_answer(block.replace(self.name, ""), self.form)
        unknown = [simplified(name) for name in assigned(block) - {self.name, *self.others, *self.data}]
        return bool(unknown and difflib.get_close_matches(simplified(self.name), unknown, 1, NEAR_NAME))

    def anywhere(self) -> Iterator[str]:
        for step in self.run.steps:
            if step.is_work and not (step.cell and step.cell.by_hand):
                yield from (
                    block for block in _own_statements(step) if self._is_named_in(block, step.is_code)
                )


def attempts_at(name: str, run: Run) -> list[str]:
    """What may be meant as an answer whose name holds nothing."""
    search = _Search(name, run)
    return list(dict.fromkeys([*search.nearby(), *search.anywhere()]))


def lines_below(name: str, run: Run) -> list[str]:
    """What follows the last line that gives the answer, in its cell and before the next answer."""
    for step in reversed(run.steps):
        lines = step.written.splitlines() if step.is_work and step.is_code else []
        for place in reversed(range(len(lines))):
            if name in assigned(lines[place]):
                below = (line for line in lines[place + 1 :] if line.partition("#")[0].strip())
                return list(itertools.takewhile(lambda line: not assigned(line) & run.marked.keys(), below))
    return []


def remarks_on(name: str, run: Run) -> list[str]:
    """What is written beside an answer, or names it. A try that is commented out was taken back."""
    remarks, others = ["\n".join(lines_below(name, run))], run.marked.keys() - {name}
    for step in _around(name, run.steps):
        if not step.is_code:
            remarks.append(step.source)
            continue
        given = squeezed(step.cell.released) if step.cell else ""
        for code, _, comment in (line.partition("#") for line in step.source.splitlines()):
            if not (squeezed(comment) in given or assigned(code) & others or assigned(comment)):
                remarks.append(comment)
    is_blank = run.marked[name].reading.state == "missing"
    parts = [step.cell.part for step in run.steps if step.cell and _is_home(step, name)]
    for step in (step for step in run.steps if step.is_work and not step.is_code):
        may_stand_in = is_blank and step.cell and step.cell.part in parts  # A written answer beside it.
        remarks += (line for line in step.written.splitlines() if may_stand_in or _names_it(line, name))
    return list(dict.fromkeys(remark.strip() for remark in remarks))
