"""The same copies under Otter-Grader's `otter run`, which uses no container.

It gets one student's notebooks with the hidden tests put back, and one Otter test that reads their marks.
"""

import importlib.util
import json
import shutil
from pathlib import Path

from .measuring import timed

_TEST = """
from otter.test_files import test_case

OK_FORMAT = False
name = "marks"


@test_case(points=1)
def test_marked(env):
    assert env["tutor"].session.current().marked
"""


def is_installed() -> bool:
    return importlib.util.find_spec("otter") is not None


def seconds_per_notebook(graded_course: Path, folder: Path) -> float:
    (folder / "tests").mkdir(parents=True)
    (folder / "tests" / "marks.py").write_text(_TEST)
    timed(folder, "otter", "generate", "--no-config")
    notebooks = sorted(min((graded_course / "autograded").glob("*/*")).glob("*.ipynb"))
    seconds = 0.0
    for notebook in notebooks:
        shutil.copy(notebook, folder / "copy.ipynb")
        seconds += timed(folder, "otter", "run", "-a", "autograder.zip", "copy.ipynb").seconds
        if not any(test.get("score") for test in json.loads((folder / "results.json").read_text())["tests"]):
            raise SystemExit(f"Otter-Grader did not run {notebook.name} to its end.")
    return seconds / len(notebooks)
