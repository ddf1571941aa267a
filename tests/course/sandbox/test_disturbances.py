"""The grader's troubles are never the student's."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import psutil
from by_hand import ANSWERS
from support import ENVIRONMENT, Copy, configure, exported, hand_in, regcourse, run

# It says that it has begun, then takes longer than the limit on computing without doing any.
PAUSE = "import time\nopen('begun', 'w').close()\ntime.sleep(1)\n"


def paused_students(grader):
    for process in psutil.Process(grader.pid).children(recursive=True):
        with contextlib.suppress(psutil.Error, OSError):
            Path(process.cwd(), "begun").unlink()
            yield process


def next_paused_student(grader):
    while not (process := next(paused_students(grader), None)):
        assert grader.poll() is None
        time.sleep(0.02)
    return process


def test_a_suspension_or_a_kill_from_outside_changes_no_mark(course):
    configure(course, "c.Grading.cell_seconds = 0.5")
    for student in ("a", "b", "c", "d"):
        hand_in(
            course,
            student,
            Copy.released(course, "ex4", {**ANSWERS["ex4"], "a-reponse": PAUSE + "x_moy = 3\ny_moy = 4,2"}),
        )
    grader = subprocess.Popen(["regcourse", "grade", "seance5"], cwd=course, env=ENVIRONMENT)
    next_paused_student(grader).kill()
    next_paused_student(grader).parent().kill()  # The template, which takes its student with it.
    next_paused_student(grader)
    family = [psutil.Process(grader.pid), *psutil.Process(grader.pid).children(recursive=True)]
    for change in (psutil.Process.suspend, psutil.Process.resume):
        for process in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                change(process)
        time.sleep(3 if change is psutil.Process.suspend else 0)
    assert grader.wait() == 0
    assert [row["score"] for row in exported(course).values()] == ["9.0"] * 4


def test_a_cell_lost_to_the_wall_clock_twice_needs_attention(course):
    configure(course, "c.Grading.notebook_seconds = 0.25")
    hand_in(course, "sleeper", Copy.released(course, "ex4", {"a-reponse": "import time\ntime.sleep(600)"}))
    assert "the wall clock ran out" in regcourse(course, "grade", "seance5", expect=3).text
    assert exported(course)["sleeper"]["score"] == ""


def test_a_run_with_nothing_to_grade_leaves_nothing_behind(course, tmp_path):
    hand_in(course, "a", Copy.released(course, "ex4", ANSWERS["ex4"]))
    regcourse(course, "grade", "seance5")
    (scratch := tmp_path / "scratch").mkdir()
    assert "Nothing has changed" in run(course, "regcourse", "grade", "seance5", TMPDIR=str(scratch))
    assert list(scratch.iterdir()) == []
    folders = [process.info["cwd"] or "" for process in psutil.process_iter(["cwd"])]
    assert not any(folder.startswith(str(tmp_path)) for folder in folders)


def test_ctrl_c_stops_at_once_and_leaves_nothing_behind(course, tmp_path):
    endless = {"a-reponse": "import time\nopen('begun', 'w').close()\ntime.sleep(600)"}
    for student in "abcde":
        hand_in(course, student, Copy.released(course, "ex4", endless))
    (scratch := tmp_path / "scratch").mkdir()
    grader = subprocess.Popen(
        ["regcourse", "grade", "seance5"],
        cwd=course,
        env=ENVIRONMENT | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    next_paused_student(grader)
    os.killpg(grader.pid, signal.SIGINT)
    _, errors = grader.communicate(timeout=60)  # Each process of the family holds this pipe.
    assert (grader.returncode, errors, list(scratch.iterdir())) == (130, b"", [])
    assert {row["score"] for row in exported(course).values()} == {""}


def test_a_worker_that_dies_as_it_starts_is_named(course, tmp_path):
    hand_in(course, "a", Copy.released(course, "ex4", ANSWERS["ex4"]))
    dying = "import os, sys\nif '--multiprocessing-fork' in sys.orig_argv: os._exit(1)"
    (tmp_path / "sitecustomize.py").write_text(dying)
    environment = ENVIRONMENT | {"PYTHONPATH": str(tmp_path)}
    command = ["regcourse", "grade", "seance5"]
    done = subprocess.run(command, cwd=course, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1 and done.stderr.startswith("Error: A grading process died.")
