"""A last function that owes nothing to the data is checked once, and any other on each data set."""

import pytest
from ordinary import answer, cell, check, new_course, write_source
from support import prepared, regcourse, source_of

SETUP = """import regression_tutor as tutor
from regression_tutor import verifier
tutor.expect(total=tutor.Number("Total"), double=tutor.Function("Double", trial=(1.0,)))"""
DRAW = 'def draw(rng):\n    return {"n": int(rng.integers(3, 900))}'


def hidden(name, *lines):
    code = "\n".join(["### BEGIN HIDDEN TESTS", "import regression_helpers as ref", *lines])
    return check(f"{name}-test", f'verifier("{name}")\n{code}\n### END HIDDEN TESTS')


def tagged(name, source):
    made = cell(name, source)
    made.metadata.tags = [name]
    return made


@pytest.mark.parametrize(
    ("above", "solution", "factor"),
    [
        ("", "v * n", "2"),
        ("", "v * (total - 1)", "2"),
        ("", "v * 2", "n"),
        ("m = n\nk = m", "v * 2", "k"),
        ("def late():\n    return k\nk = n", "v * 2", "late()"),
        ("box = {}\nbox['k'] = n", "v * 2", "box['k']"),
        ("box = {'k': []}\nbox['k'].append(n)", "v * 2", "box['k'][0]"),
        ("k = 2\nif n > 2:\n    k = 3", "v * 2", "k"),
    ],
)
def test_a_function_that_is_right_only_on_the_sheets_numbers_is_refused(tmp_path, above, solution, factor):
    cases = "cases=lambda rng: [rng.uniform(1, 9)]"
    write_source(
        new_course(tmp_path),
        "hw",
        "n",
        cell("setup", SETUP),
        tagged("parameters", "n = 2"),
        tagged("draw", DRAW),
        answer("total", "total = n + 1"),
        hidden("total", above, 'ref.mark("total", n + 1)'),
        answer("double", f"def double(v):\n    return {solution}"),
        hidden("double", f'ref.mark("double", lambda v: v * {factor}, {cases})'),
    )
    regcourse(tmp_path, "build")
    said = regcourse(tmp_path, "build", "--practice", expect=1).text
    assert "cell double-test" in said and "The numbers, as drawn" in said


@pytest.mark.parametrize(("prefix", "is_skipped"), [("ex2", True), ("ex3", False), ("ex5", True)])
def test_the_courses_last_functions_are_skipped_unless_a_slip_reads_the_data(prefix, is_skipped):
    _, sheet = prepared(source_of(prefix))
    assert [each.id for each in sheet.cells_free_of_data] == ["d-reponse", "d-test"] * is_skipped
