"""Derived from the notebooks themselves: a new exercise needs no test written."""

import numpy as np
import pytest
from support import LESSONS, SOURCES, prepared, rehearser

from regression_course.model.cells import TestCell
from regression_marking.carrying import outcomes
from regression_marking.question import Effort, inputs_of
from regression_tutor import canvas


@pytest.fixture(params=[*SOURCES, *LESSONS], ids=lambda path: path.stem)
def solved(request):
    return prepared(request.param)[1]


def test_each_slip_earns_its_own_message_and_less_than_the_right_answer(solved):
    for marked in solved.marked.values():
        for slip, message in marked.question.kind.slips(marked.question, solved.right):
            verdict = marked.question.judge_sample(slip, solved.marked).verdict
            assert (verdict.status, verdict.message) == ("slip", message)
            assert verdict.share < 1


def mistakes(question, right):
    yield from (slip for slip, _ in question.kind.slips(question, right))
    yield from question.kind.wrong_samples(question)
    if isinstance(question.expected, np.ndarray):  # One entry only.
        yield question.expected + (np.arange(question.expected.size) == 0).reshape(question.expected.shape)


def test_a_carried_mistake_is_paid_once(solved):
    right = solved.marked
    for name, marked in right.items():
        question, followed = marked.question, 0
        inputs = {earlier for rule in question.follows for earlier in inputs_of(rule)}
        for mistaken in (right[earlier].question for earlier in inputs):
            for mistake in mistakes(mistaken, solved.right):
                own = {**right, mistaken.name: mistaken.judge_sample(mistake, right)}
                assert question.judge(marked.reading, own).points == question.points
                for rule in question.follows:
                    for value, _, effort in (each for each in outcomes(rule, own) if each.own):
                        if isinstance(value, str) or callable(value) or np.abs(value).max() < 1e9:
                            verdict = question.judge_sample(value, own).verdict
                            is_seen = effort is Effort.UNSURE and verdict.status == "unsupported"
                            is_paid = verdict.share == 1 or is_seen or effort is Effort.NONE
                            assert is_paid, f"{name} from {mistaken.name} = {mistake}"
                            followed += verdict.share == 1
        assert followed or not inputs, f"nothing is ever carried into {name}"


def test_what_is_malformed_earns_nothing(solved):
    for question in (marked.question for marked in solved.marked.values()):
        for value in question.kind.malformed:
            assert question.judge(question.form.read(value), solved.marked).points == 0


def test_every_question_has_hints_and_a_worked_solution(solved):
    for name, marked in solved.marked.items():
        assert marked.question.hints, name
        assert marked.question.worked or solved.notebook.solution(name), name
    for cell in (cell for cell in solved.notebook.cells if cell.by_hand):
        assert cell.hints and len(cell.rubric) in (2, 3), cell.id


def test_the_visible_check_says_nothing_of_the_value(solved):
    for cell in solved.notebook.every(TestCell):
        lines = solved.shown(cell)[0]["data"]["text/plain"].splitlines()
        assert [line.split(" (")[0] for line in lines] == [
            f"{name} : réponse enregistrée" for name in cell.names
        ]


@pytest.mark.slow
@pytest.mark.parametrize(
    "path",
    [pytest.param(path, marks=pytest.mark.thorough if rank % 3 else ()) for rank, path in enumerate(SOURCES)],
    ids=lambda path: path.stem,
)
def test_figures_keep_nothing_of_the_copy_before(path, monkeypatch):
    def pictures(solved):
        shown = rehearser(path.parent.name).rehearse(prepared(path)[0].notebook, solved, draws=True).outputs
        canvas._pictures.clear()
        return [output.get("data", {}).get("image/png") for outputs in shown.values() for output in outputs]

    on_reused_axes = [pictures(solved) for solved in (True, False, True)][1:]
    monkeypatch.setattr(canvas, "side_by_side", canvas.side_by_side.__wrapped__)
    assert any(on_reused_axes[1])
    assert on_reused_axes == [pictures(solved) for solved in (False, True)]
