import json
import re

import pytest
from alone import unzipped
from by_hand import ANSWERS
from leaks import assert_no_leak
from support import (
    LESSONS,
    ROOT,
    SOURCES,
    Copy,
    contents,
    exported,
    hand_in,
    regcourse,
    source_of,
    stored_marks,
)

ASSIGNMENTS = sorted({path.parent.name for path in SOURCES})


def test_the_committed_release_is_up_to_date(built):
    def tracked(course):
        files = contents(course / "release").items()
        return {name: data for name, data in files if not re.search(r"/regression_|\.zip|\.suivi", name)}

    fresh, committed = tracked(built), tracked(ROOT)
    assert [name for name in fresh | committed if fresh.get(name) != committed.get(name)] == [], (
        "make refresh"
    )


@pytest.mark.parametrize("path", [*SOURCES, *LESSONS], ids=lambda path: path.stem)
def test_source_is_stored_with_outputs_for_nbval(path):
    code = [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
    assert all(cell["execution_count"] for cell in code), "make refresh"


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_handout_holds_no_answer(built, assignment):
    folder = contents(built / "release" / assignment)
    handout = unzipped(built / "release" / f"{assignment}.zip")
    assert handout.keys() == {name for name in folder if "/" not in name} > {"LISEZ-MOI.md"}
    assert_no_leak(built, assignment, folder)
    assert_no_leak(built, assignment, handout)


@pytest.mark.parametrize(
    ("cell", "old", "new", "named"),
    [
        ("b-pente", "s_xy / s_xx", "s_xx / s_xy", "b-pente-test"),
        ("a-reponse", "x.mean()", "x.moyenne()", "a-reponse"),
        ("a-test", "### BEGIN HIDDEN TESTS", "", "a-test"),
        ("a-reponse", "### BEGIN SOLUTION\nx_moy = x.mean()", "x_moy = 3\n### BEGIN SOLUTION", "a-test"),
        ("donnees", "x = ", "x_moy = 3\nx = ", "donnees"),
        ("a-test", "np.sum(x)", "np.mean(x)", "a-test"),
        ("a-enonce", "(1 point)", "(3 points)", "a-enonce"),
    ],
    ids=[
        "wrong solution",
        "crash",
        "visible test",
        "untouched earns",
        "given",
        "slip is right",
        "points shown",
    ],
)
def test_a_faulty_notebook_is_refused_by_cell_and_nothing_changes(course, cell, old, new, named):
    before, path = contents(course / "release"), source_of("ex4", course)
    gradebook = (course / "gradebook.db").read_bytes()
    Copy(path).replace(cell, old, new).save(path)
    assert f"ex4_equation_normale, cell {named}" in regcourse(course, "build", expect=1).text
    assert contents(course / "release") == before
    assert (course / "gradebook.db").read_bytes() == gradebook


def test_a_cell_can_be_added_after_grading(course):
    hand_in(course, "awa", Copy.released(course, "ex4", ANSWERS["ex4"]))
    regcourse(course, "grade", "seance5")
    before, path = stored_marks(course), source_of("ex4", course)
    Copy(path).add("rappels", "Une précision.", "markdown").save(path)
    assert "regcourse build seance5" in regcourse(course, "grade", "seance5", expect=1).text
    regcourse(course, "build")
    regcourse(course, "grade", "seance5")
    assert stored_marks(course) == before


def test_init_overwrites_nothing(course):
    source_of("ex4", course).write_text("mine")
    regcourse(course, "init", ".")
    assert source_of("ex4", course).read_text() == "mine"
    assert source_of("ex1", course).exists()


def test_a_new_exercise_is_built_and_graded_with_no_other_file_edited(tmp_path):
    regcourse(tmp_path, "init", ".")
    regcourse(tmp_path, "new", "seance6", "ex8_moyenne")
    regcourse(tmp_path, "new", "seance6", "ex8_moyenne", expect=1)
    regcourse(tmp_path, "build", "seance6")
    regcourse(tmp_path, "build", "seance6", "--practice")
    for student, answers in {
        "right": "moyenne = 5\necart = -3",
        "median": "moyenne = 3,5\necart = -1,5",
    }.items():
        hand_in(tmp_path, student, Copy.released(tmp_path, "ex8", {"a-reponse": answers}), "seance6")
    regcourse(tmp_path, "grade", "seance6")
    assert {name: row["score"] for name, row in exported(tmp_path, "seance6").items()} == {
        "right": "2.0",
        "median": "1.0",
    }


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["grade", "seance9"], "The assignments are: seance5"),
        (["grade", "seance5"], "regcourse collect"),
        (["report", "seance5"], "regcourse grade"),
        (["export", "seance5", "-o", "marks.pdf"], ".csv or .xlsx"),
        (["new", "../up", "ex1"], "will not do"),
        (["collect", "seance5", "nbgrader_config.py"], "not a zip"),
        (["demo", "source"], "not empty"),
    ],
)
def test_misuse_gets_a_message(course, arguments, words):
    assert words in regcourse(course, *arguments, expect=1).text


def test_outside_a_course_folder(tmp_path):
    assert "regcourse init" in regcourse(tmp_path, "build", expect=1).text
