"""What the lessons say."""

import re

import numpy as np
import pytest
from support import LESSONS, SOURCES, Copy, prepared, source_of

from regression_tutor.forms import Count, Number, Row
from regression_tutor.text import french

# Beside these, only a single digit may be typed: an exponent, an index, the 2 of a formula.
CONVENTIONS = r"95\s%|t_\{0(?:,|\{,\})975\}|[Ll]eçons?\s\d+(?:(?:,|\set|\sà)\s\d+)*|\]\(.+?\)"


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_every_number_of_the_prose_is_computed(path):
    for cell in (cell for cell in Copy(path).cells if cell["cell_type"] == "markdown"):
        typed = re.sub(rf"<<.+?>>|`.+?`|{CONVENTIONS}", "", cell["source"])
        assert not re.findall(r"\d(?:\d|[.,]\d|\{,\})", typed), cell["id"]


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)
def test_an_exercise_links_to_its_lesson(path):
    links = re.findall(r"\]\((.+?)\)", Copy(path).cells[0]["source"])
    assert links and {(path.parent / link).resolve() for link in links} <= set(LESSONS)


def test_the_lessons_use_each_kind_that_no_exercise_does():
    declared = "".join(Copy(path).cell("preparation")["source"] for path in LESSONS)
    assert all(kind in declared for kind in ("Count(", "Percent(", "digits=", "Several(", "Matrix("))


@pytest.mark.parametrize("path", [*LESSONS, *SOURCES], ids=lambda path: path.stem)
def test_the_quantile_goes_by_its_order(path):
    assert not [cell["id"] for cell in Copy(path).cells if "t_{95}" in cell["source"]]


@pytest.mark.parametrize(
    ("prefix", "name", "words", "option"),
    [
        ("c4", "remede", "diminuer le taux", "diminuer"),
        ("c4", "remede", "il faut diminuer le taux d'apprentissage", "diminuer"),
        ("c4", "remede", "il faut augmenter le taux", "augmenter"),
        ("c5", "defauts", "une courbe et un point levier", ("courbe", "levier")),
        ("c6", "intervalle_utile", "celui de prédiction", "prédiction"),
        ("c6", "intervalle_utile", "l'intervalle de prédiction", "prédiction"),
        ("c6", "intervalle_utile", "l'intervalle de la moyenne", "moyenne"),
    ],
)
def test_a_questions_own_words_are_read(prefix, name, words, option):
    assert prepared(source_of(prefix))[1].session.forms[name].read(words).value == option


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_solution_gives_its_values(path):
    for name, marked in prepared(path)[1].marked.items():
        question = marked.question
        if isinstance(question.form, Number | Count | Row):
            worked = question.worked.replace("{,}", ",").replace("-", "−")
            for value in np.ravel(question.expected):
                assert any(french(value, decimals) in worked for decimals in (2, 3, 4)), name
