"""What a template loads ahead makes grading faster, and changes nothing else."""

import contextlib

import pytest

from regression_course.model.packages import imported
from regression_course.model.settings import Limits
from regression_course.sandbox import launchers, warmup
from regression_course.sandbox.process import StudentProcess

FIGURES = [
    "import matplotlib\nmatplotlib.pyplot.plot([1, 2]);",
    "from matplotlib import pyplot\npyplot.plot([1, 2]);",
    "import pandas\npandas.Series([1, 2]).plot();",
]


def launcher(folder, warms_up):
    confined = launchers.why_not_confined() is None
    made = launchers.Launcher(folder, Limits(), [["numpy"]], confined)
    made.warms_up = warms_up
    return contextlib.closing(made)


def run(launcher, *cells):
    with StudentProcess(launcher, Limits(), {}) as process:
        process.expect("\n".join(cells))
        return [process.run(cell, is_students=True) for cell in cells]


def test_a_student_graded_alone_gets_what_they_get_in_a_class(tmp_path):
    with launcher(tmp_path, False) as alone, launcher(tmp_path, True) as in_a_class:
        for cell in FIGURES:
            (ran,) = run(alone, cell)
            assert [ran] == run(in_a_class, cell)
            assert (ran.error, ["image/png" in output["data"] for output in ran.outputs]) == ("", [True])


def test_no_cell_of_the_warm_up_fails(tmp_path):
    cells = warmup.cells(["sklearn", "statsmodels.api"], is_heavy=True)
    with launcher(tmp_path, False) as alone:
        assert [ran.error for ran in run(alone, *cells)] == [""] * len(cells)


@pytest.mark.parametrize(
    ("code", "modules"),
    [
        ("import numpy as np, scipy.stats as st  # lois", {"numpy", "scipy.stats"}),
        ("a = 1,5 jours\n  from sklearn.metrics import (\n r2_score)", {"sklearn.metrics"}),
        ("x = 1; import pandas", {"pandas"}),
        ("# import pandas\n%pip install seaborn\nimportance = 2\nfrom the table", set()),
    ],
)
def test_imports_are_found_in_what_may_not_be_python(code, modules):
    assert imported(code) == modules
