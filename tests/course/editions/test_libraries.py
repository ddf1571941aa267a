"""In a browser, a notebook finds each library when it needs it, and not before."""

import json
import re
import sys

import local_pyodide
import pytest
from alone import TOOLBOX, solved, taken_from
from support import LESSONS, SOURCES, Copy, copied, prepared, regcourse, run

from regression_course.editions import libraries, pool
from regression_course.editions.site.scripts import SCRIPT
from regression_course.model.cells import AnswerCell

LOCK = local_pyodide.INSTALLED / "node_modules" / "pyodide" / "pyodide-lock.json"
needs_the_lock = pytest.mark.skipif(
    not LOCK.is_file(), reason="`make test` installs Pyodide, where there is npm"
)

# As in Pyodide, a library can be imported only once a cell has named it, or one that needs it.
AS_IN_PYODIDE = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
cells, absent = json.load(open("steps.json")), set()
class Absent:
    def find_spec(self, name, *_):
        if name in absent:
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent())
for source, lacking in cells:
    absent = set(lacking)
    InteractiveShell.instance().run_cell(source).raise_error()
"""


def code_of(copy):
    return [cell["source"] for cell in copy.cells if cell["cell_type"] == "code"]


def test_an_example_is_not_needed_but_what_a_test_reads_is():
    start, example = (
        "import numpy as np\nexpect(a=1)",
        "import numpy as np\nimport sklearn\nx = sklearn.fit()",
    )
    library, data = "from scipy import stats", "t = stats.t.ppf(0.975, 3)\nx = 2"
    test = "mark('a', expected=np.sqrt(t * x))"
    assert libraries.needed_by_tests([start, example, library, data, test]) == [start, library, data, test]


@pytest.mark.parametrize("name", ["tp2", "tp3"])
def test_a_frame_from_scikit_learn_needs_pandas(name):
    (path,) = (path for path in SOURCES if path.name.startswith(name))
    assert libraries.implied_by(code_of(Copy(path))) == {"pandas"}


@needs_the_lock
def test_pyodide_has_every_library_that_the_course_imports():
    known = {
        name for package in json.loads(LOCK.read_bytes())["packages"].values() for name in package["imports"]
    }
    for path in [*SOURCES, *LESSONS]:
        beside = {module.stem for module in path.parent.glob("*.py")}
        assert libraries.imported_by(code_of(Copy(path))) <= known | beside, path.name


@pytest.fixture(scope="module")
def with_practice(built, tmp_path_factory):
    course, draw = copied(built, tmp_path_factory.mktemp("libraries")), pool.draw
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pool, "draw", lambda *arguments: draw(*arguments[:4], size=2))
        regcourse(course, "build", "--practice")
    return course


@pytest.mark.thorough
@needs_the_lock
@pytest.mark.parametrize(
    ("edition", "path"),
    [*(("release", path) for path in [*LESSONS, *SOURCES]), *(("practice", path) for path in SOURCES)],
    ids=lambda each: getattr(each, "stem", each),
)
def test_each_notebook_runs_on_what_pyodide_has_loaded_so_far(with_practice, tmp_path, edition, path):
    packages = json.loads(LOCK.read_bytes())["packages"]
    providers = {name: key for key, package in packages.items() for name in package["imports"]}
    absent = {"pandas", "scipy", "sklearn", "statsmodels"}

    def load(package):
        absent.difference_update(packages[package]["imports"])
        for needed in packages[package]["depends"]:
            load(needed.lower().replace("_", "-"))

    copy, steps = solved(with_practice / edition / f"{path.parent.name}.zip", path), []
    for source in code_of(copy):
        for name in libraries.imported_by([source]) & providers.keys():
            load(providers[name])
        steps.append((source, sorted(absent)))
    (tmp_path / "steps.json").write_text(json.dumps(steps))
    run(tmp_path, sys.executable, "-c", AS_IN_PYODIDE)
    if path in LESSONS:
        assert not re.search(r"import .*(sklearn|statsmodels)", copy.cell(TOOLBOX)["source"])


# The pages' « Essayer », in a Python that has NumPy and IPython alone.
TRYING = """
import json, os, runpy, sys
from importlib.machinery import PathFinder
class Light(PathFinder):
    @classmethod
    def find_spec(cls, name, *more):
        if name not in ("matplotlib", "pandas", "scipy", "sklearn", "statsmodels"):
            return super().find_spec(name, *more)
sys.meta_path[sys.meta_path.index(PathFinder)] = Light
attempt = runpy.run_path(sys.argv[1])["attempt"]
notebook, requests = json.load(open("tries.json"))
here = os.getcwd()
results = [json.loads(attempt("folder/notebook.ipynb", notebook, json.dumps(each))) for each in requests]
json.dump(results, open(f"{here}/results.json", "w"))
"""


def tried(folder, copy, *answers):
    requests = [{"name": name, "cells": cells, "numbers": 0, "loaded": []} for name, cells in answers]
    (folder / "tries.json").write_text(json.dumps([copy.bytes().decode(), requests]))
    run(folder, sys.executable, "-c", TRYING, SCRIPT.with_name("trying.py"))
    return json.loads((folder / "results.json").read_bytes())


def test_a_try_asks_for_a_library_only_if_the_function_needs_it(small, tmp_path):
    copy = taken_from(small / "release" / "seance5.zip", "ex4")
    copy.add("donnees", "from scipy import stats\nquantile = stats.t.ppf(0.975, 3)\nn = len(x)")
    bodies = ("return n, 0", "return quantile, 0", "import pandas", "while n: 1 / 0")
    answers = (("ajuster", {"d-reponse": f"def ajuster(x, y):\n    {body}"}) for body in bodies)
    light, through_a_name, by_itself, failing = tried(tmp_path, copy, *answers)
    assert light["state"] == "recorded"
    assert (through_a_name, by_itself) == ({"libraries": ["scipy"]}, {"libraries": ["pandas"]})
    assert failing["state"] == "unreadable"


def test_a_try_shows_what_the_function_prints_and_names_a_slip_of_the_keyboard(small, tmp_path):
    copy = taken_from(small / "release" / "seance5.zip", "ex4")
    bodies = (
        '    print("somme", len(x))\n    return 1, 2',
        "return 1, 2",
        "    return −1, 2",
        "    Return 1, 2",
        "    return 0,8, 1,8",
    )
    answers = (("ajuster", {"d-reponse": f"def ajuster(x, y):\n{body}"}) for body in bodies)
    printing, *mistyped = tried(tmp_path, copy, *answers)
    assert re.fullmatch(r"somme \d\najuster : réponse enregistrée.*", printing["text"])
    assert printing["call"].startswith("ajuster([")
    assert [result["mistyped"] for result in mistyped] == [
        {"kind": "indentation", "line": 2},
        {"kind": "sign", "line": 2, "sign": "−", "python": "-"},
        {"kind": "syntax", "line": 2, "code": "Return 1, 2"},
        {"kind": "comma"},
    ]


@pytest.mark.thorough
@pytest.mark.parametrize(
    "path", [path for path in SOURCES if path.parent.name != "tp"], ids=lambda path: path.stem
)
def test_each_function_of_a_sheet_can_be_tried_with_numpy_alone(built, tmp_path, path):
    cells = [cell for cell in prepared(path)[0].notebook.every(AnswerCell) if "def " in cell.released]
    answers = [(re.search(r"def (\w+)", cell.released)[1], {cell.id: cell.solution}) for cell in cells]
    copy = solved(built / "release" / f"{path.parent.name}.zip", path)
    for cell, result in zip(cells, tried(tmp_path, copy, *answers), strict=True):
        if "sm.OLS" in cell.solution:  # It names the library that the statement uses.
            assert "statsmodels" in result["libraries"]
        else:
            assert result.get("state") == "recorded", result
