"""What an earlier version stored opens whole, and what a later one stored is refused.

fixtures/version1.zip is a course folder that commit cb33aee made for simulated students, with what it
exported. It holds marks and comments by hand, a decision, a mark set aside and a late penalty.
fixtures/version2.zip is one that cbd7cbd made. It also holds rulings, ticks, extra credit and settled copies.
fixtures/handouts2.zip has the notebooks that cbd7cbd handed out, with its own solutions written in.
"""

import json
import sqlite3
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from by_hand import ANSWERS
from desk_class import page_of, words
from support import ROOT, Copy, automatic, contents, copied, exported, hand_in, read_csv, regcourse

from regression_tutor.personal import draw_number

ASSIGNMENTS = ("seance5", "perso", "simple")


@pytest.fixture
def old(tmp_path):
    with zipfile.ZipFile(ROOT / "tests" / "fixtures" / "version1.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path


def assert_as_it_was(course):
    for assignment in ASSIGNMENTS:
        now = exported(course, assignment)
        for row in read_csv(course / "exported" / f"{assignment}.csv"):
            assert {column: now[row["student_id"]][column] for column in row} == row
    assert "settled by the assistant" in regcourse(course, "status", "seance5").text
    regcourse(course, "feedback", "seance5", "--force")  # Its due date may be still to come.
    assert "Parlez des écarts." in next(course.glob("feedback/marked*/seance5/*.html")).read_text()


def test_version_1_keeps_its_marks_when_opened_regraded_and_rebuilt(old):
    assert_as_it_was(old)
    handouts = {name: Copy.released(old, name) for name in ("ex2", "ex3", "ex4", "p1", "p2")}
    pools = json.loads((old / "personal" / "perso.json").read_bytes())
    numbers = contents(old / "release" / "perso" / "donnees")
    for assignment in ASSIGNMENTS:
        assert "Graded" in regcourse(old, "grade", assignment, "--force").text
    assert_as_it_was(old)

    regcourse(old, "build", "--personal", "perso")
    for assignment in ("seance5", "simple"):
        regcourse(old, "build", assignment)
    assert contents(old / "release" / "perso" / "donnees") == numbers
    ((name, pool),) = pools.items()
    y = np.array(pool[draw_number("new", name, len(pool))]["y"]["array"])
    hand_in(old, "new", [handouts[name].fill(ANSWERS[name]) for name in ("ex2", "ex4")])
    personal = {"identifiant": 'identifiant = "new"', "a-reponse": f"y_moy = {y.mean()}"}
    hand_in(old, "new", handouts["ex3"].fill(personal), "perso")
    hand_in(old, "new", [handouts["p1"].fill({"reponse": "pente = 2"}), handouts["p2"]], "simple")
    for assignment in ASSIGNMENTS:
        regcourse(old, "grade", assignment)
    assert_as_it_was(old)
    assert [exported(old, assignment)["new"]["score"] for assignment in ASSIGNMENTS] == ["18.0", "1.0", "2.0"]

    # The mark that version 1 set aside comes back with its answer.
    (first_try,) = old.glob("earlier/changed*/seance5/*/ex2.ipynb")
    hand_in(old, "changed@example.org", {"ex2.ipynb": first_try.read_bytes()})
    regcourse(old, "grade", "seance5")
    assert exported(old)["changed@example.org"]["score"] == "19.0"


@pytest.fixture
def second(tmp_path):
    with zipfile.ZipFile(ROOT / "tests" / "fixtures" / "version2.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path


def assert_as_version_2_left_it(course, but=None, keys=True):
    for assignment in ("seance5", "perso"):
        now = exported(course, assignment)
        for row in read_csv(course / "exported" / f"{assignment}.csv"):
            same = [column for column in row if column != "import_key"]
            if row["student_id"] != but:
                assert [now[row["student_id"]][column] for column in same] == [row[column] for column in same]
                assert list(now[row["student_id"]])[: len(same)] == same
                assert not keys or now[row["student_id"]]["import_key"].startswith(row["import_key"])
        said = regcourse(course, "history", assignment).text
        then = (course / "exported" / f"{assignment}-history.txt").read_text()
        assert said == then.replace(" none → ", " set to ")
    regcourse(course, "feedback", "seance5")
    for student, told in {
        "ticked": "Manquant : Compare les deux MSE",
        "ruled": "En pour cent.",
        "appealed": "Réclamation acceptée.",
        "twice": "corrigée est ex2.ipynb . Commentaire : La plus récente.",
        "broken": "Noté sur papier.",
        "renamed": "a été laissé de côté",
    }.items():
        assert told in words(page_of(course, student))


def test_version_2_opens_whole_and_only_force_marks_it_again(second):
    assert_as_version_2_left_it(second)
    said = regcourse(second, "status", "seance5").text
    then = (second / "exported" / "seance5-status.txt").read_text()
    then = then.replace(
        "7 so far", "9 so far"
    )  # Version 2 left out the settled answers of a cell that waits.
    assert [line for line in then.splitlines()[:-1] if line not in said and "no mark yet" not in line] == []
    for command in (("grade", "seance5"), ("build",), ("grade", "seance5"), ("grade", "perso")):
        regcourse(second, *command, expect=None)
    assert_as_version_2_left_it(second)

    said = regcourse(second, "grade", "seance5", "--force", expect=3).text
    assert (
        said.partition("out of date:\n")[2].partition("\n!")[0] == "  silent: 10 → waiting for written marks"
    )
    regcourse(second, "grade", "perso", "--force")
    assert_as_version_2_left_it(second, but="silent", keys=False)

    # What was set aside comes back, and what was decided outlasts another notebook, and can be undone.
    hand_in(
        second, "changed", {"ex2_comparer_mse.ipynb": (second / "earlier" / "changed.ipynb").read_bytes()}
    )
    hand_in(second, "twice", Copy.released(second, "ex4"))
    regcourse(second, "grade", "seance5", expect=3)
    regcourse(second, "undo", "seance5", 2)
    regcourse(second, "undo", "seance5", 8)
    assert [exported(second)[who]["score"] for who in ("changed", "twice", "ruled", "broken")] == [
        "11.0",
        "10.0",
        "",
        "",
    ]


@pytest.mark.parametrize(("assignment", "points"), [("seance5", 52), ("mais", 52), ("tp", 36)])
def test_right_work_on_a_handout_of_version_2_earns_full_marks(built, tmp_path, assignment, points):
    course = copied(built, tmp_path)
    with zipfile.ZipFile(ROOT / "tests" / "fixtures" / "handouts2.zip") as archive:
        names = [name for name in archive.namelist() if name.startswith(f"{assignment}/")]
        hand_in(course, "awa", {name.split("/")[1]: archive.read(name) for name in names}, assignment)
    regcourse(course, "grade", assignment)
    assert automatic(exported(course, assignment)["awa"]) == points


def test_a_ruling_of_version_2_outlasts_another_notebook_handed_in(second):
    hand_in(second, "ruled", Copy.released(second, "ex4"))
    regcourse(second, "grade", "seance5", expect=3)
    assert exported(second)["ruled"]["score"] == "10.0"


def test_an_export_of_version_2_still_imports(second):
    path = second / "exported" / "seance5.csv"
    assert "Nothing changes" in regcourse(second, "import", "seance5", path).text
    before = exported(second)
    regcourse(second, "undo", "seance5", 2)
    assert exported(second) != before
    assert "Passed over 1 mark" in regcourse(second, "import", "seance5", path).text


def test_feedback_leaves_out_the_lines_that_version_2_added_to_a_students(second):
    regcourse(second, "feedback", "seance5", "--student", "ruled")
    said = words(page_of(second, "ruled"))
    assert "mse_A = 12,5" in said and "# mse_A" not in said


KILLED_MIDWAY = """
import os
from regression_course import cli
from regression_course.store.judgements import saving
put, calls = saving.put, iter(range(99))
saving.put = lambda *arguments: os._exit(9) if next(calls) == 12 else put(*arguments)
cli.main()
"""


def test_a_migration_killed_midway_loses_nothing(second):
    killed = subprocess.run([sys.executable, "-c", KILLED_MIDWAY, "status", "seance5"], cwd=second)
    assert killed.returncode == 9
    assert_as_version_2_left_it(second)


@pytest.mark.parametrize("stored", [".regcourse/perso.json", "personal/perso.json", "gradebook.db"])
def test_a_later_version_is_refused_and_left_alone(old, stored):
    regcourse(old, "status", "perso")
    if stored.endswith(".json"):
        (old / stored).write_text('{"version": 99, "unheard_of": []}')
    else:
        with sqlite3.connect(old / stored) as gradebook:
            gradebook.execute("UPDATE regcourse_format SET version = 99")
    before = contents(old)
    for command in ("build",) if "personal/" in stored else ("build", "grade", "status"):
        assert "later version of regcourse" in regcourse(old, command, "perso", expect=1).text
    assert contents(old) == before
