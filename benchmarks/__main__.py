"""python -m benchmarks [speed] [others] [scale] [personal] [practice] [desk] [building] [phone]: or all."""

import compileall
import os
import platform
import shutil
import statistics
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from dateutil.parser import isoparse
from nbclient import NotebookClient

from regression_course.editions import scaffold
from regression_course.editions.practice import build_practice
from regression_course.model.course import Course
from regression_course.model.master import read_source

from . import otter
from .desk import desk
from .measuring import collected_class, plain_copy, timed
from .phone import phone

PLAIN_SAMPLE, ROUNDS = 4, 3


def _notebooks(folder: Path) -> int:
    return len(list(folder.glob("submitted/*/*/*.ipynb")))


def _grade(folder: Path, assignment: str, label: str, *options: str, may_flag: bool = False) -> float:
    run = timed(folder, "regcourse", "grade", assignment, *options, may_flag=may_flag)
    count = _notebooks(folder)
    doubtful = (folder / "commands.log").read_text().count("\n! ")
    print(
        f"{label}: {count} notebooks in {run.seconds:.1f} s, {1000 * run.seconds / count:.1f} ms each, "
        f"peak {run.peak_mb:.0f} MB, {doubtful} needing attention"
    )
    return run.seconds / count


def _plain(folder: Path, assignment: str, cores: int) -> float:
    """Seconds a notebook, with the first students shared out between `cores` course folders."""
    copies = [
        plain_copy(folder, folder.with_name(f"plain-{cores}-{core}"), slice(core, PLAIN_SAMPLE, cores))
        for core in range(cores)
    ]
    with ThreadPoolExecutor(cores) as pool:
        runs = list(pool.map(lambda copy: timed(copy, "nbgrader", "autograde", assignment), copies))
    return max(run.seconds for run in runs) / sum(map(_notebooks, copies))


def _spread(values: list[float]) -> str:
    return f"{statistics.median(values):.3g} ({min(values):.3g} to {max(values):.3g})"


def _against_plain(scratch: Path, assignment: str) -> float:
    collected_class(ungraded := scratch / "class", assignment, 100)
    ours, theirs = [], {1: list[float](), 2: list[float]()}
    for _ in range(ROUNDS):
        for used in [*scratch.glob("ours"), *scratch.glob("plain-*")]:
            shutil.rmtree(used)
        folder = shutil.copytree(ungraded, scratch / "ours")
        ours.append(_grade(folder, assignment, f"regcourse grade {assignment}, 100 students"))
        for cores, times in theirs.items():
            times.append(_plain(ungraded, assignment, cores))
    print(f"regcourse: {_spread([1000 * seconds for seconds in ours])} ms each")
    for cores, times in theirs.items():
        ratios = [plain / own for plain, own in zip(times, ours, strict=True)]
        print(f"plain nbgrader, {cores} at a time: {_spread(times)} s each; ratio {_spread(ratios)}")
    return statistics.median(ours)


def speed(scratch: Path) -> None:
    ours = _against_plain(scratch, "seance5")
    unconfined = shutil.copytree(scratch / "class", scratch / "unconfined")
    share = _grade(unconfined, "seance5", "grade --unconfined", "--unconfined") / ours
    print(f"unconfined grading takes {share:.2f} times as long")
    if otter.is_installed():
        theirs = otter.seconds_per_notebook(scratch / "plain-1-0", scratch / "otter")
        print(
            f"Otter-Grader, no container: {theirs:.2f} s each; regcourse is {theirs / ours:.1f} times as fast"
        )
    else:
        print("Otter-Grader is not installed; version 7 of it joins this comparison")


def _term_commands(student: str) -> dict[str, str]:
    return {
        "status": "status seance5",
        "feedback": "feedback seance5 --force",
        "export --worksheet": "export seance5 -o filled.csv --worksheet moodle/worksheet.csv",
        "export to xlsx": "export seance5 -o marks.xlsx",
        "import": "import seance5 marks.xlsx",
        "report": "report seance5",
        "extend": f"extend seance5 {student} --until 2027-02-01",
        "cancel": "cancel seance5 ex2/c-redaction",
        "history": "history seance5",
        "undo": "undo seance5 2",
        "term": "term -o term.xlsx",
    }


def scale(scratch: Path) -> None:
    """Each command of a term, from the smallest class to the largest."""
    per_notebook = {}
    for size in (1, 100, 1000):
        folder = scratch / str(size)
        runs = {"collect": collected_class(folder, "seance5", size)}
        timed(folder, "nbgrader", "db", "assignment", "add", "seance5", "--duedate", "2027-01-20 12:00 UTC")
        per_notebook[size] = _grade(folder, "seance5", f"{size} students")
        runs["grade, unchanged"] = timed(folder, "regcourse", "grade", "seance5")
        shutil.rmtree(graded := min((folder / "autograded").glob("*/")))
        runs["grade, one student again"] = timed(folder, "regcourse", "grade", "seance5")
        for label, command in _term_commands(graded.name).items():
            runs[label] = timed(folder, "regcourse", *command.split())
        print(*(f"  {label}: {run.seconds:.2f} s" for label, run in runs.items()), sep="\n")
    print(f"time per notebook at 1000 is {per_notebook[1000] / per_notebook[100]:.2f} times that at 100")


def _edit_a_statement(course: Path) -> None:
    (path,) = course.glob("source/seance5/ex2_*.ipynb")
    notebook = nbformat.read(path, 4)
    next(cell for cell in notebook.cells if cell.cell_type == "markdown").source += "\n\nBon courage."
    nbformat.write(notebook, path)


def building(scratch: Path) -> None:
    """Each of the teacher's commands: the first time, with nothing changed, and after an edit."""
    scaffold.init(scratch)
    for command in (
        "build",
        "build --practice",
        "build --web",
        "print seance5",
        "print cours",
        "quiz seance5 -o quiz.xml",
        "build seance5 --personal",
    ):
        first, second = (timed(scratch, "regcourse", *command.split()).seconds for _ in range(2))
        _edit_a_statement(scratch)
        edited = timed(scratch, "regcourse", *command.split()).seconds
        print(f"{command}: {first:.1f} s, {second:.1f} s with nothing changed, {edited:.1f} s after an edit")


def personal(scratch: Path) -> None:
    times = []
    for edition in ("common", "personal"):
        collected_class(scratch / edition, "seance5", 100, personal=edition == "personal")
        # An honest student's slips can fit another data set, and that copy then goes to a person.
        times.append(
            _grade(scratch / edition, "seance5", f"{edition} edition", may_flag=edition == "personal")
        )
    print(f"personal takes {times[1] / times[0]:.2f} times as long")


def practice(scratch: Path) -> None:
    """Every check of every practice notebook, with the solutions in place, as a real kernel times it."""
    scaffold.init(scratch)
    course = Course.open(scratch)
    for assignment in course.assignments():
        folder, times = build_practice(course, assignment).with_suffix(""), []
        for source in course.source_notebooks(assignment):
            solutions = {
                cell["id"]: cell["source"]
                for cell in read_source(source)["cells"]
                if "BEGIN SOLUTION" in cell["source"]
            }
            notebook = nbformat.read(folder / source.name, 4)
            for cell in notebook.cells:
                cell.source = solutions.get(cell.id, cell.source)
            NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
            for stamps in (
                cell.metadata.execution for cell in notebook.cells if cell.source.startswith("verifier(")
            ):
                times.append(
                    1000
                    * (
                        isoparse(stamps["iopub.status.idle"]) - isoparse(stamps["iopub.status.busy"])
                    ).total_seconds()
                )
        print(
            f"{assignment}: {len(times)} checks, median {statistics.median(times):.0f} ms, "
            f"slowest {max(times):.0f} ms"
        )


def others(scratch: Path) -> None:
    for assignment in ("mais", "tp"):
        _against_plain(scratch / assignment, assignment)


def main() -> None:
    parts: dict[str, Callable[[Path], None]] = {
        part.__name__: part for part in (speed, others, scale, personal, practice, desk, building, phone)
    }
    if not set(sys.argv[1:]) <= set(parts):
        raise SystemExit(__doc__)
    # Without bytecode every kernel compiles its imports, and plain nbgrader looks far slower than it is.
    for folder in (
        sysconfig.get_path("purelib"),
        *(Path(__file__).parents[1] / name for name in ("src", "regression_helpers")),
    ):
        compileall.compile_dir(folder, quiet=2, workers=0)
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    for name in sys.argv[1:] or parts:
        print(f"\n[{name}]", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))


if __name__ == "__main__":
    main()
