"""nbgrader's settings and flags do what its documentation says, or stop the command by name."""

import datetime
import subprocess

import pytest
from nbgrader.api import Gradebook
from ordinary import answer, cell, check, new_course, write_source
from support import (
    ENVIRONMENT,
    Copy,
    configure,
    contents,
    copied,
    exported,
    hand_in,
    read_csv,
    regcourse,
    run,
    stored_marks,
)

from regression_course.model.course import Course
from regression_course.store.final.lateness import handed_in_at

SETTINGS = """
c.CourseDirectory.ignore.extend(["*.log", "draft*", "old"])
c.CourseDirectory.include = ["*.ipynb", "*.csv", "*.log", "*.py"]
c.CourseDirectory.student_id_exclude = "teacher,other"
c.ClearSolutions.begin_solution_delimeter = "DEBUT"
c.ClearSolutions.end_solution_delimeter = "FIN"
c.ClearSolutions.code_stub = {"python": "pass  # à vous"}
c.ClearSolutions.text_stub = "À vous"
c.ClearHiddenTests.begin_test_delimeter = "CACHE"
c.ClearHiddenTests.end_test_delimeter = "VISIBLE"
c.Autograde.exclude_overwriting = {"a": ["editable.py"]}
c.AssignLatePenalties.plugin_class = "local.PerHour"
c.BaseConverter.pre_convert_hook = "local.before"
c.Autograde.post_convert_hook = c.GenerateFeedback.post_convert_hook = "local.after"
c.GenerateFeedback.permissions = 640
"""
LOCAL = """
from pathlib import Path
from nbgrader.plugins import BasePlugin

class PerHour(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return total_seconds_late / 3600 / 4

def note(*words):
    with Path(__file__).with_name("hooks.txt").open("a") as log:
        print(*words, file=log)

def before(assignment, student, notebooks):
    note("before", assignment, student, *(Path(path).parts[-3] + "/" + Path(path).name for path in notebooks))

def after(assignment, student, notebooks):
    note("after", assignment, student)
"""
DOUBLE = "def double(n):\n    return n + n"


def work(course):
    first, second = (Copy(course / "release" / "a" / f"{name}.ipynb") for name in ("first", "second"))
    return [first.fill({"double": DOUBLE}), second.fill({"import": "from editable import value"})]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("settings"), SETTINGS)
    (course / "local.py").write_text(LOCAL)
    folder = write_source(
        course,
        "a",
        "first",
        answer("double", "def double(n):\n    # DEBUT\n    return 2 * n\n    # FIN"),
        check("double-test", "assert double(1) == 2\n# CACHE\nassert double(7) == 14\n# VISIBLE"),
        cell("why", "Parce que.", "markdown", grade=True, solution=True, points=1),
    ).parent
    write_source(
        course, "a", "second", answer("import", "value = 3"), check("import-test", "assert value == 3")
    )
    write_source(course, "a", "draft", check("broken", "assert False"))
    for name in ("data.csv", "run.log", "notes.docx", "editable.py"):
        (folder / name).write_text("value = 0")
    regcourse(course, "build")
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        gradebook.update_or_create_assignment("a", duedate="2026-01-15 12:00:00 UTC")
    dates = {
        "early": "2026-01-15 12:30:00 CET",
        "late": "2026-01-15 06:00:00 America/Los_Angeles",
        "odd": "hier",
    }
    for student in (*dates, "teacher"):
        hand_in(course, student, work(course), "a")
        hand_in(
            course,
            student,
            {"editable.py": b"value = 3", "timestamp.txt": dates.get(student, "").encode()},
            "a",
        )
    hand_in(course, "early", {"old/first.ipynb": work(course)[0].fill({"double": "double = 0"}).bytes()}, "a")
    return course


@pytest.fixture(scope="module")
def graded(made, tmp_path_factory):
    course = copied(made, tmp_path_factory.mktemp("graded"))
    regcourse(course, "grade", "a", expect=3)
    regcourse(course, "feedback", "a")
    return course


def test_the_handout_follows_the_settings(made):
    assert sorted(contents(made / "release" / "a")) == [
        "data.csv",
        "editable.py",
        "first.ipynb",
        "second.ipynb",
    ]
    assert [cell["source"] for cell in Copy(made / "release" / "a" / "first.ipynb").cells] == [
        "def double(n):\n    pass  # à vous",
        "assert double(1) == 2",
        "À vous",
    ]


def test_grading_follows_the_settings(graded):
    rows = exported(graded, "a")
    assert [(rows[who]["score"], rows[who]["late_penalty"]) for who in ("early", "late")] == [
        ("2.0", ""),
        ("1.0", "1.0"),
    ]
    assert rows["odd"]["score"] == "" and "timestamp.txt" in rows["odd"]["cause"]
    assert not list(graded.glob("[af]*/teacher"))
    assert (graded / "feedback" / "late" / "a" / "a.html").stat().st_mode & 0o777 == 0o640


def test_hooks_run_around_each_folder(graded):
    calls = (graded / "hooks.txt").read_text().splitlines()
    assert calls[0] == "before a . source/first.ipynb source/second.ipynb"
    own = ["before a late late/first.ipynb late/second.ipynb", "after a late"]
    assert [call for call in calls if " late" in call] == own + own  # Grading, then feedback.


def test_reading_writes_nothing(graded):
    with Gradebook(f"sqlite:///{graded}/gradebook.db") as gradebook:
        gradebook.update_or_create_assignment("a", duedate="2026-01-15 11:00:00 UTC")
    before = (graded / "gradebook.db").read_bytes()
    for command in ("status", "feedback", "report"):
        regcourse(graded, command, "a")
    assert exported(graded, "a")["late"]["late_penalty"] == "1.5"
    assert (graded / "gradebook.db").read_bytes() == before


@pytest.mark.thorough
def test_the_notebook_and_student_flags(made, tmp_path):
    course = copied(made, tmp_path)
    first, second = (course / "source" / "a" / f"{name}.ipynb" for name in ("first", "second"))
    Copy(first).replace("double-test", "(1) == 2", "(2) == 4").save(first)
    Copy(second).replace("import-test", "== 3", "== 3.0").save(second)
    run(course, "nbgrader", "generate_assignment", "a", "--notebook", "sec*", "--force")
    released = b"".join(contents(course / "release" / "a").values())
    assert b"(1) == 2" in released and b"== 3.0" in released
    run(course, "nbgrader", "autograde", "a", "--notebook", "second", "--student", "early")
    assert stored_marks(course) == {("early", "second", "import-test"): 1}
    run(course, "nbgrader", "generate_feedback", "a", "--notebook", "second")
    assert list(contents(course / "feedback")) == ["early/a/second.html"]
    assert "has changed since it was built" in regcourse(course, "grade", "a", expect=1).text


@pytest.mark.parametrize(
    "setting",
    [
        "Autograde.autograde_preprocessors = []",
        "GenerateAssignment.preprocessors = []",
        "LimitOutput.max_lines = 5",
        "Execute.kernel_name = 'ir'",
        "CourseDirectory.directory_structure = '{student_id}/{nbgrader_step}/{assignment_id}'",
        "Autograde.create_student = False",
    ],
)
def test_a_setting_that_cannot_be_honoured_is_named(made, tmp_path, setting):
    course = copied(made, tmp_path)
    configure(course, f"c.{setting}")
    assert setting.split()[0] in regcourse(course, "grade", "a", expect=1).text


def test_a_flag_that_cannot_be_honoured_is_named(made):
    done = subprocess.run(
        ["nbgrader", "autograde", "a", "--no-execute"],
        cwd=made,
        env=ENVIRONMENT,
        capture_output=True,
        text=True,
    )
    assert done.returncode and "Execute.enabled" in done.stderr and "Traceback" not in done.stderr


def test_nbgraders_export_covers_assignments_that_we_did_not_build(graded, tmp_path):
    course = copied(graded, tmp_path)
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        gradebook.add_assignment("earlier")
        gradebook.add_notebook("n", "earlier")
        gradebook.add_grade_cell("test", "n", "earlier", max_score=3, cell_type="code")
        gradebook.add_task_cell("task", "n", "earlier", max_score=2, cell_type="markdown")
        for student, by_hand in (("early", 1.5), ("late", None)):
            gradebook.add_submission("earlier", student)
            gradebook.find_grade("test", "n", "earlier", student).auto_score = 3
            gradebook.find_grade("task", "n", "earlier", student).manual_score = by_hand
        gradebook.db.commit()
    run(course, "nbgrader", "export")
    rows = {(row["assignment"], row["student_id"]): row for row in read_csv(course / "grades.csv")}
    assert [
        (rows["earlier", who]["status"], rows["earlier", who]["score"]) for who in ("early", "late", "odd")
    ] == [
        ("graded", "4.5"),
        ("waiting for written marks", ""),
        ("not handed in", ""),
    ]
    assert rows["earlier", "early"]["max_score"] == "5.0" and rows["a", "early"]["status"] == "graded"


@pytest.mark.parametrize(
    "text",
    [
        "2027-07-15 10:00:00 UTC",
        "2027-07-15 10:00:00.000000",
        "2027-07-15T10:00:00Z",
        "2027-07-15 12:00:00 +0200",
        "2027-07-15 12:00:00 CEST",
        "2027-07-15 03:00:00.000000 America/Los_Angeles",
        "15 July 2027 10:00 AM",
    ],
)
def test_timestamps(tmp_path, text):
    course = Course.open(new_course(tmp_path, 'c.Exchange.timezone = "Europe/Paris"'))
    (tmp_path / "timestamp.txt").write_text(text)
    assert handed_in_at(course, tmp_path) == datetime.datetime(2027, 7, 15, 10)


def test_nbgraders_time_limit_comes_before_ours(tmp_path):
    course = Course.open(
        new_course(tmp_path, "c.Grading.cell_seconds = 15", "c.ExecutePreprocessor.timeout = 300")
    )
    assert course.limits.cell_seconds == 300 < course.limits.notebook_seconds


def test_an_unknown_language_points_to_the_guide_that_adds_one(tmp_path):
    said = regcourse(new_course(tmp_path, 'c.Language.students = "de"'), "build", expect=1).text
    assert "'de' is none of en, fr" in said and "docs/languages.md" in said
