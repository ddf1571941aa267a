"""Each line of english_spellings.txt, typed into an English handout and marked."""

from pathlib import Path

import pytest
from answering import Kernel

from regression_language import students
from regression_marking.kinds import kind_of
from regression_marking.question import Question

LINES = Path(__file__).with_name("english_spellings.txt").read_text(encoding="utf-8").splitlines()
ANSWERS = {
    "stay": ('Number("Predicted stay", unit="days")', 8.6),
    "residual": ('Number("Residual")', -2.6),
    "effect": ('Number("Effect of 1 mmol/L")', 0.6),
    "rmse": ('Number("RMSE")', 3.5**0.5),
    "mse": ('Number("MSE", squared_unit=True)', 3.5),
    "share": ('Percent("Share explained")', 0.74),
    "price": ('Number("Price")', 1234),
    "people": ('Count("People")', 1_250_000),
    "slope": ('Number("Slope", 3)', 4.39),
    "weight": ('Number("Lasso weight")', 0),
    "terms": ('Row("Terms", 3)', [1.2, 2, 5.4]),
    "costs": ('Row("Costs", 2)', [1200, 3400]),
    "interval": ('Row("Interval", 2)', [0.42, 1.01]),
    "direction": ('Choice("The stay is", "overestimated", "underestimated")', "overestimated"),
    "better": ('Choice("The better line", "A", "B")', "B"),
    "useful": ('Choice("Is the model useful?", "yes", "no")', "yes"),
    "test": ('Choice("The slope is", "significant", "not significant")', "not significant"),
    "patients": ('Count("Patients in a year")', 12480),
    "mean": ('Number("Mean")', 5),
    "kept": ('Several("Variables kept", "age", "weight", "height")', ["age", "weight"]),
}


def labelled(label):
    return [line.removeprefix(label) for line in LINES if line.startswith(label)]


def verdict(line, language="en"):
    name = line.split()[0]
    form, expected = ANSWERS[name]
    with students.speaking(language):
        kernel = Kernel.expecting(f"{name}={form}")
        kernel.run(line.replace("⏎", "\n"))
        kind = kind_of(kernel.session.forms[name])
        question = Question(name, kind, kind.expected(expected), 1, [], {}, [], [], "")
        return question.judge(kernel.read(name), {}).verdict


@pytest.mark.parametrize("line", labelled("+ "))
def test_a_right_spelling_earns_its_marks(line):
    assert verdict(line).share == 1


@pytest.mark.parametrize("line", labelled("? "))
def test_no_right_spelling_is_lost_silently(line):
    assert verdict(line).status in ("right", "doubtful")


@pytest.mark.parametrize("line", labelled("- "))
def test_a_wrong_answer_earns_nothing(line):
    assert verdict(line).share == 0
