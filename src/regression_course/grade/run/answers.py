"""Which value is the student's answer. The run speaks first, and their saved checks second.

The choice never looks at which value is right, so two guesses cannot beat one. A value that is passed over
while in doubt is kept as a rival, for a person to see if it would earn more.
"""

import contextlib
import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import msgspec
import numpy as np

from regression_language import UNLESS_SET, languages, phrases, students
from regression_marking.question import Question
from regression_tutor.forms import Reading
from regression_tutor.saved_checks import KEY
from regression_tutor.values import decode, reason_in

from ...model.notices import Notice, notice
from ...running.runner import Run, Sighting
from ..recognise.notebook_file import SubmittedCell, mapping

SAME_NUMBER = 1e-9  # The student's machine and ours may differ in the last digits.


class SavedAnswer(msgspec.Struct):
    value: str
    text: str


class _SavedCheck(msgspec.Struct):
    time: float
    answers: dict[str, SavedAnswer]
    language: str = ""


@dataclass
class Candidate:
    """One value of an answer, and where it was seen."""

    value: object
    reading: Reading
    position: int | None = None  # in the run; none for a saved check
    checked: bool = False


@dataclass
class Settled:
    chosen: Candidate | None
    rivals: list[Candidate] = field(default_factory=list)


def _saved_checks(cells: Iterable[SubmittedCell]) -> list[_SavedCheck]:
    checks = []
    for output in (output for cell in cells for output in cell.outputs):
        if saved := mapping(output.get("metadata")).get(KEY):
            with contextlib.suppress(msgspec.ValidationError, UnicodeError):
                checks.append(msgspec.convert(saved, _SavedCheck))
    return sorted((check for check in checks if math.isfinite(check.time)), key=lambda check: check.time)


def handout_language(cells: Sequence[SubmittedCell]) -> str:
    """As the notebook says or, if its metadata is lost, its checks. Earlier handouts were all French."""
    said = [*(cell.language for cell in cells[:1]), *(check.language for check in _saved_checks(cells))]
    return next((language for language in said if language and language in languages()), UNLESS_SET)


def saved_answers(cells: Iterable[SubmittedCell]) -> dict[str, SavedAnswer]:
    """The last value that a check read for each name."""
    return {name: answer for check in _saved_checks(cells) for name, answer in check.answers.items()}


def _saved(question: Question, saved: SavedAnswer | None) -> Candidate | None:
    """A function is always run, so all that counts of a saved one is what it gave at its trial."""
    if saved is None:
        return None
    if question.form.is_code:
        return Candidate(None, Reading("recorded", text=reason_in(saved.text)))
    try:
        value = decode(json.loads(saved.value))
    except (ValueError, RecursionError):
        return None
    reading = question.form.read(value)
    return Candidate(value, reading) if reading.state == "recorded" else None


def _readable(run: Run, name: str) -> list[Candidate]:
    sightings = run.sightings[name]
    seen = (
        Candidate(each.value, run.session.reading(name, each.value), each.position, each.checked)
        for each in sightings
    )
    return [candidate for candidate in seen if candidate.reading.state == "recorded"]


def _agree(question: Question, first: Reading, second: Reading) -> bool:
    if (
        first.value is not None
        and second.value is not None
        and (numbers := question.kind.numbers(first.value))
    ):
        others = question.kind.numbers(second.value)
        return bool(np.allclose(numbers, others, rtol=SAME_NUMBER, atol=SAME_NUMBER, equal_nan=True))
    with students.speaking("fr"):  # Earlier handouts saved their words, which were French.
        return phrases.worded(phrases.stored(first.text)) == phrases.worded(phrases.stored(second.text))


def _choose(question: Question, runs: list[Run], saved: Candidate | None) -> Settled:
    name, first = question.name, runs[0]
    seen = _readable(first, name)
    rerun = _readable(runs[1], name) if runs[1:] else []
    again = [each for each in rerun if each.checked][-1:] or rerun[:1]
    checked = [each for each in seen if each.checked]
    since = (checked[-1].position if checked else None) or first.checked_at[name]
    unchecked = [each for each in seen if (each.position or 0) > since]
    own = checked[-1] if checked else next(iter(unchecked), None)
    if saved:
        for candidate in (*reversed(checked), *reversed(seen), *reversed(rerun)):
            if _agree(question, candidate.reading, saved.reading):
                return Settled(candidate, [each for each in unchecked if each is not candidate])
        if not question.form.is_code:
            return Settled(own, [saved, *again]) if own else Settled(saved, again)
    return Settled(own or next(iter(again), None), [*unchecked, *again])


def _with_last_words(run: Run) -> Run:
    """An answer that its check did not find may have been given in a way that no cell shows."""
    for name, marked in run.marked.items():
        if marked.reading.state != "recorded":
            run.sightings[name].append(Sighting(len(run.steps), run.process.fetch(name), checked=False))
    return run


def _choose_all(runs: list[Run], saved: dict[str, SavedAnswer]) -> dict[str, Settled]:
    questions = (marked.question for marked in runs[0].marked.values())
    return {each.name: _choose(each, runs, _saved(each, saved.get(each.name))) for each in questions}


def _departures(run: Run, settled: dict[str, Settled]) -> dict[str, Candidate]:
    """The answers that are not what their own check saw in the run."""
    return {
        name: answer.chosen
        for name, answer in settled.items()
        if answer.chosen and answer.chosen.value is not run.session.held[name]
    }


def _without_trials(run: Run, second: Run, settled: dict[str, Settled]) -> None:
    """Each answer as it comes out of the answers above it, once those are put back as they were settled."""
    for name, answer in settled.items():
        question, chosen = run.marked[name].question, answer.chosen
        again = _readable(second, name)
        twin = next((each for each in again if chosen and each.position == chosen.position), None)
        if chosen and twin and (callable(twin.value) or not _agree(question, twin.reading, chosen.reading)):
            answer.chosen, answer.rivals = twin, [*answer.rivals, chosen]


def settle(run: Run, saved: dict[str, SavedAnswer]) -> dict[str, Settled]:
    """Marks the run again on the answers chosen, where they are not those that its checks saw."""
    settled = _choose_all([_with_last_words(run)], saved)
    departures = _departures(run, settled)
    is_untidy = any(ran.unknown_name or ran.changed for ran in run.ran.values())
    has_lost = any(marked.verdict.share < 1 for marked in run.marked.values())
    if not (departures or (has_lost and (is_untidy or any(each.rivals for each in settled.values())))):
        return settled
    # As a student does who ran cells out of order: in the same process, with the settled answers kept.
    second = _with_last_words(run.again({name: each.value for name, each in departures.items()}))
    settled = _choose_all([run, second], saved)
    if second.has_put_back:
        _without_trials(run, second, settled)
    if departures := _departures(run, settled):
        run.mark_again({name: candidate.value for name, candidate in departures.items()})
        run.settled_at |= {name: each.position or run.checked_at[name] for name, each in departures.items()}
    return settled


def notes(run: Run, settled: dict[str, Settled]) -> list[Notice]:
    """For the assistant: the answers that were not taken from their own check in the run."""
    places = {name: answer.chosen.position for name, answer in settled.items() if answer.chosen}
    groups = {
        "from_saved_checks": [name for name in places if places[name] is None],
        "away_from_check": [name for name in places if places[name] not in (None, run.checked_at[name])],
    }
    return [notice(code, ", ".join(names)) for code, names in groups.items() if names]
