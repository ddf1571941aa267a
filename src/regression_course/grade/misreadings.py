"""Signs that an answer which lost points is not what the student meant. Each gives a referral, or None."""

import builtins
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regression_marking.question import Marked
from regression_tutor.forms import Function
from regression_tutor.values import Plot, Unreadable

from ..running.runner import Run
from ..running.syntax import assigned, statements
from .attempts import lines_below, remarks_on, typed_for

MOST_PIECES_READ = 1000  # For one answer: a few pages of remarks.
LONGEST_VALUE = 20  # In words, for a row.
_A_NUMBER = re.compile(r"[-−]?\d+(?:[.,]\d+)?")
_TIGHT_COMMA = re.compile(r"(?<![\w.])\d+,\d+(?![\w.])")
_LOOSE_SEPARATOR = re.compile(r"\d, +-?\d|\d [-+*/] \d")
_MORE_WORKING = re.compile(r"\s*([-−–—+*/×÷√\d]|__)")  # A dash or an underscore may be a fraction's bar.


@dataclass(frozen=True)
class Referral:
    typed: str  # The student sees it too.
    why: str


def typed(name: str, run: Run, *more: str) -> str:
    return "\n".join([*typed_for(name, run.steps), *more])


def _pieces(remark: str) -> Iterator[str]:
    """What may be a value: each number, and the end of each sentence."""
    text = re.sub(r"[$`]|\*\*", "", remark.replace("{,}", ","))
    yield from _A_NUMBER.findall(text)
    for words in map(str.split, re.split(r"[.!?]\s|\n", text.replace("=", "= "))):
        yield from (" ".join(words[start:]) for start in range(len(words))[-LONGEST_VALUE:])


def _earns_more(marked: Marked, value: object, run: Run) -> bool:
    return marked.question.judge(marked.question.form.read(value), run.marked).points > marked.points


def corrected_beside(marked: Marked, run: Run) -> Referral | None:
    """As in « je me suis trompé, c'est 8,6 », below a line that was left as it was."""
    name = marked.question.name
    remarks = (
        remarks_on(name, run, marked.reading.state == "missing") if marked.question.form.reads_lines else []
    )
    pieces = ((remark, piece) for remark in remarks for piece in _pieces(remark))
    for remark, piece in itertools.islice(pieces, MOST_PIECES_READ):
        if _earns_more(marked, piece, run):
            shown = "\n".join(dict.fromkeys([*typed(name, run).splitlines(), *remark.splitlines()]))
            return Referral(shown, "What is written beside it holds a value that would earn more.")
    return None


def goes_on_below(marked: Marked, run: Run) -> Referral | None:
    """As in a sum that goes on, or a fraction written on three lines."""
    name = marked.question.name
    own = "".join(typed_for(name, run.steps, depth=1)).partition("\n")[0]
    is_open = sum(map(own.count, "([{")) > sum(map(own.count, ")]}"))
    below = lines_below(name, run)
    if marked.question.form.reads_lines and not is_open and any(map(_MORE_WORKING.match, below)):
        return Referral("\n".join([own, *below]), "Its working may go on below the line that was read.")
    return None


def has_decimal_commas(marked: Marked, run: Run) -> Referral | None:
    """As in `sum([1,2, 2, 5,4])`, or in a variable that the line uses. Python gives both a meaning."""
    name = marked.question.name
    if marked.question.form.is_code or not (blocks := typed_for(name, run.steps, depth=3)):
        return None
    *used, line = (re.sub("#.*", "", block) for block in blocks)
    helpers = [block for block in used if not assigned(block) & run.marked.keys()]
    is_mixed = not marked.reading.note and _TIGHT_COMMA.search(line) and _LOOSE_SEPARATOR.search(line)
    if is_mixed or any(_TIGHT_COMMA.search(block) or not statements(block) for block in helpers):
        why = "Python read its commas as separators, and they may be decimal commas."
        return Referral("\n".join([*blocks, f"# {name} : {marked.reading.text}"]), why)
    return None


def is_reversed(marked: Marked, run: Run) -> Referral | None:
    """As with an interval's upper bound first."""
    value = marked.reading.value
    if marked.verdict.status != "wrong" or not isinstance(value, np.ndarray):
        return None
    if marked.question.judge(marked.question.form.read(value[::-1]), run.marked).verdict.share == 1:
        return Referral(typed(marked.question.name, run), "These are the right values, in reverse order.")
    return None


def _hides_a_builtin(name: str, run: Run) -> bool:
    """After `sum = 20`, a right function fails."""
    hidden = {each for step in run.steps if step.is_work and step.is_code for each in assigned(step.source)}
    called = re.findall(r"(?<![\w.])(\w+)\(", "".join(typed_for(name, run.steps, depth=1)))
    return bool(hidden.intersection(called, vars(builtins)))


def _is_an_attempt(marked: Marked, run: Run) -> bool:
    name, form = marked.question.name, marked.question.form
    value, line = run.session.held[name], "".join(typed_for(name, run.steps, depth=1))
    if callable(value) and isinstance(form, Function):
        result = value(*form.trial)
        if result is None:
            return "print(" in line or "=" in line.partition("\n")[2]
        if isinstance(result, Unreadable):
            return _hides_a_builtin(name, run)
        return not isinstance(result, int | float)  # NaN, or one number for several, is plainly wrong.
    if value is None:
        return "(" in line
    if isinstance(value, Unreadable):
        return form.is_list and line.count("/") > 1
    if isinstance(value, bool | float):
        return isinstance(value, bool) and bool(form.blank().options)
    return True


def is_in_another_form(marked: Marked, run: Run) -> Referral | None:
    """As with `a = print(0.8)`, `True` for « oui », a dict from a function, or slashes between values."""
    name = marked.question.name
    if marked.verdict.status != "unreadable" or not _is_an_attempt(marked, run):
        return None
    if isinstance(run.session.held[name], Plot):  # Showing a figure closes it, so the code must be read.
        cells = (step.source for step in run.steps if step.is_work and name in assigned(step.source))
        return Referral("\n".join(cells), marked.verdict.message)
    return Referral(typed(name, run), marked.verdict.message)


def returns_text(marked: Marked, run: Run) -> Referral | None:
    """As in `return "y = 0,8x + 1,8"`, which says what the function should compute."""
    form, function = marked.question.form, marked.reading.value
    if not (isinstance(form, Function) and callable(function)) or form.returns.blank().options:
        return None
    is_text = isinstance(function(*form.trial), str)
    return Referral(typed(marked.question.name, run), "The function returns text.") if is_text else None


SIGNS = (returns_text, is_in_another_form, goes_on_below, has_decimal_commas, is_reversed, corrected_beside)
