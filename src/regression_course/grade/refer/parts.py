"""Which parts go to a person: those that lost points, and were not all read. Each is shown once."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from regression_marking.question import Marked
from regression_tutor.reader.passages import Passage

from ...model.cells import WrittenAnswer
from ...model.notices import Notice, notice
from ...running.runner import Run
from ...running.steps import Step
from ..run.answers import Settled
from .accounting import Account

LONGEST_QUOTE = 100
_WORKING = re.compile(r"[\d)] *[-−+*×x/:÷] *[-−(√\d]|√|sqrt")


@dataclass
class Doubt:
    """On one answer, or on a written one that is blank."""

    reasons: list[Notice] = field(default_factory=list)
    unread: list[Passage] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)  # the student's own that concern it


@dataclass
class OpenPart:
    doubts: dict[str, Doubt]  # by answer, or by the id of a written one
    steps: set[Step]
    order: list[Step]  # the whole notebook's

    @property
    def cells(self) -> list[Step]:
        """The student's cells to show."""
        return [step for step in self.order if step in self.steps and not step.is_untouched]


def sources_of(name: str, run: Run) -> Iterator[str]:
    """The earlier answers that it follows from, also across those left blank."""
    for earlier in run.marked[name].question.inputs:
        yield earlier
        if run.marked[earlier].reading.state != "recorded":
            yield from sources_of(earlier, run)


def _quoted(unread: list[Passage]) -> list[Notice]:
    return [notice("unread", " ".join(each.text.split())[:LONGEST_QUOTE]) for each in unread]


def _doubt(marked: Marked, settled: Settled, account: Account) -> Doubt:
    name, question, verdict = marked.question.name, marked.question, marked.verdict
    unread, line = account.unread_for(marked), account.giving.get(name)
    doubt = Doubt([], unread, [each.text for each in account.places if each is line or each in unread])
    if verdict.status in ("doubtful", "unreadable") and (
        unread or (verdict.status == "doubtful" and not (question.form.is_code and line))
    ):
        doubt.reasons.append(notice("doubt", name, verdict.message))
    doubt.reasons += _quoted([each for each in unread if each is not line or not doubt.reasons])
    for rival in settled.rivals:
        if question.judge(rival.reading, account.run.marked).points > marked.points:
            doubt.reasons.append(notice("rival", name, marked.reading.text or "…", rival.reading.text))
            doubt.unread += [
                each
                for each, place in account.places.items()
                if place == rival.position and name in each.sets
            ]
    if verdict.status == "unsupported":
        doubt.reasons.append(notice("unsupported", name))
    elif verdict.status == "wrong" and (
        miss := question.kind.near_miss(marked, bool(line and _WORKING.search(line.text)))
    ):
        doubt.reasons.append(notice(miss, name))
    return doubt


def _add(
    found: list[OpenPart], account: Account, key: str, doubt: Doubt, position: int, links: list[str]
) -> None:
    """Doubts are one look if they are in one part, on one cell, or if one follows from the other."""
    steps = zip(account.run.steps, account.parts, strict=True)
    own = {
        step
        for step, part in steps
        if part == account.parts[position] and step.is_work and not (step.cell and step.cell.by_hand)
    }
    lines = [*doubt.unread, *([account.giving[key]] if key in account.giving else [])]
    new = OpenPart({}, own | set(map(account.step_of, lines)), account.run.steps)
    for other in [each for each in found if each.steps & new.steps or each.doubts.keys() & links]:
        found.remove(other)
        new = OpenPart(new.doubts | other.doubts, new.steps | other.steps, new.order)
    new.doubts[key] = doubt
    found.append(new)


def open_parts(run: Run, settled: dict[str, Settled]) -> list[OpenPart]:
    lost = {name: marked for name, marked in run.marked.items() if marked.points < marked.question.points}
    written = enumerate(run.steps)
    blanks = {
        place: step.cell
        for place, step in written
        if isinstance(step.cell, WrittenAnswer) and step.is_untouched
    }
    if not (lost or blanks):
        return []
    account, found, doubts = Account(run), list[OpenPart](), dict[str, Doubt]()
    for name, marked in lost.items():
        doubt = _doubt(marked, settled[name], account)
        used = (each for line in account.chains.get(name, ()) for each in sorted(line.uses))
        links = [each for each in dict.fromkeys([*sources_of(name, run), *sorted(used)]) if each in doubts]
        if links and marked.verdict.status in ("wrong", "slip", "rounded"):
            doubt.reasons.append(notice("follows_doubt", name, " and ".join(links)))
        if doubt.reasons:
            doubts[name] = doubt
            _add(found, account, name, doubt, run.checked_at[name], links)
    for position, cell in blanks.items():
        if unread := account.unread_for_written(cell):
            _add(
                found,
                account,
                cell.id,
                Doubt(_quoted(unread), unread, [each.text for each in unread]),
                position,
                [],
            )
    return found
