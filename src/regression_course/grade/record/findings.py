"""From one copy's run to its record, and to the notebook that goes into autograded/."""

import re
from dataclasses import dataclass, field

from regression_marking.question import Marked

from ...disk import files
from ...disk.files import NotebookJson
from ...model.cells import AnswerCell, HandMarked, Task, TestCell
from ...running.runner import Run
from ...running.syntax import assigned
from ...store.findings.records import Answer, Record
from ..misreadings import Referral
from . import handwork

_NOT_INSTALLED = re.compile("not installed|pas installée")
LONGEST_PRINT_KEPT = 2000  # What a cell printed is shown in feedback as a reminder, not in full.


@dataclass
class Graded:
    record: Record
    cells: list[NotebookJson] | None = None  # of the copy for autograded/
    marked: dict[str, Marked] = field(default_factory=dict)
    pictures: dict[str, bytes] = field(default_factory=dict)
    disturbed: bool = False


class _Recorder:
    def __init__(self, run: Run, doubts: dict[str, Referral], notes: list[str]) -> None:
        self.run, self.doubts, self.record = run, doubts, Record(notes=list(notes))
        self.graded = Graded(self.record, [], run.marked)
        self.all_work = [step.source for step in run.steps if step.is_work]
        # From there on, what the student's code shows could be that test, or its arguments.
        exposed = {test.id for test in run.notebook.every(TestCell) if test.is_hidden and not test.trusted}
        places = (place for place, step in enumerate(run.steps) if step.cell and step.cell.id in exposed)
        self.first_hidden = next(places, len(run.steps))

    def _code_of(self, name: str) -> str:
        """The cell that gave the answer."""
        steps = self.run.steps[: self.run.settled_at.get(name, len(self.run.steps)) + 1]
        giving = [step for step in steps if step.is_work and step.is_code and name in assigned(step.written)]
        return giving[-1].source if giving else ""

    def _answer(self, marked: Marked, cell: TestCell) -> Answer:
        question, verdict = marked.question, marked.verdict
        answer = Answer(
            name=question.name,
            cell=cell.id,
            status=verdict.status,
            points=marked.points,
            out_of=question.points,
            given=marked.reading.text,
            message=verdict.message,
            explanation=marked.explanation,
            right=question.kind.write_expected(question),
            worked=question.worked,
        )
        if question.form.is_code and (code := self._code_of(question.name)):
            self.record.texts[question.name] = code[: handwork.LONGEST_TEXT_KEPT]
        if doubt := self.doubts.get(question.name):
            answer.status, answer.points, answer.explanation = "doubtful", 0, ""
            answer.typed, answer.message = doubt.typed[: handwork.LONGEST_TEXT_KEPT], doubt.why
        return answer

    def test(self, cell: TestCell) -> None:
        result = self.run.results[cell.id]
        answers = [self._answer(marked, cell) for marked in result.answers]
        self.record.answers += answers
        is_open = any(answer.status == "doubtful" for answer in answers)
        self.record.scores[cell.id] = None if is_open else min(result.points, cell.points)
        given = [
            marked.reading.text
            if marked.reading.state == "recorded" and not marked.question.form.is_code
            else self._code_of(marked.question.name)
            for marked in result.answers
        ]
        self.record.fingerprints[cell.id] = files.digest(given or self.all_work)

    def by_hand(self, position: int, cell: HandMarked) -> None:
        parts = handwork.steps_of(self.run.steps, position)
        work, record = handwork.gather(self.run, parts), self.record
        # The work for a task may be anywhere in the notebook, so only a person can call it missing.
        record.scores[cell.id] = None if parts or isinstance(cell, Task) else 0.0
        words = [word for step in parts for word in step.source.split()]
        pasted = sorted(work.pictures) if any(step.attachments for step in parts) else []
        judged_on = self.all_work if isinstance(cell, Task) and not parts else [*words, *pasted]
        record.fingerprints[cell.id] = files.digest(judged_on)
        record.texts[cell.id], record.models[cell.id] = work.text, self.run.model_answer(cell)
        if any(step.is_code and self.run.steps.index(step) > self.first_hidden for step in parts):
            record.texts_alone[cell.id] = handwork.gather(self.run, parts, with_outputs=False).text
        if work.pictures:
            record.pictures[cell.id] = list(work.pictures)
            self.graded.pictures |= work.pictures

    def printed(self, cell: AnswerCell, outputs: list[NotebookJson]) -> None:
        if printed := "".join(output.get("text", "") for output in outputs):
            self.record.printed[cell.id] = printed[:LONGEST_PRINT_KEPT]


def conclude(run: Run, doubts: dict[str, Referral], notes: list[str]) -> Graded:
    recorder, cells = _Recorder(run, doubts, notes), []
    record = recorder.record
    for position, step in enumerate(run.steps):
        outputs = run.outputs.get(position, [])
        cell = run.cells.get(step.cell.id, step.cell) if step.cell else None
        if isinstance(cell, TestCell):
            recorder.test(cell)
        elif isinstance(cell, HandMarked):
            recorder.by_hand(position, cell)
        elif isinstance(cell, AnswerCell) and position < recorder.first_hidden:
            recorder.printed(cell, outputs)
        if cell is None or step.is_work or not step.is_code:
            cells.append(step.as_json(position, outputs))
        else:
            cells.append(cell.as_json(cell.source, outputs))
        if position in run.ran and (incident := run.ran[position].incident):
            record.notes.append(f"{f'cell {cell.id}' if cell else 'an added cell'} {incident}")
    record.notes += run.process.incidents
    record.problem = "; ".join(dict.fromkeys(run.problems))
    # Installing a library may settle it.
    reasons = [record.problem, *(doubt.why for doubt in doubts.values())]
    record.worth_retrying = any(_NOT_INSTALLED.search(reason) for reason in reasons)
    recorder.graded.cells = cells
    return recorder.graded
