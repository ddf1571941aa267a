"""The course's numbers, as literals."""

import functools
import re

import numpy as np
import pytest
from by_hand import ANSWERS, SLIPS, VALUES
from support import ROOT, Copy, automatic, copied, exported, hand_in, regcourse, source_of

from regression_marking.cells import execute
from regression_tutor.session import Session, using


@functools.cache
def solved(prefix):
    """The notebook's variables and questions, after a run with its solutions."""
    session = Session(shows=False)
    with using(session):
        for cell in Copy(source_of(prefix)).cells:
            if cell["cell_type"] == "code" and "practice" not in cell["metadata"].get("tags", ()):
                execute(cell["source"], session.namespace)
    return session


def marked_with(prefix, **values):
    """The notebook's own hidden tests, on these values. Every other answer is blank."""
    answers, marked = Session(values, solved(prefix).forms), {}
    for name, right in solved(prefix).marked.items():
        marked[name] = right.question.judge(answers.read(name), marked)
    return marked


@pytest.mark.parametrize("prefix", VALUES)
def test_right_answers(prefix):
    marked = marked_with(prefix)
    for name, written in VALUES[prefix].items():
        tolerance = 0.51 * 10 ** -len(written.rsplit(".", 1)[1])
        expected = np.ravel(marked[name].question.expected)
        assert expected == pytest.approx(list(map(float, written.split())), abs=tolerance), name


@pytest.mark.parametrize(("prefix", "name"), SLIPS)
def test_each_listed_slip_has_its_own_message(prefix, name):
    verdicts = [marked_with(prefix, **{name: slip})[name].verdict for slip in SLIPS[prefix, name]]
    assert {(verdict.status, verdict.share) for verdict in verdicts} == {("slip", 0)}
    assert len({verdict.message for verdict in verdicts}) == len(verdicts)


def test_a_slope_rounded_too_far_costs_half_and_only_once():
    marked = marked_with("m1", a=0.71, b=4.516)
    assert (marked["a"].verdict.status, marked["a"].verdict.share) == ("rounded", 0.5)
    assert (marked["b"].verdict.status, marked["b"].verdict.share) == ("carried", 1)


def test_ridge_table():
    table = Copy.released(ROOT, "ex7").cell("tableau")["outputs"][-1]["data"]["text/markdown"]
    assert "| 2 | 1,667 | 0,667 | 0,095 |" in table


def zeros(course, prefix):
    """Zero wherever numbers are asked for."""
    copy = Copy.released(course, prefix)
    for name in ANSWERS[prefix]:
        rows = re.sub(
            r"\.\.\.  # liste de (\d+) valeurs", lambda row: str([0] * int(row[1])), copy.cell(name)["source"]
        )
        copy.fill({name: re.sub(r"\.\.\.(?!  # \")", "0", rows) if "Au choix" not in rows else rows})
    return copy


@pytest.mark.parametrize(
    ("assignment", "letter", "full", "zero_answers"),
    [
        ("seance5", "ex", 52, {"ex5_descente_gradient/a-test": 1, "ex7_ridge_lasso/b-test": 1}),
        ("mais", "m", 52, {"m2_residus_hypotheses/c-test": 1, "m3_analyse_variance/b-test": 1}),
    ],
)
def test_hand_worked_answers_earn_all_and_zeros_only_the_zeros(
    built, tmp_path, assignment, letter, full, zero_answers
):
    course, prefixes = copied(built, tmp_path), [prefix for prefix in ANSWERS if prefix.startswith(letter)]
    hand_in(
        course, "hand", [Copy.released(course, prefix, ANSWERS[prefix]) for prefix in prefixes], assignment
    )
    hand_in(course, "zeros", [zeros(course, prefix) for prefix in prefixes], assignment)
    hand_in(course, "untouched", [Copy.released(course, prefix) for prefix in prefixes], assignment)
    regcourse(course, "grade", assignment)
    marks = exported(course, assignment)
    assert automatic(marks["hand"]) == full
    assert {
        key: float(mark) for key, mark in marks["zeros"].items() if key.endswith("-test") and float(mark)
    } == zero_answers
    assert float(marks["untouched"]["score"]) == 0


@pytest.mark.parametrize(
    ("prefix", "answers", "words"),
    [
        ("tp1", {"r2": -0.124}, "échangés"),
        ("tp1", {"calculer_rmse": lambda y, p: np.sqrt(np.mean((y - p) ** 2))}, "n × n"),
        ("tp2", {"moyennes": [26.38, 94.65, 4.64]}, "avant le partage"),
        ("tp3", {"alpha_ridge": 0.1}, "jeu de test"),
        ("tp3", {"alpha_lasso": 0.1}, "jeu de test"),
    ],
)
def test_the_lab_names_the_real_slips(prefix, answers, words):
    (name,) = answers
    assert words in marked_with(prefix, **answers)[name].verdict.message


def test_a_leverage_rounded_like_the_answers_costs_nothing():
    marked = marked_with("m4", y_38=31.522, ic_moyenne=[28.487, 34.557], ic_prediction=[24.336, 38.708])
    assert [marked[name].verdict.status for name in ("ic_moyenne", "ic_prediction")] == ["carried"] * 2


def test_a_slip_in_a_function_is_not_paid_again_in_its_results():
    def without_the_two(A, y, eta, steps):
        w = np.zeros(A.shape[1])
        for _ in range(steps):
            w += eta * A.T @ (y - A @ w) / len(y)
        return w

    A, y = (solved("tp2").namespace[name] for name in ("A", "y_train"))
    rmse = np.sqrt(np.mean((y - A @ without_the_two(A, y, 5e-5, 200)) ** 2))
    marked = marked_with("tp2", descendre=without_the_two, rmse_brut=rmse)
    assert [marked[name].verdict.status for name in ("descendre", "rmse_brut")] == ["slip", "carried"]
