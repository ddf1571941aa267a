"""Which value is the student's answer. The run is the first witness, and their saved checks the second.

The choice never looks at which value is right, so two guesses cannot beat one. A value that is passed over
while in doubt is kept as a rival, for a person to see if it would earn more.
"""

import contextlib
import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec
import numpy as np

from regression_marking.question import Question
from regression_tutor.forms import Reading
from regression_tutor.values import decode
from regression_tutor.witness import KEY

from ...running.runner import Run, Sighting
from ..recognise.notebook_file import SubmittedCell, mapping

SAME_NUMBER = 1e-9  # The student's machine and ours may differ in the last digits.


class SavedAnswer(msgspec.Struct):
    value: str
    text: str


class _SavedCheck(msgspec.Struct):
    time: float
    answers: dict[str, SavedAnswer]


@dataclass
class Testimony:
    """One value of an answer, and who speaks for it."""

    value: object
    reading: Reading
    origin: str  # in French, since the student's feedback shows it too
    position: int | None = None  # in the run
    checked: bool = False


@dataclass
class Finding:
    chosen: Testimony | None
    rivals: list[Testimony] = field(default_factory=list)


def saved_answers(cells: Iterable[SubmittedCell]) -> dict[str, SavedAnswer]:
    """The last value that a check read for each name."""
    checks = []
    for output in (output for cell in cells for output in cell.outputs):
        if saved := mapping(output.get("metadata")).get(KEY):
            with contextlib.suppress(msgspec.ValidationError, UnicodeError):
                checks.append(msgspec.convert(saved, _SavedCheck))
    checks = sorted((check for check in checks if math.isfinite(check.time)), key=lambda check: check.time)
    return {name: answer for check in checks for name, answer in check.answers.items()}


def _saved(question: Question, saved: SavedAnswer | None) -> Testimony | None:
    """A function is always run, so all that counts of a saved one is what it gave at its trial."""
    origin = "Dernière vérification enregistrée"
    if saved is None:
        return None
    if question.form.is_code:
        return Testimony(None, Reading("recorded", text=saved.text), origin)
    try:
        value = decode(json.loads(saved.value))
    except (ValueError, RecursionError):
        return None
    reading = question.form.read(value)
    return Testimony(value, reading, origin) if reading.state == "recorded" else None


def _readable(question: Question, sightings: list[Sighting], origin: str) -> list[Testimony]:
    seen = (
        Testimony(each.value, question.form.read(each.value), origin, each.position, each.checked)
        for each in sightings
    )
    return [testimony for testimony in seen if testimony.reading.state == "recorded"]


def _agree(question: Question, first: Reading, second: Reading) -> bool:
    if (
        first.value is not None
        and second.value is not None
        and (numbers := question.kind.numbers(first.value))
    ):
        others = question.kind.numbers(second.value)
        return bool(np.allclose(numbers, others, rtol=SAME_NUMBER, atol=SAME_NUMBER, equal_nan=True))
    return first.text == second.text


def _choose(question: Question, runs: list[Run], saved: Testimony | None) -> Finding:
    name, first = question.name, runs[0]
    seen = _readable(question, first.sightings[name], "En exécutant le notebook de haut en bas")
    rerun = _readable(question, runs[1].sightings[name], "En l'exécutant de nouveau") if runs[1:] else []
    again = [each for each in rerun if each.checked][-1:] or rerun[:1]
    checked = [each for each in seen if each.checked]
    since = (checked[-1].position if checked else None) or first.checked_at[name]
    unchecked = [each for each in seen if (each.position or 0) > since]
    own = checked[-1] if checked else next(iter(unchecked), None)
    if saved:
        for testimony in (*reversed(checked), *reversed(seen), *reversed(rerun)):
            if _agree(question, testimony.reading, saved.reading):
                return Finding(testimony, [each for each in unchecked if each is not testimony])
        if not question.form.is_code:
            return Finding(own, [saved, *again]) if own else Finding(saved, again)
    return Finding(own or next(iter(again), None), [*unchecked, *again])


def _with_last_words(run: Run) -> Run:
    """An answer that its check did not find may have been given in a way that no cell shows."""
    for name, marked in run.marked.items():
        if marked.reading.state != "recorded":
            run.sightings[name].append(Sighting(len(run.steps), run.process.fetch(name), checked=False))
    return run


def _choose_all(runs: list[Run], saved: dict[str, SavedAnswer]) -> dict[str, Finding]:
    questions = (marked.question for marked in runs[0].marked.values())
    return {each.name: _choose(each, runs, _saved(each, saved.get(each.name))) for each in questions}


def _departures(run: Run, findings: dict[str, Finding]) -> dict[str, Testimony]:
    """The answers that are not what their own check saw in the run."""
    return {
        name: finding.chosen
        for name, finding in findings.items()
        if finding.chosen and finding.chosen.value is not run.session.held[name]
    }


def _run_again(run: Run, findings: dict[str, Finding]) -> Run:
    """As a student does who ran cells out of order: in the same process, with the settled answers kept."""
    departures = _departures(run, findings)
    pinned = {
        name: finding.chosen.value
        for name, finding in findings.items()
        if finding.chosen and not callable(finding.chosen.value)
        if name in departures or (len(run.sightings[name]) > 1 and not finding.rivals)
    }
    return _with_last_words(run.again(pinned))


def settle(run: Run, saved: dict[str, SavedAnswer]) -> dict[str, Finding]:
    """Marks the run again on the answers chosen, where they are not those that its checks saw."""
    findings = _choose_all([_with_last_words(run)], saved)
    lacks_a_name = any(ran.unknown_name for ran in run.ran.values())
    if not (lacks_a_name or _departures(run, findings) or any(each.rivals for each in findings.values())):
        return findings
    second = _run_again(run, findings)
    findings = _choose_all([run, second], saved)
    departures = _departures(run, findings)
    # A function may read the answers above it, so it is tried with those as they were settled.
    if any(not callable(testimony.value) for testimony in departures.values()):
        for name, finding in findings.items():
            rerun = _readable(run.marked[name].question, second.sightings[name], "")
            if finding.chosen and callable(finding.chosen.value):
                same_cell = (each for each in rerun if each.position == finding.chosen.position)
                departures[name] = next(same_cell, finding.chosen)
    if departures:
        run.mark_again({name: testimony.value for name, testimony in departures.items()})
        run.settled_at |= {name: each.position or run.checked_at[name] for name, each in departures.items()}
    return findings


def notes(run: Run, findings: dict[str, Finding]) -> list[str]:
    """For the assistant: the answers that were not taken from their own check in the run."""
    places = {name: finding.chosen.position for name, finding in findings.items() if finding.chosen}
    groups = {
        "answers were taken from the student's saved checks": [
            name for name in places if places[name] is None
        ],
        "answers given away from their check were used": [
            name for name, place in places.items() if place not in (None, run.checked_at[name])
        ],
    }
    return [f"{note}: {', '.join(names)}" for note, names in groups.items() if names]
