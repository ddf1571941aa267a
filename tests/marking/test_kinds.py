"""Each kind of answer, from the line that is typed to its mark."""

import numpy as np
import pandas as pd
import pytest
from answering import Kernel, marked_with, solved, verdict
from matplotlib.figure import Figure

import regression_helpers as ref
from regression_marking.kinds import NumberKind
from regression_marking.question import Verdict
from regression_tutor import Count, Function, Matrix, Number, Percent, Row, Several, verifier
from regression_tutor.session import using

MATRIX = [[1.5, 2], [-3, 4]]
# For each form: the right answer, and the share that each line earns. None goes to a person.
KINDS = {
    "Count('')": (
        12,
        {"12": 1, "12,0": 1, "10 + 2 patients": 1, "12,004": 0, "11.6": 0, "10": 0, "23/2 = 12": None},
    ),
    "Percent('')": (
        0.934,
        {"93 %": 1, '"93%"': 1, "0,93": 1, "93,4 pour cent": 1, "467/500 ≈ 93 %": 1, "90 %": 0.5}
        | {"0,93 %": 0, "7 %": 0, "50": 0, "93": None},
    ),
    "Number('', digits=2)": (
        0.0001274,
        {"0,00013": 1, "1,3 × 10⁻⁴": 1, "1.274e-4": 1, "0,00012": 0.5, "0": 0, "0,0013": 0}
        | {"2/10000 = 1,3 × 10^-4": None},
    ),
    "Number('', digits=3)": (123456, {"123 000": 1, "123456 ≈ 123000": 1, "1,23e5": 1, "124000": 0}),
    "Several('', 'âge', 'sexe', 'poids', 'taille')": (
        ["poids", "âge"],
        {
            '["Poids", "age"]': 1,
            "{'âge', 'poids'}": 1,
            "l'âge et le poids": 1,
            "[âge ; poids]": 1,
            '"âge, poids"': 1,
        }
        | {'"âge"': 0.5, "âge, poids, sexe": 0.5, "âge, sexe": 0, '["âge", "sexe", "poids", "taille"]': 0}
        | {"âge ou poids": None, "âge, pas poids": None, '["âge", "autre"]': None},
    ),
    "Several('', 'bp', 's1', 's5')": (["bp", "s5"], {'["bp" ; "s5"]': 1, "bp, s5": 1, "bp ; s1": 0}),
    "Matrix('', 2, 2)": (
        MATRIX,
        {f"np.array({MATRIX})": 1, "[[1,5 ; 2] ; [−3 ; 4]]": 1, "[1,5 2 ; -3 4]": 1, "[[1,5, 2], [-3, 4]]": 1}
        | {"[[ 1.5  2. ]\n [-3.   4. ]]": 1, "[1,5 ; 2\n  -3 ; 4]": 1, "[[1.5, -3], [2, 4]]": 0.5}
        | {
            "[[1.5, ...], [-3, 4]]": 0.75,
            "np.zeros((2, 2))": 0,
            "[1.5, 2, -3, 4]": None,
            "[[1.5, 2], [-3]]": None,
        },
    ),
}


def marked(form, line, expected, **keywords):
    kernel = Kernel.expecting(f"z={form}")
    kernel.run(f"z = {line}")
    with using(kernel.session):
        verifier("z")
        ref.mark("z", expected, **keywords)
    return kernel.session.marked["z"]


@pytest.mark.parametrize(
    ("form", "line"), [(form, line) for form, (_, lines) in KINDS.items() for line in lines]
)
def test_a_line_earns_its_share(form, line):
    expected, shares = KINDS[form]
    given = marked(form, line, expected).verdict
    assert (None if given.status == "doubtful" else given.share) == shares[line]


@pytest.mark.parametrize("form", KINDS)
def test_a_kind_agrees_with_its_own_samples(form):
    expected = KINDS[form][0]
    question = marked(form, "...", expected).question
    kind = question.kind
    for typed in (kind.typed(question.expected), *kind.as_on_paper(question.expected)):
        assert marked(form, typed, expected).verdict.status == "right"
    assert kind.write_expected(question)
    for value in [*kind.wrong_samples(question), *kind.filler_samples(question)]:
        assert question.judge_sample(value, {}).verdict.share < 1
    for value in kind.malformed:
        assert question.judge(question.form.read(value), {}).points == 0


@pytest.mark.parametrize(
    ("form", "expected", "words"),
    [
        (Number(""), 0.0001, "0 would pass"),
        (Percent(""), 0.004, "0 would pass"),
        (Row("", 2), [0.001, -0.002], "0 would pass"),
        (Number("", digits=2), 0, "no significant digits"),
        (Count(""), 2.5, "not a whole number"),
        (Several("", "a", "b"), ["a", "b"], "not all"),
        (Several("", "a", "b"), ["c"], "its options"),
        (Matrix("", 2, 3), np.ones((3, 2)), "2 × 3"),
    ],
)
def test_a_question_that_cannot_be_marked_fairly_is_refused(form, expected, words):
    with pytest.raises(ValueError, match=words):
        verdict(form, ..., expected)


def test_a_true_zero_and_one_small_entry_are_allowed():
    assert verdict(Number(""), 0, -4e-14).status == "right"
    assert verdict(Row("", 2), [0, 5], [0.001, 5]).status == "right"


def test_a_wrong_entry_of_a_matrix_is_placed():
    assert "(ligne 2, colonne 1)" in verdict(Matrix("", 2, 2), [[1.5, 2], [3, 4]], MATRIX).message


def test_a_function_may_return_a_matrix():
    form = Function("", (np.eye(2),), returns=Matrix("", 2, 2))
    keywords = {"expected": lambda a: a.T @ a, "cases": lambda rng: (rng.normal(size=(2, 2)),)}
    assert verdict(form, lambda a: np.dot(a.T, a), **keywords).share == 1
    assert verdict(form, lambda a: a @ a.T, **keywords).share == 0


def test_a_teachers_subclass_needs_no_other_edit():
    class Size(Number):
        def parse(self, given):
            return abs(super().parse(given))

    class Lenient(Size):
        pass

    class LenientKind(NumberKind):
        judges = Lenient

        def judge(self, question, value, earlier):
            return Verdict("right", 1) if abs(value - question.expected) < 1 else Verdict("wrong")

    assert (verdict(Size(""), "−2,5 cm", 2.5).share, verdict(Size(""), 3, 2.5).share) == (1, 0)
    assert verdict(Lenient(""), -3, 2.5).share == 1


def test_labelled_values_may_come_in_any_order():
    form, right = Row("", 3, labels=["constante", "bmi", "bp"]), [5, 1, 3]
    series = pd.Series(right, index=["intercept", "BMI", "bp"]).sort_values()
    for same in (series, series.to_frame(), series.to_dict(), pd.Series(right, index=list("uvw"))):
        assert verdict(form, same, right).share == 1
    assert verdict(form, pd.Series(right, index=["constante", "bp", "bmi"]), right).share < 1


def test_a_row_without_order_is_right_or_wrong_as_a_whole():
    form = Row("", 3, ordered=False)
    assert [verdict(form, row, [7, 2, 5]).share for row in ([2, 5, 7], [7, 2, 6], [2, 2, 5])] == [1, 0, 0]


def test_a_row_may_be_a_dict_by_degree():
    labelled, shuffled = Row("", 3, labels=["1", "3", "5"]), {5: 30, 1: 10, 3: 20}
    assert verdict(labelled, shuffled, [10, 20, 30]).share == 1
    assert verdict(Row("", 3), {"degré 1": 10, "degré 3": 20, "degré 5": 30}, [10, 20, 30]).share == 1
    assert verdict(Row("", 3), shuffled, [10, 20, 30]).status == "doubtful"


def test_a_figure_may_have_two_series_and_labels_of_its_own():
    names = solved("tp1").names
    predicted = names["y_pred"]
    residuals = names["y_test"].to_numpy() - predicted

    def points(*parts):
        figure = Figure()
        axes = figure.subplots()
        for part in parts:
            axes.scatter(predicted[part], residuals[part])
        axes.axhline(0)
        figure.supxlabel("prédiction")
        figure.supylabel("résidu")
        return [marked_with("tp1", figure_residus=given)["figure_residus"].points for given in (figure, axes)]

    assert points(residuals > 0, residuals <= 0) == points(np.argsort(names["y_test"].index)) == [2, 2]
    assert points(residuals > 0) == points(residuals > 0, residuals > 0) == [0, 0]
