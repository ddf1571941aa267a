"""Signs that an answer which lost points is not what the student meant. Each gives a referral, or None."""

import builtins
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regression_marking.carrying import carried
from regression_marking.question import Marked
from regression_marking.tolerance import close
from regression_tutor.forms import Choice, Count, Form, Function, Reading
from regression_tutor.text import simplified
from regression_tutor.values import Plot, Unreadable

from ..running.runner import Run
from ..running.syntax import assigned, statements
from .attempts import lines_below, remarks_on, typed_for

NEAR_SHARE = 0.005  # What rounding one step to two or three digits changes.
LONGEST_VALUE_SHOWN = 300  # In characters.
MOST_PIECES_READ = 1000  # For one answer: a few pages of remarks.
MOST_WORDS_OF_A_VALUE = 20  # For a row.
STEM = 4  # The letters by which a word may be an option.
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


def _own_statement(name: str, run: Run) -> str:
    return "".join(typed_for(name, run.steps, depth=1))


def with_reading(marked: Marked, run: Run) -> str:
    name = marked.question.name
    return typed(name, run, f"# {name} : {marked.reading.text}")


def with_its_value(name: str, run: Run) -> str:
    """Where Python gave a list or a dict of the wrong shape, the code alone does not show what it holds."""
    value = run.session.held.get(name)
    if not isinstance(value, list | dict | np.ndarray):
        return typed(name, run)
    return typed(name, run, f"# {name} : {' '.join(repr(value)[:LONGEST_VALUE_SHOWN].split())}")


def _may_start_a_value(word: str, form: Form) -> bool:
    if isinstance(form, Choice):
        return any(
            simplified(word)[:STEM] == simplified(each.partition(" ")[0])[:STEM] for each in form.spellings
        )
    return not word[0].isalpha()


def _pieces(remark: str, form: Form) -> Iterator[str]:
    """What may be a value: each number, and the end of each sentence."""
    text = re.sub(r"[$`]|\*\*", "", remark.replace("{,}", ","))
    yield from _A_NUMBER.findall(text)
    for words in map(str.split, re.split(r"[.!?]\s|\n", text.replace("=", "= ").replace("'", "' "))):
        starts = range(len(words))[-MOST_WORDS_OF_A_VALUE:]
        yield from (" ".join(words[start:]) for start in starts if _may_start_a_value(words[start], form))


def would_earn_more(marked: Marked, reading: Reading, run: Run) -> bool:
    return marked.question.judge(reading, run.marked).points > marked.points


def _earns_more(marked: Marked, value: object, run: Run) -> bool:
    return would_earn_more(marked, marked.question.form.read(value), run)


def corrected_beside(marked: Marked, run: Run) -> Referral | None:
    """As in « je me suis trompé, c'est 8,6 », below a line that was left as it was."""
    name = marked.question.name
    remarks = remarks_on(name, run) if marked.question.form.reads_lines else []
    pieces = ((remark, piece) for remark in remarks for piece in _pieces(remark, marked.question.form))
    for remark, piece in itertools.islice(pieces, MOST_PIECES_READ):
        if _earns_more(marked, piece, run):
            shown = typed(name, run) if remark in typed(name, run) else typed(name, run, remark)
            return Referral(shown, "What is written beside it holds a value that would earn more.")
    return None


def goes_on_below(marked: Marked, run: Run) -> Referral | None:
    """As in a sum that goes on, or a fraction written on three lines."""
    name = marked.question.name
    own = _own_statement(name, run).partition("\n")[0]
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


def has_labels_or_bars(marked: Marked, run: Run) -> Referral | None:
    """`[1: 54.8, 3: 53.2]` and `4,4 | 0,2` are read as calculations, and so is `5/10` for 5 out of 10."""
    name = marked.question.name
    line = _own_statement(name, run).partition("#")[0]
    out_of = re.fullmatch(r"\w+ *= *(\d+) */ *\d+\s*", line)
    is_list = marked.question.form.is_list and re.search(r"\d *[:|] *[-−]?\d", line)
    if is_list or (out_of and _earns_more(marked, out_of[1], run)):
        why = "A sign in it was read as an operation, and may be none."
        return Referral(with_reading(marked, run), why)
    return None


def is_very_near(marked: Marked, run: Run) -> Referral | None:
    """A step that is no answer was rounded, perhaps. Only a person can tell that from a slip."""
    question = marked.question
    if marked.verdict.status != "wrong" or isinstance(question.form, Count):
        return None
    if not (given := question.kind.numbers(marked.reading.value)):
        return None
    for target in [question.expected, *(value for value, _ in carried(question, run.marked))]:
        wanted = question.kind.numbers(target)
        if len(wanted) != len(given):
            continue
        right = close(np.array(given), wanted, question.form.decimals_for(target))
        if np.all(right | np.isclose(given, wanted, rtol=NEAR_SHARE, atol=0)):
            why = "It is very near a right value, as if a step on the way had been rounded."
            return Referral(with_reading(marked, run), why)
    return None


def is_a_percentage(marked: Marked, run: Run) -> Referral | None:
    """As in `r2 = sce / sct * 100`."""
    value = marked.reading.value
    if marked.verdict.status != "wrong" or not isinstance(value, float) or not 1 < value <= 100:
        return None
    if _earns_more(marked, value / 100, run):
        return Referral(with_reading(marked, run), "It would be right as a percentage.")
    return None


def _hides_a_builtin(name: str, run: Run) -> bool:
    """After `sum = 20`, a right function fails."""
    hidden = {each for step in run.steps if step.is_work and step.is_code for each in assigned(step.source)}
    called = re.findall(r"(?<![\w.])(\w+)\(", _own_statement(name, run))
    return bool(hidden.intersection(called, vars(builtins)))


def _is_an_attempt(marked: Marked, run: Run) -> bool:
    name, form = marked.question.name, marked.question.form
    value, line = run.session.held[name], _own_statement(name, run)
    if callable(value) and isinstance(form, Function):
        result = value(*form.trial)
        if result is None:
            return "print(" in line or "=" in line.partition("\n")[2]
        if isinstance(result, Unreadable):
            return _hides_a_builtin(name, run)
        return isinstance(result, dict | str) or hasattr(result, "columns")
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
    return Referral(with_its_value(name, run), marked.verdict.message)


def returns_text(marked: Marked, run: Run) -> Referral | None:
    """As in `return "y = 0,8x + 1,8"`, which says what the function should compute."""
    form, function = marked.question.form, marked.reading.value
    if not (isinstance(form, Function) and callable(function)) or form.returns.blank().options:
        return None
    is_text = isinstance(function(*form.trial), str)
    return Referral(typed(marked.question.name, run), "The function returns text.") if is_text else None


SIGNS = (
    returns_text,
    is_in_another_form,
    goes_on_below,
    has_decimal_commas,
    has_labels_or_bars,
    is_very_near,
    is_a_percentage,
    is_reversed,
    corrected_beside,
)
