"""The rules of docs/marking.md, on examples and as seeded properties."""

from decimal import ROUND_DOWN, ROUND_HALF_DOWN, ROUND_HALF_UP, Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from answering import marked_with, solved, verdict
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

from regression_marking.question import inputs_of
from regression_tutor import Chart, Choice, Number, Row

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)
# `mark` refuses an answer for which 0 would pass.
decimals = st.decimals(-1000, 1000, places=4).filter(lambda number: not 0 < abs(number) <= Decimal("0.005"))


class EqualToAll:
    def __eq__(self, other):
        return True

    def __sub__(self, other):
        return 0

    __rsub__ = __sub__


@pytest.mark.parametrize(
    ("expected", "value", "share"),
    [(0.125, 0.12, 1), (0.125, 0.13, 1), (0.075, 0.07, 1), (0.075, 0.08, 1), (0.125, 0.14, 0)]
    + [(1.8667, 1.86, 0.5), (1.8667, 1.9, 0.5), (-18.6667, -18.66, 0.5), (1.8667, 2, 0)],
)
def test_rounding(expected, value, share):
    assert verdict(Number(""), value, expected).share == share


@seeded
@given(decimals, st.sampled_from([ROUND_HALF_UP, ROUND_HALF_DOWN]), st.sampled_from(".,"))
def test_any_correct_rounding_earns_all(exact, rounding, separator):
    text = str(exact.quantize(Decimal("0.01"), rounding)).replace(".", separator)
    assert verdict(Number(""), text, float(exact)).share == 1


@seeded
@given(decimals.filter(lambda number: abs(number) >= 1))
def test_truncation_earns_at_least_half_and_a_far_value_nothing(exact):
    assert verdict(Number(""), float(exact.quantize(Decimal("0.01"), ROUND_DOWN)), float(exact)).share >= 0.5
    assert verdict(Number(""), float(exact) + 0.06, float(exact)).share == 0


@pytest.mark.parametrize(
    "value",
    [
        -56 / 3,
        np.float32(-18.667),
        Fraction(-56, 3),
        "-56/3",
        " −18,67 ",
        np.array([-18.67]),
        Decimal("-18.67"),
    ],
)
def test_ways_to_write_a_number(value):
    assert verdict(Number(""), value, -56 / 3).status == "right"


@pytest.mark.parametrize("kind", [list, tuple, np.array, pd.Series, lambda row: np.c_[row], str])
def test_ways_to_write_a_row(kind):
    assert verdict(Row("", 3), kind([1.5, 2, 3]), [1.5, 2, 3]).status == "right"


@pytest.mark.parametrize("value", ["SOUS-ESTIMÉ", " sous estime ", "Sous-estimée"])
def test_ways_to_write_a_choice(value):
    assert verdict(Choice("", "surestimé", "sous-estimé"), value, "sous-estimé").status == "right"


@pytest.mark.parametrize("value", [np.nan, None, True, np.True_, EqualToAll(), [], np.inf, "un", [1, 1], len])
def test_what_is_no_answer_earns_nothing(value):
    assert verdict(Number(""), value, 1).share == 0
    assert verdict(Row("", 3), [value] * 3, [1, 1, 1]).share == 0


@seeded
@given(
    st.recursive(
        st.none()
        | st.booleans()
        | st.floats()
        | st.integers()
        | st.text("0123456789,.;-/e []%", max_size=12),
        lambda inner: st.lists(inner, max_size=4) | st.tuples(inner, inner),
    )
)
def test_no_value_crashes_the_marking(value):
    for form, expected in ((Number(""), 1.5), (Row("", 2), [1, 2]), (Choice("", "a", "b"), "a")):
        assert 0 <= verdict(form, value, expected).share <= 1


def test_a_row_earns_pro_rata():
    assert verdict(Row("", 4), [1, 2, ..., 9], [1, 2, 3, 4]).share == 0.5


def test_ambiguous_commas_are_named():
    assert "virgules sont ambiguës" in verdict(Row("", 2), [2, 5, 3, 5], [2.5, 3.5]).message


def test_a_choice_follows_from_the_students_own_numbers():
    assert marked_with("ex1", y_pred=5, residu=1, sens="sous-estimé")["sens"].verdict.status == "carried"
    assert marked_with("ex1", y_pred=5, residu=1, sens="surestimé")["sens"].verdict.status == "right"
    assert marked_with("ex1", sens="sous-estimé")["sens"].points == 0


def test_nothing_follows_from_filler():
    assert marked_with("ex4", produits=[0] * 5, s_xy=0)["s_xy"].points == 0
    assert marked_with("ex4", s_xy=1, s_xx=1, a=1)["a"].points == 0


def test_functions_are_tried_on_other_data():
    def noisy(y, y_pred):
        print("calcul", np.log(np.zeros(1)))
        y -= y_pred
        return y @ y / len(y)

    assert marked_with("ex2", calculer_mse=noisy)["calculer_mse"].points == 2
    for wrong in (lambda y, y_pred: 0.125, lambda y, y_pred: sum((y - y_pred) ** 2) / 4):
        assert marked_with("ex2", calculer_mse=wrong)["calculer_mse"].points == 0


def test_a_frame_is_marked_by_its_labels():
    frame = solved("tp1").names["resume"]
    for same in (frame.T, frame.iloc[::-1, ::-1].round(2), frame.rename(columns=str.upper)):
        assert marked_with("tp1", resume=same)["resume"].points == 2
    assert marked_with("tp1", resume=frame.drop("IV"))["resume"].points == 1.5


def test_a_figure_is_marked_by_what_it_plots():
    names = solved("tp1").names
    observed, predicted = names["y_test"].to_numpy(), names["y_pred"]

    def marked(x, y):
        axes = Figure().subplots(subplot_kw={"xlabel": "x", "ylabel": "y"})
        axes.plot(x[::-1], y[::-1], "x")
        return marked_with("tp1", figure_residus=axes)["figure_residus"]

    assert marked(predicted, observed - predicted).points == 2
    assert marked(observed, observed - predicted).verdict.status == "slip"
    assert marked(predicted, predicted).points == 0


def test_a_slip_carries_across_a_blank_step():
    marked = marked_with("ex3", y_moy=4.5, rmse_base=1.94)
    assert (marked["mse_base"].points, marked["rmse_base"].points) == (0, 1)
    assert "votre valeur de y_moy" in marked["rmse_base"].explanation
    assert marked_with("ex3", rmse_base=1.94)["rmse_base"].points == 0
    assert marked_with("ex3", y_moy=4.5, mse_base=9, rmse_base=1.94)["rmse_base"].points == 0


def test_a_slip_carries_across_several_blank_steps():
    x, y = (solved("ex4").names[name] for name in "xy")
    slope = (x - 2) @ (y - 4) / ((x - 2) @ (x - 2))
    assert marked_with("ex4", x_moy=2, y_moy=4, a=round(slope, 2))["a"].verdict.status == "carried"


@pytest.mark.parametrize("earlier", [{}, {"a": 9, "se_a": 2}])
def test_work_from_right_values_rounded_as_asked_is_paid(earlier):
    assert marked_with("m4", **earlier, t_a=round(0.714 / 0.127, 3))["t_a"].verdict.status == "carried"


def test_work_from_rounded_values_that_are_no_answer_is_paid():
    x, y, a, b = (solved("m3").names[name] for name in "xyab")
    exact, rounded = (np.sum((y - fitted) ** 2) for fitted in (a * x + b, np.round(a * x + b, 3)))
    form = Number("", decimals=3)
    assert verdict(form, round(rounded, 3), exact).share < 1
    assert verdict(form, round(rounded, 3), exact, from_rounded=lambda: rounded).status == "carried"


@pytest.mark.parametrize(
    ("prefix", "name"), [("m4", "intervalle_pente"), ("tp2", "descendre"), ("ex6", "metriques")]
)
def test_a_function_may_round_its_result(prefix, name):
    notebook = solved(prefix)
    key = notebook.answer_cells[name]
    rounding = f"\ndef {name}(*arguments, exact={name}):\n    return np.round(exact(*arguments), 2)"
    marked = notebook.attempt(cells={key: notebook.cells[key] + rounding})
    assert all(one.verdict.share == 1 for one in marked.values())


@pytest.mark.parametrize("shown", [{}, {"ic_a": [1.106, 1.694]}])
def test_no_choice_follows_from_a_chain_of_unwritten_steps(shown):
    assert marked_with("m4", a=1.4, significative="non", **shown)["significative"].verdict.share == 0


@pytest.mark.parametrize("draw", ["scatter", "plot"])
def test_what_was_drawn_stands_for_its_figure(draw):
    axes = Figure().subplots(subplot_kw={"xlabel": "x", "ylabel": "y"})
    assert verdict(Chart(""), getattr(axes, draw)([1, 2], [3, 4]), ([1, 2], [3, 4])).status == "right"


def invented(question, marked, rng):
    """Whole numbers, none of them near the right value or a slip, wherever its comma is put."""
    known = [question.expected, *(slip for slip, _ in question.kind.slips(question, marked))]
    while True:
        value = rng.integers(1, rng.choice([10, 100, 1000]), np.shape(question.expected)) * 1.0
        sizes = (np.abs(each) * np.array([[0.01], [0.1], [1], [10], [100]]) for each in known)
        is_shifted = any(np.isclose(value, each, rtol=0.01).any() for each in sizes)
        if not is_shifted and all(
            np.linalg.norm(value - each) > 0.6 * np.linalg.norm(each) for each in known
        ):
            return value if np.ndim(value) else float(value)


@pytest.mark.parametrize("prefix", ["ex1", "ex2", "ex3", "ex4", "ex5", "ex6", "m1", "m2", "m3", "m4"])
def test_nothing_is_carried_unaided_from_invented_numbers(prefix):
    followed = 0
    for seed in range(20):
        rng, values, marked = np.random.default_rng(seed), {}, {}
        for name, right in solved(prefix).marked.items():
            question, value = right.question, ...
            rules = [rule for rule in question.follows if set(inputs_of(rule)) <= values.keys()]
            with np.errstate(all="ignore"):
                if rules and not question.form.is_code and rng.random() < 0.8:
                    value = rules[0](*(values[each] for each in inputs_of(rules[0])))
                elif not question.form.is_code and question.kind.numbers(question.expected):
                    value = invented(question, marked, rng)
            marked[name] = question.judge(question.form.read(value), marked)
            if marked[name].reading.state == "recorded":
                values[name] = marked[name].reading.value
            assert marked[name].verdict.status != "carried", (seed, name, values)
            followed += marked[name].verdict.status == "unsupported"
    assert followed
