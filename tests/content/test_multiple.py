"""The assignment on several variables: its values as literals, and copies worked from its tables."""

import numpy as np
import pytest
from by_hand import ANSWERS
from sklearn.datasets import load_diabetes
from statsmodels.datasets import engel
from support import Copy, automatic, copied, exported, hand_in, regcourse

import regression_helpers as ref

# A slip, then what follows from it.
SLIPPED = {
    "r3": {
        "c-reponse": "facteur = 59,20\nse_sans = 0,010",
    },
    "r4": {"b-reponse": 'residu = -725,7\nlevier = 0,2505\ncook = 9,02\ninfluent = "C"'},
}


def test_the_diabetes_outputs():
    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    small, large = ref.summarise(X[["bmi", "bp", "s5"]], y), ref.summarise(X, y)
    assert small.weights == pytest.approx([-334.881, 6.500, 0.903, 49.577], abs=5e-4)
    assert (large.r2, large.adjusted_r2) == pytest.approx((0.5177, 0.5066), abs=5e-5)
    assert (small.freedom - large.freedom, large.freedom) == (7, 431)
    with pytest.raises(ValueError, match="more variables"):
        ref.partial_f(large, small)


def test_engels_lines():
    income, food = engel.load_pandas().data.to_numpy().T
    line, in_logs = ref.summarise(income, food), ref.fit_line(np.log(income), np.log(food))
    assert (round(line.weights[0], 3), round(line.weights[1], 4)) == (147.475, 0.4852)
    assert (round(line.leverages.max(), 4), round(line.cook.max(), 3)) == (0.2548, 9.276)
    assert (in_logs.slope, in_logs.r2) == pytest.approx((0.8559, 0.8839), abs=5e-5)


def test_typed_answers_earn_all_and_a_slip_is_named_and_costs_once(built, tmp_path):
    course = copied(built, tmp_path)
    right = [Copy.released(course, prefix, ANSWERS[prefix]) for prefix in ("r1", "r2", "r3", "r4")]
    slipped = [Copy.released(course, prefix, ANSWERS[prefix] | cells) for prefix, cells in SLIPPED.items()]
    hand_in(course, "hand", right, "multiple")
    # As lesson 10 does it, from the standardised residual to two decimals.
    by_the_lesson = {"b-reponse": ANSWERS["r4"]["b-reponse"].replace("9,29", "9,30")}
    hand_in(course, "lesson", Copy.released(course, "r4", ANSWERS["r4"] | by_the_lesson), "multiple")
    hand_in(course, "slips", slipped, "multiple")
    regcourse(course, "grade", "multiple")
    marks = exported(course, "multiple")
    assert [automatic(marks["hand"], prefix) for prefix in ("r1", "r2", "r3", "r4")] == [12, 13, 11, 11]
    assert [automatic(marks["slips"], prefix) for prefix in SLIPPED] == [10, 10]
    assert automatic(marks["lesson"]) == 11
    regcourse(course, "feedback", "multiple")
    told = "".join(page.read_text("utf-8") for page in course.glob("feedback/slips/**/*.html"))
    assert "prenez sa racine carrée" in told and "Il manque le terme 1/n" in told
    assert "votre valeur de levier" in told or "residu et levier" in told
