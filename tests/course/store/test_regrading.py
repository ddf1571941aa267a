import contextlib
import sqlite3
import subprocess
import threading
import time

import psutil
import pytest
from by_hand import ANSWERS
from nbgrader.api import Gradebook
from support import (
    ENVIRONMENT,
    Copy,
    configure,
    copied,
    exported,
    hand_in,
    regcourse,
    source_of,
    stored_marks,
)

from regression_course.demo.classroom import simulate
from regression_course.model.course import Course
from regression_course.model.errors import CourseError
from regression_course.model.master import Master
from regression_course.review.desk import Desk


def ex2(course, text="B est plus proche.", **changes):
    return Copy.released(course, "ex2", {**ANSWERS["ex2"], "c-redaction": text, **changes})


@contextlib.contextmanager
def gradebook(course):
    with Gradebook(f"sqlite:///{course}/gradebook.db", "regression") as opened:
        yield opened
        opened.db.commit()


def mark_as_formgrader(course, student, score, cell="c-redaction"):
    with gradebook(course) as opened:
        grade = opened.find_grade(cell, "ex2_comparer_mse", "seance5", student)
        grade.manual_score, grade.needs_manual_grade = score, False


def scores(course):
    return {student: row["score"] and float(row["score"]) for student, row in exported(course).items()}


def test_only_what_changed_is_graded_again_and_hand_marks_follow_their_answers(course):
    for student in ("same", "code", "text"):
        hand_in(course, student, ex2(course, **{"c-reponse": 'meilleure = "A"'}))
    assert "Graded 6 notebooks" in regcourse(course, "grade", "seance5").text
    assert "Nothing has changed" in regcourse(course, "grade", "seance5").text
    for student in ("same", "code", "text"):
        mark_as_formgrader(course, student, 0.5)
    hand_in(course, "code", ex2(course))
    hand_in(course, "text", ex2(course, "Une autre phrase."))
    assert scores(course) == {"same": 8.5, "code": "", "text": ""}
    said = regcourse(course, "grade", "seance5").text
    assert "Graded 4 notebooks" in said and "same:" not in said
    assert "code: 8.5 → 9.5\n" in said and "text: 8.5 → waiting for written marks\n" in said
    assert scores(course) == {"same": 8.5, "code": 9.5, "text": ""}
    desk = Desk(Course.open(course), "seance5")
    groups = {group["html"][3:-5]: group for group in desk.overview()["questions"][0]["groups"]}
    assert groups["Une autre phrase."]["earlier"] == [0.5]

    # Two assistants saw the same answer unmarked: the second is told, and overwrites nothing.
    members = groups["Une autre phrase."]["members"]
    desk.mark("ex2_comparer_mse", "c-redaction", members, "1", "")
    with pytest.raises(CourseError, match="changed elsewhere"):
        desk.mark("ex2_comparer_mse", "c-redaction", members, "0", "")
    assert scores(course)["text"] == 10


def test_rewording_a_question_leaves_its_answers_and_their_marks_alone(course):
    hand_in(course, "marked", ex2(course))
    hand_in(course, "blank", Copy.released(course, "ex2", ANSWERS["ex2"]))
    regcourse(course, "grade", "seance5")
    mark_as_formgrader(course, "marked", 0.5)
    path = source_of("ex2", course)
    for old, new in (("Justifiez votre choix", "Expliquez"), ("**Objectif.**", "**But.**")):
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        regcourse(course, "build")
    regcourse(course, "grade", "seance5")
    assert scores(course) == {"marked": 9.5, "blank": 9}
    assert "edited" not in regcourse(course, "status", "seance5").text


def test_mending_a_hidden_test_keeps_the_marks_given_by_hand(course):
    swapped = ANSWERS["ex2"]["a-reponse"].replace("0,125", "0,167")
    hand_in(course, "awa", ex2(course, **{"a-reponse": swapped, "c-reponse": 'meilleure = "A"'}))
    regcourse(course, "grade", "seance5")
    mark_as_formgrader(course, "awa", 1)
    mark_as_formgrader(course, "awa", 0.5, "c-test")
    assert scores(course) == {"awa": 8.5}
    path = source_of("ex2", course)
    source = Copy(path).replace("d-test", "points=2", "points=3").replace("d-enonce", "2 points", "3 points")
    source.cell("d-test")["metadata"]["nbgrader"]["points"] = 3
    source.save(path)
    regcourse(course, "build")
    assert scores(course) == {"awa": ""}
    assert "Graded 1 notebook." in regcourse(course, "grade", "seance5").text
    assert scores(course) == {"awa": 9.5}


@pytest.mark.thorough
def test_a_killed_run_resumes_to_the_marks_of_an_unbroken_one(course, tmp_path):
    opened = Course.open(course)
    for person, work in simulate(opened, Master.load(opened, "seance5"), 40):
        hand_in(course, person.id, work)
    unbroken = copied(course, tmp_path / "unbroken")
    regcourse(unbroken, "grade", "seance5")
    for copies_written in (0, 3, 25, 50):
        grader = subprocess.Popen(["regcourse", "grade", "seance5"], cwd=course, env=ENVIRONMENT)
        while len(psutil.Process(grader.pid).children(recursive=True)) < 3 or (
            len(list(course.glob("autograded/*/*/*.ipynb"))) < copies_written
        ):
            assert grader.poll() is None
            time.sleep(0.005)
        family = psutil.Process(grader.pid).children(recursive=True)
        grader.kill()
        grader.wait()
        assert all(has_ended(process) for process in family)
        final = exported(unbroken)
        for student, row in exported(course).items():
            assert row == final[student] or (row["status"], row["score"]) == ("needs attention", "")
    regcourse(course, "grade", "seance5")
    assert stored_marks(course) == stored_marks(unbroken)
    assert exported(course) == exported(unbroken)


def has_ended(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        deadline = time.monotonic() + 60
        while process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.05)
    return True


def test_a_locked_gradebook_is_waited_for(course):
    hand_in(course, "awa", Copy.released(course, "ex4", ANSWERS["ex4"]))
    formgrader = sqlite3.connect(course / "gradebook.db", check_same_thread=False)
    formgrader.execute("BEGIN EXCLUSIVE")
    threading.Timer(6, formgrader.close).start()  # Longer than SQLite's own patience.
    regcourse(course, "grade", "seance5")
    assert scores(course) == {"awa": 9}


def test_late_penalties_follow_nbgraders_settings_and_count_written_marks(course):
    configure(course, 'c.LateSubmissionPlugin.penalty_method = "zero"')
    for student, day in {"early": 14, "late": 16, "excused": 16}.items():
        hand_in(course, student, ex2(course))
        hand_in(course, student, {"timestamp.txt": f"2027-01-{day} 12:00:00 UTC".encode()})
    regcourse(course, "grade", "seance5")
    with gradebook(course) as opened:
        opened.update_or_create_assignment("seance5", duedate="2027-01-15 23:59:00 UTC")
        opened.grant_extension("seance5", "excused", days=1)
    for student in ("early", "late", "excused"):
        mark_as_formgrader(course, student, 1)
    assert scores(course) == {"early": 10, "late": 0, "excused": 10}
    assert float(exported(course)["late"]["late_penalty"]) == 10


def test_a_hand_mark_above_the_maximum_is_not_exported(course):
    hand_in(course, "awa", ex2(course))
    regcourse(course, "grade", "seance5")
    mark_as_formgrader(course, "awa", 15)
    assert "out of range" in exported(course)["awa"]["cause"]
    assert scores(course) == {"awa": ""}


def test_figures_kept_from_an_earlier_run_are_those_of_the_answers(course):
    def figures_after(answers, *options):
        for student in ("awa", "ben"):
            hand_in(course, student, Copy.released(course, "ex4", answers))
        regcourse(course, "grade", "seance5", *options)
        cells = Copy(next(course.glob("autograded/awa/seance5/ex4*"))).cells
        outputs = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
        return [data["image/png"] for data in outputs if "image/png" in data]

    first, blank = figures_after(ANSWERS["ex4"]), figures_after({})
    kept = {path: path.stat().st_mtime_ns for path in course.glob(".regcourse/figures/**/*.png")}
    assert first and first != blank
    assert figures_after(ANSWERS["ex4"]) == first
    assert kept == {path: path.stat().st_mtime_ns for path in course.glob(".regcourse/figures/**/*.png")}
    for path in kept:
        path.write_bytes(b"damaged")
    assert figures_after(ANSWERS["ex4"], "--force") == first
