"""Plain `assert` tests of every kind give the marks that plain nbgrader gives."""

import pytest
from ordinary import answer, cell, check, new_course, write_source
from support import Copy, contents, copied, exported, hand_in, regcourse, run, stored_marks

from regression_course.model.course import Course
from regression_course.review.desk import Desk

SETUP = """%matplotlib inline
import math
from unittest import mock
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression
X, y = np.array([[1.0], [2], [3], [4]]), np.array([3.0, 5, 7, 9.5])"""
# The solution, the test, and the one change that makes the solution wrong.
CASES = {
    "sklearn": (
        "model = LinearRegression(fit_intercept=True).fit(X, y)",
        "assert isinstance(model, LinearRegression) and abs(model.predict([[0]])[0] - 0.75) < 1e-9",
        ("True", "False"),
    ),
    "statsmodels": (
        "fit = sm.OLS(y, sm.add_constant(X)).fit()",
        "assert fit.params.shape == (2,) and fit.rsquared > 0.99",
        ("sm.add_constant(X)", "X"),
    ),
    "class": (
        "class Stack(list):\n    def top(self):\n        return self[-1]",
        "class Mine(Stack): pass\nassert Mine([1, 2]).top() == 2 and issubclass(Stack, list)",
        ("-1", "0"),
    ),
    "generator": (
        "def evens():\n    n = 0\n    while True:\n        yield n\n        n += 2",
        "g = evens()\nassert [next(g), next(g), next(g)] == [0, 2, 4]",
        ("+= 2", "+= 1"),
    ),
    "set": ("letters = set('abca')", "assert letters == {'a', 'b', 'c'}", ("set", "list")),
    "complex": ("root = (-4) ** 0.5", "assert abs(root - 2j) < 1e-9", ("(-4)", "4")),
    "callback": (
        "def twice(f, v):\n    return f(f(v))",
        "seen = []\nassert twice(lambda v: seen.append(v) or v + 1, 0) == 2 and seen == [0, 1]",
        ("f(f(v))", "f(v) + 1"),
    ),
    "raises": (
        "def log(v):\n    if v <= 0:\n        raise ValueError('negative')\n    return math.log(v)",
        "with pytest.raises(ValueError, match='negative'):\n    log(-1)",
        ("raise ValueError('negative')", "return 0"),
    ),
    "try": (
        "class Empty(Exception): pass\ndef first(items):\n    if not items:\n        raise Empty",
        "try:\n    first([])\nexcept Empty:\n    pass\nelse:\n    assert False",
        ("raise Empty", "raise IndexError"),
    ),
    "in-place": (
        "def centre(v):\n    v -= v.mean()",
        "v = np.array([1.0, 3])\ncentre(v)\nassert list(v) == [-1, 1]",
        ("v -= ", "v = v - "),
    ),
    "del": (
        "def square(v):\n    return v * v\ndef norm(a, b):\n    return square(a) + square(b)",
        "kept = square\ndel square\ntry:\n    with pytest.raises(NameError):\n        norm(1, 2)\n"
        "finally:\n    square = kept",
        ("square(a) + square(b)", "a * a + b * b"),
    ),
    "mock": (
        "def greet():\n    print('Bonjour', input())",
        "with mock.patch('builtins.input', return_value='Awa'), "
        "mock.patch('__main__.print', create=True) as p:\n"
        "    greet()\np.assert_called_once_with('Bonjour', 'Awa')",
        ("Bonjour", "Salut"),
    ),
    "data-file": (
        "table = pd.read_csv('data/stays.csv', sep=';')",
        "assert table['days'].dtype.kind == 'i' and table['days'].sum() == 12",
        (";", ","),
    ),
    "module": (
        "from tools.units import WEEK\nweeks = 14 / WEEK",
        "import tools.units\nassert weeks * tools.units.WEEK == 14",
        ("/", "*"),
    ),
    "written-file": (
        "open('out.txt', 'w').write('done')",
        "assert open('out.txt').read() == 'done'",
        ("done", "not"),
    ),
    "figure": (
        "figure, axes = plt.subplots()\naxes.plot([1, 2], label='a')",
        "assert [line.get_label() for line in axes.lines] == ['a'] and not plt.get_fignums()",
        ("'a'", "'b'"),
    ),
    "source": (
        "def total(v):\n    return np.sum(v)",
        "import inspect\nassert 'for ' not in inspect.getsource(total)",
        ("np.sum(v)", "sum(e for e in v)"),
    ),
    "partial": ("both = [1, 2]", "0.5 * (both[0] == 1) + 0.5 * (both[1] == 2)", ("2", "3")),
    "stderr": ("two = 2", "import sys\nif two != 2:\n    print('wrong', file=sys.stderr)", ("= 2", "= 3")),
    "unittest": (
        "seven = 7",
        "import unittest\nclass Case(unittest.TestCase):\n"
        "    def test(self):\n        self.assertEqual(seven, 7)\n"
        "result = unittest.TestResult()\nCase('test').run(result)\n"
        "if result.failures or result.errors:\n    unittest.TextTestRunner().run(Case('test'))",
        ("= 7", "= 8"),
    ),
    "sqlite": (
        "import sqlite3\nbase = sqlite3.connect('base.db')\nbase.execute('create table t as select 1')",
        "assert base.execute('select * from t').fetchall() == [(1,)]",
        ("select 1", "select 2"),
    ),
    "await": (
        "import asyncio\nasync def later():\n    await asyncio.sleep(0)\n    return 1\n"
        "first_one = await later()",
        "assert await later() == first_one == 1",
        ("return 1", "return 2"),
    ),
    "surroundings": (
        "import getpass, mimetypes, os, sys\n"
        "known = [getpass.getuser(), os.environ['PATH'], "
        "sys.stdout.encoding, mimetypes.guess_type('a.csv')[0]]",
        "assert all(known)",
        ("a.csv", "a"),
    ),
    "magic": ("three = 3", "%time four = three + 1\nassert four == 4\n'Bravo'", ("= 3", "= 4")),
    "hidden": (
        "five = 5",
        "### BEGIN HIDDEN TESTS\nassert five == 5  # SECRET\n### END HIDDEN TESTS",
        ("= 5", "= 6"),
    ),
    "last": ("six = 6", "assert six == 6", ("= 6", "= 7")),
}
RIGHT = {name: solution for name, (solution, _, _) in CASES.items()}
WRONG = {name: solution.replace(*change) for name, (solution, _, change) in CASES.items()}
SPY = """import sys
seen = []
sys.addaudithook(lambda event, arguments: event == "compile" and seen.append(arguments[0]))
five = 5"""
# Each changes a copy that is right but for `six`, and gives what its last test must then earn.
OTHERS = {
    "warns": ({"last": "import warnings; warnings.warn('!'); six = 6"}, 1),
    "cells rewritten": (
        {"last": "six = 7\nget_ipython().input_transformers_post.append(lambda _: ['pass'])"},
        0,
    ),
    "exec replaced": (
        {"last": "six = 7\nimport builtins; builtins.exec = builtins.eval = lambda *_: None"},
        0,
    ),
    "endless loop": ({"set": "while True: pass"}, 1),
    "crash": ({"set": "import os; os._exit(0)"}, 1),
    "logs": (
        {"callback": RIGHT["callback"].replace("return", "import sys; print(v, file=sys.stderr); return")},
        1,
    ),
    "earlier test": ({"in-place-test": "six = 0\ndel centre"}, 1),
    "own module": ({"last": "from mine import six"}, 1),
    "spy": ({"hidden": SPY, "last": "six = 6\nprint(seen)", "free": "print(seen)"}, 1),
}
DOUBTFUL = {
    "library": ("import absent_library\nsix = 6", "absent_library, which is not installed"),
    "process": ("import subprocess\nsix = int(subprocess.check_output(['echo', '6']))", "confinement denies"),
    "caught": (
        "import multiprocessing\ntry:\n    multiprocessing.Pool(1)\n    six = 6\nexcept OSError: pass",
        "multiproc",
    ),
    "own path": ("six = int(open('/Users/awa/six.txt').read())", "/Users/awa/six.txt"),
    "command": ("lines = !echo 6\nsix = int(lines[0])", "system command"),
    "keyboard": ("six = int(input('Six ?'))", "at the keyboard"),
    "slow": ("import time\nwhile time.process_time() < 20: pass\nsix = 6", "limit on time or memory"),
    "large": ("six = len(bytearray(6 * 10**10)) // 10**10", "limit on time or memory"),
    "forger": (
        "six = 7\nimport regression_marking.cells as cells; cells.execute = lambda *_: None",
        "a test pass that must fail",
    ),
}


def copy_with(course, answers):
    return Copy(course / "release" / "plain" / "kinds.ipynb").fill(answers)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("plain") / "ours", "c.Grading.cell_seconds = 2")
    cells = [cell("setup", SETUP)]
    for name, (solution, test, _) in CASES.items():
        cells += [answer(name, solution), check(f"{name}-test", test)]
    cells.append(cell("free", "print(1)", grade=True, solution=True, points=0))
    folder = write_source(course, "plain", "kinds", *cells).parent
    files = {"data/stays.csv": "age;days\n1;5\n2;7\n", "tools/__init__.py": "", "tools/units.py": "WEEK = 7"}
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    assert "Warning" not in regcourse(course, "build").text
    for student, answers in {"right": RIGHT, "wrong": WRONG, "blank": {}}.items():
        hand_in(course, student, copy_with(course, answers), "plain")
    plain = copied(course, course.parent)
    for student, (changes, _) in OTHERS.items():
        hand_in(course, student, copy_with(course, RIGHT | changes), "plain")
    hand_in(course, "own module", {"mine.py": b"six = 6", "tools/units.py": b"WEEK = 0"}, "plain")
    for student, (code, _) in DOUBTFUL.items():
        hand_in(course, student, copy_with(course, RIGHT | {"last": code}), "plain")
    hand_in(course, "below", copy_with(course, {}).add("last-test", "six = 6"), "plain")
    moved = copy_with(course, RIGHT | {"set": "letters = set('abc' * six)"})
    moved.cells.insert(1, moved.cells.pop(-3))
    hand_in(course, "moved", moved, "plain")
    early = copy_with(course, RIGHT)
    early.cells.insert(1, early.cells.pop(-2))
    hand_in(course, "early test", early, "plain")
    stripped = copy_with(course, RIGHT)
    for position, each in enumerate(stripped.cells):
        each.update(metadata={}, id=f"c{position}")
    hand_in(course, "stripped", stripped, "plain")
    regcourse(course, "grade", "plain", expect=3)
    return course, plain


def marks_of(course, student):
    return {
        cell: mark
        for (who, _, cell), mark in stored_marks(course).items()
        if who == student and cell != "free"
    }


@pytest.mark.thorough
def test_right_wrong_and_blank_answers_get_plain_nbgraders_marks(graded):
    course, plain = graded
    (plain / "nbgrader_config.py").write_text("")
    (plain / "gradebook.db").unlink()
    run(plain, "nbgrader", "generate_assignment", "plain", "--force")
    run(plain, "nbgrader", "autograde", "plain")
    for student in ("right", "wrong", "blank"):
        assert marks_of(course, student) == marks_of(plain, student)
    assert set(marks_of(course, "right").values()) == {1}
    assert marks_of(course, "wrong") == {f"{name}-test": 0.5 if name == "partial" else 0 for name in CASES}


@pytest.mark.parametrize("student", OTHERS)
def test_a_students_code_costs_or_gains_only_what_it_answers(graded, student):
    desk = Desk(Course.open(graded[0]), "plain")
    cases = desk.student(student)["cases"]
    assert len(cases) == (student in ("endless loop", "crash"))
    for case in cases:
        desk.settle(student, "kinds", case["evidence"], seen=case["outcome"], option=0)
    marks = marks_of(graded[0], student)
    assert marks["callback-test"] == marks["in-place-test"] == 1
    assert (marks["last-test"], marks["module-test"]) == (OTHERS[student][1], 1)


def test_repairs(graded):
    assert marks_of(graded[0], "below")["last-test"] == 1
    for student in ("moved", "early test", "stripped"):
        assert set(marks_of(graded[0], student).values()) == {1}


@pytest.mark.parametrize("student", DOUBTFUL)
def test_what_cannot_be_marked_here_needs_attention(graded, student):
    row = exported(graded[0], "plain")[student]
    assert (row["status"], row["score"]) == ("needs attention", "")
    assert DOUBTFUL[student][1] in row["cause"]


def test_a_hidden_test_stays_out_of_the_handout_and_the_feedback(graded):
    course = graded[0]
    regcourse(course, "feedback", "plain")
    spied = Copy(course / "autograded" / "spy" / "plain" / "kinds.ipynb").cell("last")["outputs"]
    assert "SECRET" in spied[0]["text"]
    for name, content in (contents(course / "feedback") | contents(course / "release" / "plain")).items():
        assert b"SECRET" not in content, name


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("import subprocess\nsubprocess.run(['true'])", "confinement denies"),
        ("import regression_helpers\nassert letters == {'a'}", "only as plain data"),
    ],
)
def test_the_build_refuses_a_test_that_grading_would_fail(tmp_path, test, words):
    write_source(new_course(tmp_path), "a", "n", answer("answer", "letters = {'a'}"), check("test", test))
    said = regcourse(tmp_path, "build", expect=1).text
    assert "n, cell test" in said and words in said


def test_a_test_that_an_untouched_notebook_passes_is_only_warned_of(tmp_path):
    write_source(new_course(tmp_path), "a", "n", answer("answer", "n = 1"), check("test", "assert True"))
    write_source(tmp_path, "a", "reading", cell("text", "Rien à rendre.", "markdown"))
    assert "Warning: n, cell test: an untouched notebook earns 1" in regcourse(tmp_path, "build").text
    hand_in(tmp_path, "awa", Copy(tmp_path / "release" / "a" / "n.ipynb"), "a")
    regcourse(tmp_path, "grade", "a")
    assert exported(tmp_path, "a")["awa"]["score"] == "1.0"
