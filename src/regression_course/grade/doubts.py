"""Which automatic answers go to a person: those attempted that cannot be marked with certainty."""

from regression_marking.question import Marked, inputs_of

from ..running.runner import Run
from .attempts import attempts_at, typed_for
from .misreadings import (
    SIGNS,
    Referral,
    corrected_beside,
    typed,
    with_its_value,
    with_reading,
    would_earn_more,
)
from .run.answers import Finding, SavedAnswer, Testimony


def _better_rival(marked: Marked, finding: Finding, run: Run) -> Testimony | None:
    return next((rival for rival in finding.rivals if would_earn_more(marked, rival.reading, run)), None)


def _both(name: str, run: Run, chosen: Testimony | None, rival: Testimony) -> Referral:
    cell = run.steps[rival.position : rival.position + 1] if rival.position is not None else []
    own = typed_for(name, run.steps[: run.settled_at[name] + 1])
    values = [f"# {each.origin} : {each.reading.text}" for each in (chosen, rival) if each]
    if cell and chosen and rival.origin == chosen.origin:
        values[-1] = f"# Plus bas, sans vérification : {rival.reading.text}"
    shown = dict.fromkeys([*own, *typed_for(name, cell), *values])
    return Referral("\n".join(shown), "The copy holds two values, and the one passed over would earn more.")


def _referral(
    marked: Marked, run: Run, finding: Finding, was_checked: bool, so_far: dict[str, Referral]
) -> Referral | None:
    name, status = marked.question.name, marked.verdict.status
    if rival := _better_rival(marked, finding, run):
        return _both(name, run, finding.chosen, rival)
    if status == "doubtful":
        return Referral(with_its_value(name, run), marked.verdict.message)
    if status == "missing":
        attempts = attempts_at(name, run)
        return (
            Referral("\n".join(attempts), f"{name} holds nothing, but this may be meant for it.")
            if attempts
            else corrected_beside(marked, run)
        )
    if status == "unreadable" and marked.question.form.is_code and was_checked:
        why = f"The function passed the student's own check, and fails here. {marked.verdict.message}"
        return Referral(typed(name, run), why)
    inputs = dict.fromkeys(earlier for rule in marked.question.follows for earlier in inputs_of(rule))
    if status == "wrong" and (unread := [earlier for earlier in inputs if earlier in so_far]):
        lines = [line for earlier in unread for line in so_far[earlier].typed.splitlines()]
        shown = dict.fromkeys([*lines, *with_reading(marked, run).splitlines()])
        why = f"It is not the right value, but it earns its marks if it follows from {' and '.join(unread)}."
        return Referral("\n".join(shown), why)
    return next(filter(None, (sign(marked, run) for sign in SIGNS)), None)


def referrals(run: Run, findings: dict[str, Finding], saved: dict[str, SavedAnswer]) -> dict[str, Referral]:
    found: dict[str, Referral] = {}
    for name, marked in run.marked.items():
        if marked.points < marked.question.points and (
            referral := _referral(marked, run, findings[name], name in saved, found)
        ):
            found[name] = referral
    return found
