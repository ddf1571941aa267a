"""The numbers that lessons 7 to 9 state, against a computation that is not their own."""

import functools

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.outliers_influence import variance_inflation_factor
from support import LESSONS, prepared

from regression_tutor.text import french

pytestmark = pytest.mark.slow


def lesson(prefix):
    return next(path for path in LESSONS if path.stem.startswith(prefix))


@functools.cache
def prose(prefix):
    source, solved = prepared(lesson(prefix))
    shown = (each.get("data", {}) for outputs in solved.outputs.values() for each in outputs)
    texts = [cell.released for cell in source.notebook.cells if not cell.is_code]
    text = " ".join([*texts, *(data.get("text/markdown", "") for data in shown)])
    return " ".join(text.replace("{,}", ",").replace("−", "-").split())


def says(prefix, phrase, *values, decimals=4):
    assert phrase.format(*(french(value, decimals).replace("−", "-") for value in values)) in prose(prefix)


def fit(y, *columns):
    return sm.OLS(y, sm.add_constant(np.column_stack(columns))).fit()


def test_the_slope_of_rooms_changes_sign():
    rooms, area, rent = [1, 2, 3, 4, 5], [40, 40, 60, 80, 80], [153, 139, 186, 239, 233]
    b, w1, w2 = fit(rent, rooms, area).params
    says("c7_plusieurs", "$b = {}$. C'est la droite", fit(rent, rooms).params[0])
    says("c7_plusieurs", r"{} - {} \, x_1 + {} \, x_2", b, -w1, w2)
    link, alone = fit(area, rooms).params[1], fit(rent, rooms).params[1]
    says("c7_plusieurs", r"{} + {} \times {} = {}", w1, w2, link, alone)


def test_indicators_give_gaps_and_an_interaction_a_second_slope():
    minutes, (bike, motorbike, car) = [31, 37, 18, 22, 24, 26], np.repeat(np.eye(3), 2, axis=1)
    for name, value in zip(["b", "w_1", "w_2"], fit(minutes, motorbike, car).params, strict=True):
        says("c8", "| ${} = {}$ |", name, value)
    says("c8", "34 - 20 = {}$, et la voiture $25 - 20 = {}$", *fit(minutes, bike, car).params[1:])
    says("c8", "$b = {}$ | $w_1 = {}$", *fit([8, 17, 32], [1, 4, 7]).params)
    says("c8", "$b + w_2 = {}$ | $w_1 + w_3 = {}$", *fit([10, 19, 22], [1, 4, 7]).params)


def test_the_output_is_read_rightly():
    rng = np.random.RandomState(181)
    area = rng.uniform(25, 125, 40).round()
    rooms = np.round(area / 22 + rng.normal(0, 0.25, 40))
    trip, floor = rng.uniform(1, 15, 40).round(), rng.randint(0, 6, 40)
    rent = np.round(110 + area + 18 * rooms - 5 * trip + rng.normal(0, 30, 40))
    full = fit(rent, area, rooms, trip, floor)
    assert list(full.pvalues[1:] < 0.05) == [False, False, True, False]
    assert fit(rent, area, trip, floor).pvalues[1] < 1e-6
    says("c9", "leur rapport, {}.", full.tvalues[3], decimals=2)
    says("c9", "ajusté vaut {}.", 1 - full.scale / rent.var(ddof=1), decimals=3)
    says("c9", r"\approx {}$$", full.f_test(np.eye(5)[1:]).fvalue, decimals=1)
    says("c9", r"&\approx {} \end", full.f_test(np.eye(5)[1:3]).fvalue, decimals=1)
    says("c9", r"\approx {}$", variance_inflation_factor(full.model.exog, 1), decimals=1)
    says("c9", "$R^2$ à {}.", fit(rent, trip).rsquared, decimals=2)
    # From printed tables of Student's and Fisher's laws.
    for quantile in (r"\approx 2,03$", "dépasserait 2,64", "est 3,27"):
        assert quantile in prose("c9")


@pytest.mark.parametrize(
    ("words", "option"),
    [("oui", "oui"), ("significatif", "oui"), ("non", "non"), ("non significatif", "non")],
)
def test_the_words_of_the_question_are_read(words, option):
    form = prepared(lesson("c9"))[1].marked["significatif"].question.form
    assert form.read(words).value == option
