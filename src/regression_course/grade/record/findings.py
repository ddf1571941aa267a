"""From one copy's run to its record, and to the notebook that goes into autograded/."""

from dataclasses import dataclass, field

from regression_language import phrases, students
from regression_marking.question import JudgedAnswer

from ...disk import files
from ...disk.files import NotebookJson
from ...model.cells import AnswerCell, HandMarked, Task, TestCell
from ...model.findings import Answer, Record, Referral
from ...model.notices import Notice, notice
from ...running.runner import Run
from ...running.syntax import assigned
from ..refer.parts import OpenPart, sources_of
from ..refer.passages import parts_of
from . import handwork

LONGEST_PRINT_KEPT = 2000  # What a cell printed is shown in feedback as a reminder, not in full.


@dataclass
class Graded:
    record: Record
    cells: list[NotebookJson] | None = None  # of the copy for autograded/
    marked: dict[str, JudgedAnswer] = field(default_factory=dict)
    pictures: dict[str, bytes] = field(default_factory=dict)
    disturbed: bool = False


class _Recorder:
    def __init__(self, run: Run, referred: list[OpenPart], notes: list[Notice]) -> None:
        self.run, self.record, self.parts = run, Record(notes=list(notes)), parts_of(run.steps)
        self.doubts = {key: doubt for part in referred for key, doubt in part.doubts.items()}
        # What is shown in the place of a written answer that is blank.
        self.stand_ins = {
            key: part.cells for part in referred for key in part.doubts if key not in run.marked
        }
        self.graded = Graded(self.record, [], run.marked)
        self.all_work = [step.source for step in run.steps if step.is_work]
        self._values = {name: self._given(name) for name in run.marked}
        # From there on, what the student's code shows could be that test, or its arguments.
        exposed = {test.id for test in run.notebook.every(TestCell) if test.is_hidden and not test.trusted}
        places = (place for place, step in enumerate(run.steps) if step.cell and step.cell.id in exposed)
        self.first_hidden = next(places, len(run.steps))

    def _code_of(self, name: str) -> str:
        """The cell that gave the answer."""
        steps = self.run.steps[: self.run.settled_at.get(name, len(self.run.steps)) + 1]
        giving = [step for step in steps if step.is_work and step.is_code and name in assigned(step.written)]
        return giving[-1].source if giving else ""

    def _given(self, name: str) -> str:
        """For a fingerprint, so always in one language: that in which the first were taken."""
        reading, form = self.run.marked[name].reading, self.run.marked[name].question.form
        if reading.state != "recorded" or form.is_code:
            return self._code_of(name)
        with students.speaking("fr"):
            return form.write(reading.value)

    def _unread(self, name: str) -> list[str]:
        return (
            [word for each in self.doubts[name].unread for word in each.text.split()]
            if name in self.doubts
            else []
        )

    def _fingerprint(self, name: str, cell: TestCell) -> str:
        """Of all that a ruling rests on: the answer's cell, those added to its part, and its sources."""
        steps = (step for step, part in zip(self.run.steps, self.parts, strict=True) if part == cell.part)
        own = [
            step.source.split()
            for step in steps
            if step.is_work and (not step.cell or name in step.cell.names)
        ]
        values = [self._values[each] for each in (name, *sources_of(name, self.run))]
        return files.digest(name, own, values, self._unread(name))

    def _answer(self, marked: JudgedAnswer, cell: TestCell) -> Answer:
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
            fingerprint=self._fingerprint(question.name, cell),
        )
        if question.form.is_code and (code := self._code_of(question.name)):
            self.record.texts[question.name] = code[: handwork.LONGEST_TEXT_KEPT]
        if doubt := self.doubts.get(question.name):
            answer.is_doubtful, answer.typed = True, "\n".join(doubt.lines)[: handwork.LONGEST_TEXT_KEPT]
        return answer

    def test(self, cell: TestCell) -> None:
        result = self.run.results[cell.id]
        answers = [self._answer(marked, cell) for marked in result.answers]
        self.record.answers += answers
        is_open = any(answer.is_doubtful for answer in answers)
        self.record.scores[cell.id] = None if is_open else min(result.points, cell.points)
        given = [self._given(each.name) for each in answers] + [
            word for each in answers for word in self._unread(each.name)
        ]
        self.record.fingerprints[cell.id] = files.digest(given or self.all_work)

    def by_hand(self, position: int, cell: HandMarked) -> None:
        parts = handwork.steps_of(self.run.steps, position) or self.stand_ins.get(cell.id, [])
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

    def referral(self, part: OpenPart) -> None:
        """Written answers alone join their own question's queue."""
        cells = {answer.name: answer.cell for answer in self.record.answers}
        if cells.keys() & part.doubts:
            work = handwork.gather(self.run, part.cells)
            keys = [key for key in (*cells, *self.stand_ins) if key in part.doubts]
            reasons = dict.fromkeys(reason for key in keys for reason in part.doubts[key].reasons)
            questions = [(cells[key], key) if key in cells else (key, "") for key in keys]
            self.record.referrals.append(Referral(questions, work.text, list(reasons), list(work.pictures)))
            self.graded.pictures |= work.pictures

    def printed(self, cell: AnswerCell, outputs: list[NotebookJson]) -> None:
        if printed := "".join(phrases.stored(output.get("text", "")) for output in outputs):
            self.record.printed[cell.id] = phrases.restored(printed[:LONGEST_PRINT_KEPT])


def conclude(run: Run, referred: list[OpenPart], notes: list[Notice]) -> Graded:
    recorder, cells = _Recorder(run, referred, notes), []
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
            record.notes.append(notice(incident, cells[-1]["id"]))
    record.notes += dict.fromkeys(run.process.incidents)
    for part in referred:
        recorder.referral(part)
    record.problems = list(dict.fromkeys(run.problems))
    record.worth_retrying = record.has_problem("missing_module")
    recorder.graded.cells = cells
    return recorder.graded
