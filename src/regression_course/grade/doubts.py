"""Which automatic answers go to a person: those attempted that cannot be marked with certainty."""

import itertools
import re
from dataclasses import dataclass

from regression_marking.question import Marked, inputs_of

from ..running.runner import Run
from .attempts import attempts_at, typed_for, values_in_remarks
from .witnesses import Finding, SavedAnswer, Testimony

MOST_PIECES_READ = 1000  # For one answer: a few pages of remarks.
_TIGHT_COMMA = re.compile(r"(?<![\w.])\d+,\d+(?![\w.])")
_LOOSE_SEPARATOR = re.compile(r"\d, +-?\d|\d [-+] \d")


@dataclass(frozen=True)
class Referral:
    typed: str  # The student sees it too.
    why: str


def _typed(name: str, run: Run, *more: str) -> str:
    return "\n".join([*typed_for(name, run.steps), *more])


def _better_rival(marked: Marked, finding: Finding, run: Run) -> Testimony | None:
    for rival in finding.rivals:
        if marked.question.judge(rival.reading, run.marked).points > marked.points:
            return rival
    return None


def _both(name: str, run: Run, chosen: Testimony | None, rival: Testimony) -> Referral:
    cell = run.steps[rival.position : rival.position + 1] if rival.position is not None else []
    own = typed_for(name, run.steps[: run.settled_at[name] + 1])
    values = [f"# {each.origin} : {each.reading.text}" for each in (chosen, rival) if each]
    if cell and chosen and rival.origin == chosen.origin:
        values[-1] = f"# Plus bas, sans vérification : {rival.reading.text}"
    typed = dict.fromkeys([*own, *typed_for(name, cell), *values])
    return Referral("\n".join(typed), "The copy holds two values, and the one passed over would earn more.")


def _mixes_commas(name: str, run: Run, marked: Marked) -> bool:
    """As in `sum([1,2, 2, 5,4])`, which is Python of the right form, and so keeps its meaning."""
    line = "".join(typed_for(name, run.steps, depth=1)).partition("#")[0]
    return not marked.reading.note and bool(_TIGHT_COMMA.search(line) and _LOOSE_SEPARATOR.search(line))


def _is_of_another_type(marked: Marked, run: Run) -> bool:
    """As in `a = print(0.8)`, a function for its result, or `True` for « oui »."""
    name, form = marked.question.name, marked.question.form
    value = run.session.held[name]
    if value is None:
        return "(" in "".join(typed_for(name, run.steps, depth=1))
    return (callable(value) and not form.is_code) or (isinstance(value, bool) and bool(form.blank().options))


def _better_remark(marked: Marked, run: Run) -> str | None:
    """As in « je me suis trompé, c'est 8,6 », below a line that was left as it was."""
    question = marked.question
    for remark, piece in itertools.islice(values_in_remarks(question.name, run), MOST_PIECES_READ):
        if question.judge(question.form.read(piece), run.marked).points > marked.points:
            return remark.strip()
    return None


def _referral(
    marked: Marked, run: Run, finding: Finding, was_checked: bool, so_far: dict[str, Referral]
) -> Referral | None:
    name, status = marked.question.name, marked.verdict.status
    if rival := _better_rival(marked, finding, run):
        return _both(name, run, finding.chosen, rival)
    if status == "doubtful":
        return Referral(_typed(name, run), marked.verdict.message)
    if status == "missing":
        attempts = attempts_at(name, run)
        return (
            Referral("\n".join(attempts), f"{name} holds nothing, but this may be meant for it.")
            if attempts
            else None
        )
    if status == "unreadable" and marked.question.form.is_code and was_checked:
        why = f"The function passed the student's own check, and fails here. {marked.verdict.message}"
        return Referral(_typed(name, run), why)
    if status == "unreadable" and _is_of_another_type(marked, run):
        return Referral(_typed(name, run), marked.verdict.message)
    if status == "wrong" and not marked.question.form.is_code and _mixes_commas(name, run, marked):
        why = "Python read its commas as separators, and they may be decimal commas."
        return Referral(_typed(name, run, f"# {name} : {marked.reading.text}"), why)
    inputs = dict.fromkeys(earlier for rule in marked.question.follows for earlier in inputs_of(rule))
    if status == "wrong" and (unread := [earlier for earlier in inputs if earlier in so_far]):
        lines = [line for earlier in unread for line in so_far[earlier].typed.splitlines()]
        typed = dict.fromkeys([*lines, *_typed(name, run, f"# {name} : {marked.reading.text}").splitlines()])
        why = f"It is not the right value, but it earns its marks if it follows from {' and '.join(unread)}."
        return Referral("\n".join(typed), why)
    if marked.question.form.reads_lines and (remark := _better_remark(marked, run)):
        return Referral(_typed(name, run, remark), "A remark beside it holds a value that would earn more.")
    return None


def referrals(run: Run, findings: dict[str, Finding], saved: dict[str, SavedAnswer]) -> dict[str, Referral]:
    found: dict[str, Referral] = {}
    for name, marked in run.marked.items():
        if marked.points < marked.question.points and (
            referral := _referral(marked, run, findings[name], name in saved, found)
        ):
            found[name] = referral
    return found
