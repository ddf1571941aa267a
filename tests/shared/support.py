"""What the tests share: running the command, handing in copies and reading marks."""

import atexit
import contextlib
import csv
import functools
import io
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import sysconfig
import venv
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest
import warm_workers

from regression_course import cli
from regression_course.editions.clearing import Clearing
from regression_course.editions.prepare import prepare
from regression_course.editions.rehearsal import rehearsing
from regression_course.model.course import Course, by_number
from regression_course.model.master import Master
from regression_course.store.final.standing import standings

ROOT = Path(__file__).parents[2]
LESSONS = sorted(ROOT.glob("source/cours/c[0-9]*.ipynb"), key=by_number)
FORMULA_PAGE = ROOT / "source" / "cours" / "formulaire.ipynb"
SOURCES = sorted(set(ROOT.glob("source/*/*.ipynb")) - {*LESSONS, FORMULA_PAGE})  # The graded notebooks.
EACH_ASSIGNMENT = [
    pytest.param(name, marks=() if name == "seance5" else pytest.mark.thorough)
    for name in sorted({path.parent.name for path in SOURCES})
]
ENVIRONMENT = {**os.environ, "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])}


@dataclass
class Result:
    code: int
    text: str


def regcourse(folder, *arguments, expect=0):
    """The command, run in this process to spare its start-up. Any traceback fails the test."""
    output, code = io.StringIO(), 0
    with (
        contextlib.chdir(folder),
        mock.patch.object(sys, "argv", ["regcourse", *map(str, arguments)]),
        # pytest fills the cores already. Commands that `run` starts still use them all.
        mock.patch("regression_course.model.cores.MOST_WORKERS", 1),
        mock.patch("regression_course.grade.workers.CONTEXT", warm_workers.context()),
        contextlib.redirect_stdout(output),
        contextlib.redirect_stderr(output),
    ):
        try:
            cli.main()
        except SystemExit as stop:
            code = stop.code
    assert expect is None or code == expect, output.getvalue()
    return Result(code, output.getvalue())


def run(folder, *command, **environment):
    done = subprocess.run(
        list(map(str, command)), cwd=folder, env=ENVIRONMENT | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def bare_python(folder):
    """An environment with the libraries and none of our packages."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin" / "python"


def source_of(prefix, root=ROOT):
    (path,) = root.glob(f"source/*/{prefix}_*.ipynb")
    return path


@functools.cache
def rehearser(assignment):
    """One for each assignment of the checkout, kept until the tests end."""
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(rehearsing(Course.open(ROOT), assignment))


@functools.cache
def prepared(path):
    """The checkout's source notebook of that name, and its run with the solutions in place."""
    assignment = path.parent.name
    return prepare(
        ROOT / "source" / assignment / path.name, Clearing(Course.open(ROOT)), rehearser(assignment)
    )


def _grade_id(cell):
    return cell["metadata"].get("nbgrader", {}).get("grade_id")


class Copy:
    """A notebook file, to be edited as a student or a teacher would."""

    def __init__(self, path):
        self.name, self.json = path.name, json.loads(path.read_bytes())
        for cell in self.cells:
            cell["source"] = "".join(cell["source"])

    @classmethod
    def released(cls, course, prefix, answers=None):
        (path,) = course.glob(f"release/*/{prefix}_*.ipynb")
        return cls(path).fill(answers or {})

    @property
    def cells(self):
        return self.json["cells"]

    def cell(self, name):
        return next(cell for cell in self.cells if name in (cell.get("id"), _grade_id(cell)))

    def fill(self, sources):
        for name, source in sources.items():
            self.cell(name)["source"] = source
        return self

    def replace(self, name, old, new):
        assert old in self.cell(name)["source"]
        return self.fill({name: self.cell(name)["source"].replace(old, new)})

    def add(self, after, source, cell_type="code"):
        cell = {"id": f"new{len(self.cells)}", "cell_type": cell_type, "metadata": {}, "source": source}
        cell |= {"outputs": [], "execution_count": None} if cell_type == "code" else {}
        self.cells.insert(self.cells.index(self.cell(after)) + 1, cell)
        return self

    def remove(self, *names):
        self.json["cells"] = [cell for cell in self.cells if cell["id"] not in names]
        return self

    def bytes(self, encoding="utf-8"):
        return json.dumps(self.json, ensure_ascii=False, indent=1).encode(encoding, "replace")

    def save(self, path):
        path.write_bytes(self.bytes())


def hand_in(course, student, work, assignment="seance5"):
    """`work` is a Copy, a list of them, or bytes by file name."""
    if not isinstance(work, dict):
        work = {copy.name: copy.bytes() for copy in (work if isinstance(work, list) else [work])}
    for name, content in work.items():
        path = course / "submitted" / student / assignment / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def read_csv(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"), newline="")))


def exported(course, assignment="seance5"):
    regcourse(course, "export", assignment, "-o", "marks.csv")
    return {row["student_id"]: row for row in read_csv(course / "marks.csv")}


def graded_copies(course, assignment="seance5"):
    """Those that were handed in, by student and the notebook's prefix."""
    opened = Course.open(course)
    return {
        (standing.person.id, name.split("_")[0]): copy
        for standing in standings(opened, Master.load(opened, assignment))
        for name, copy in standing.copies.items()
        if copy.record.handed_in
    }


def automatic(row, prefix=""):
    """The sum of a row's test cells."""
    return sum(float(row[key] or 0) for key in row if key.startswith(prefix) and key.endswith("-test"))


def stored_marks(course, column="auto_score"):
    """Straight from nbgrader's tables, by student, notebook and cell."""
    query = f"""SELECT s.student_id, n.name, c.name, g.{column} FROM grade g
        JOIN base_cell c ON c.id = g.cell_id JOIN notebook n ON n.id = c.notebook_id
        JOIN submitted_notebook sn ON sn.id = g.notebook_id
        JOIN submitted_assignment s ON s.id = sn.assignment_id"""
    with contextlib.closing(sqlite3.connect(course / "gradebook.db", timeout=60)) as connection:
        return {tuple(key): value for *key, value in connection.execute(query)}


def configure(course, *lines):
    with (course / "nbgrader_config.py").open("a") as config:
        config.write("\n".join(["", *lines, ""]))


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def copied(course, folder):
    return Path(shutil.copytree(course, folder / "course"))
