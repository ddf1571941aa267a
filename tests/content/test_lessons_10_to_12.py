"""The numbers that lessons 10 to 12 state, against statsmodels, scikit-learn and exact arithmetic."""

import functools

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_score
from support import Copy, prepared, source_of


@functools.cache
def computed(prefix):
    """The variables of the collapsed cells, which the prose quotes."""
    names = {}
    for cell in Copy(source_of(prefix)).cells:
        if cell["id"] != "preparation" and cell["metadata"].get("jupyter"):
            exec(cell["source"], names)
        elif cell["id"] == "preparation":
            exec("from unittest.mock import Mock\n" + cell["source"].replace("tutor.expect(", "dict("), names)
            exec("tutor, with_sliders, Drawing = Mock(), Mock(), Mock()", names)
    return names


def test_the_diagnostics_are_those_of_statsmodels():
    lesson = computed("c10")
    influence = sm.OLS(lesson["y"], sm.add_constant(lesson["x"])).fit().get_influence()
    assert lesson["h"] == pytest.approx(influence.hat_matrix_diag)
    assert lesson["r"] == pytest.approx(influence.resid_studentized_internal)
    assert lesson["cook"] == pytest.approx(influence.cooks_distance[0])
    assert (lesson["a"], lesson["a_sans"]) == pytest.approx((1, 2.5))


def test_logarithms_close_the_funnel():
    lesson = computed("c10")
    x, y = lesson["surfaces"], lesson["prix"]
    raw, logged = (sm.OLS(f(y), sm.add_constant(f(x))).fit() for f in (np.asarray, np.log))
    assert lesson["elasticite"] == pytest.approx(logged.params[1])
    before, after = (sm.stats.het_breuschpagan(fit.resid, fit.model.exog)[1] for fit in (raw, logged))
    assert before < 0.05 < after


def test_bias_and_variance_add_up_to_the_simulated_error():
    lesson, rng = computed("c11"), np.random.default_rng(0)
    x, grid, noise = lesson["x_vus"], lesson["grille"], lesson["bruit"]
    seen, new = (np.sin(3 * at)[:, None] + rng.normal(0, noise, (len(at), 4000)) for at in (x, grid))
    errors = [
        np.mean((new - np.vander(grid, degree + 1) @ np.polyfit(x, seen, degree)) ** 2)
        for degree in lesson["trois_degres"].values()
    ]
    assert errors == pytest.approx(lesson["biais2"] + lesson["variances"] + noise**2, rel=0.05)


def test_the_folds_by_hand_are_those_of_scikit_learn():
    lesson, folds = computed("c11"), PredefinedSplit([0, 1, 0, 1])
    for name, model in {"mse_droite": LinearRegression(), "mse_plate": DummyRegressor()}.items():
        scores = cross_val_score(
            model, lesson["x"][:, None], lesson["y"], cv=folds, scoring="neg_mean_squared_error"
        )
        assert lesson[name] == pytest.approx(-scores)
    assert lesson["r2_neuf"][lesson["gagnante"]] < 0 < lesson["r2_regarde"].max()


def test_the_penalised_slopes_are_those_of_scikit_learn():
    lesson = computed("c12")
    x, y, alphas = lesson["x"][:, None], lesson["y"], lesson["tarifs"][1:]
    assert lesson["pentes_ridge"][1:] == pytest.approx([Ridge(a).fit(x, y).coef_[0] for a in alphas])
    lassos = [Lasso(a / (2 * len(y))).fit(x, y).coef_[0] for a in alphas]
    assert lesson["pentes_lasso"][1:] == pytest.approx(lassos)
    assert list(lesson["coefs_lasso"] != 0) == [True] * 3 + [False] * 3


@pytest.mark.parametrize(
    ("prefix", "name", "words", "option"),
    [
        ("c10", "allure", "une loi normale", "loi normale"),
        ("c10", "allure", "une dissymétrie", "dissymétrie"),
        ("c10", "allure", "des queues lourdes", "queues lourdes"),
        ("c11", "remedes", "baisser le degré et recueillir plus d'observations", ("A", "C")),
        ("c12", "effets", "le biais et l'erreur d'entraînement", ("biais", "erreur d'entraînement")),
    ],
)
def test_a_questions_own_words_are_read(prefix, name, words, option):
    assert prepared(source_of(prefix))[1].session.forms[name].read(words).value == option
