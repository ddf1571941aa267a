"""Which parts go to a person: those that lost points, and were not all read. Each is shown once."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from regression_marking import thousands
from regression_marking.question import JudgedAnswer
from regression_tutor.reader.passages import Passage
from regression_tutor.reader.rewriting import HOOK, Rewriter

from ...model.cells import WrittenAnswer
from ...model.notices import Notice, notice
from ...running.runner import Run
from ...running.steps import Step
from ..run.answers import Settled
from .accounting import LostAnswer, unread_for_written
from .passages import StudentText

LONGEST_QUOTE = 100
_WORKING = re.compile(r"[\d)] *[-−+*×x/:÷] *[-−(√\d]|√|sqrt")


@dataclass
class OpenAnswer:
    """On one answer, or on a written one that is blank."""

    reasons: list[Notice] = field(default_factory=list)
    unread: list[Passage] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)  # the student's own that concern it


@dataclass
class OpenPart:
    doubts: dict[str, OpenAnswer]  # by answer, or by the id of a written one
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


def _shortened(text: str) -> str:
    words = " ".join(text.split())
    return words if len(words) <= LONGEST_QUOTE else words[:LONGEST_QUOTE].rsplit(" ", 1)[0] + "…"


def _quoted(unread: list[Passage]) -> list[Notice]:
    return [notice("unread", _shortened(each.text)) for each in unread]


def _has_a_costly_comma(marked: JudgedAnswer, line: Passage, run: Run) -> bool:
    """Whether `1,234`, read the other way, would earn more, or let a later answer follow from it."""
    question, found = marked.question, Rewriter(run.session.forms, {}).answer_line(line.text)
    if not (found and question.form.converts_text and thousands.ambiguous_numbers(line.text)):
        return False
    typed, has_a_comma = found[1].strip(), "," in "".join(thousands.ambiguous_numbers(line.text))
    is_used = has_a_comma and any(question.name in each.question.inputs for each in run.marked.values())
    for text in {thousands.as_thousands(typed), thousands.as_decimals(typed)} - {typed}:
        value = run.process.evaluate(f"{HOOK}.read({question.name!r}, {text!r}, 0)")
        other = question.judge(question.form.read(value), run.marked)
        is_more_work = is_used and other.reading.state == "recorded" and other.effort > marked.effort
        if other.points > marked.points or is_more_work:
            return True
    return False


def _doubt(marked: JudgedAnswer, settled: Settled, text: StudentText) -> OpenAnswer:
    name, question, verdict = marked.question.name, marked.question, marked.verdict
    unread, line = LostAnswer(marked, text).unread(), text.giving.get(name)
    doubt = OpenAnswer([], unread, [each.text for each in text.places if each is line or each in unread])
    if verdict.status in ("doubtful", "unreadable") and (
        unread or (verdict.status == "doubtful" and not (question.form.is_code and line))
    ):
        doubt.reasons.append(notice("doubt", name, verdict.message))
    doubt.reasons += _quoted([each for each in unread if each is not line or not doubt.reasons])
    for rival in settled.rivals:
        if question.judge(rival.reading, text.run.marked).points > marked.points:
            doubt.reasons.append(notice("rival", name, marked.reading.text or "…", rival.reading.text))
            doubt.unread += [
                each for each, place in text.places.items() if place == rival.position and name in each.sets
            ]
    if line and not doubt.reasons and _has_a_costly_comma(marked, line, text.run):
        doubt.reasons.append(notice("other_comma", name, thousands.ambiguous_numbers(line.text)[0]))
    if verdict.status == "unsupported":
        doubt.reasons.append(notice("unsupported", name))
    elif verdict.status == "wrong" and (
        miss := question.kind.near_miss(marked, bool(line and _WORKING.search(line.text)))
    ):
        doubt.reasons.append(notice(miss, name))
    return doubt


def _add(
    found: list[OpenPart], text: StudentText, key: str, doubt: OpenAnswer, position: int, links: list[str]
) -> None:
    """Doubts are one look if they are in one part, on one cell, or if one follows from the other."""
    steps = zip(text.run.steps, text.parts, strict=True)
    own = {
        step
        for step, part in steps
        if part == text.parts[position] and step.is_work and not (step.cell and step.cell.by_hand)
    }
    lines = [*doubt.unread, *([text.giving[key]] if key in text.giving else [])]
    new = OpenPart({}, own | set(map(text.step_of, lines)), text.run.steps)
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
    text, found, doubts = StudentText(run), list[OpenPart](), dict[str, OpenAnswer]()
    for name, marked in lost.items():
        doubt = _doubt(marked, settled[name], text)
        used = (each for line in text.chains.get(name, ()) for each in sorted(line.uses))
        same_slip = (each for each in doubts if marked.slip in run.marked[each].question.slips)
        links = [
            each
            for each in dict.fromkeys([*sources_of(name, run), *sorted(used), *same_slip])
            if each in doubts
        ]
        if links and marked.verdict.status in ("wrong", "slip", "rounded"):
            doubt.reasons.append(notice("follows_doubt", name, ", ".join(links)))
        if doubt.reasons:
            doubts[name] = doubt
            _add(found, text, name, doubt, run.checked_at[name], links)
    for position, cell in blanks.items():
        if unread := unread_for_written(cell, text):
            _add(
                found,
                text,
                cell.id,
                OpenAnswer(_quoted(unread), unread, [each.text for each in unread]),
                position,
                [],
            )
    return found
