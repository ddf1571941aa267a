"""The students' language changes what they are told, and nothing of what they earn."""

import contextlib
import re
import sqlite3
import subprocess
import sys

import pytest
from desk_class import ex2, give, page_of, settle, words
from kernels import student_kernel
from pseudo_language import PSEUDO, escaped
from support import Copy, configure, copied, exported, graded_copies, hand_in, regcourse

from regression_language import students

FRENCH = re.compile(r"[àâçéèêù«»]|\d,\d|\b(votre|vous|les|une|est|pas|sur|erreur)\b", re.IGNORECASE)
MISTAKES = {
    "a-reponse": "pred_A = [2 ; 3 ; 4 ; 7,5]\nres_A = [0 ; -0,5 ; 0 ; -2]\nmse_A = 0,1 ou 0,2",
    "b-reponse": "pred_B = [1,7 ; 2,9 ; 4,1 ; 5,3]\nres_B = [-0,3 ; 0,4 ; 0,1 ; -0,2]\nmse_B = 0,3 : 4",
}


@pytest.fixture(autouse=True)
def same_language_afterwards(monkeypatch):
    monkeypatch.setattr(students, "usual_language", "fr")


def records(course):
    with contextlib.closing(sqlite3.connect(course / "gradebook.db")) as connection:
        return sorted(connection.execute("SELECT record FROM regcourse_record"))


def switch(course, language):
    configure(course, f'c.Language.students = c.Language.staff = "{language}"')


@pytest.fixture(scope="module")
def marked(small, tmp_path_factory):
    """French handouts, with each kind of decision made on them."""
    course = copied(small, tmp_path_factory.mktemp("marked"))
    hand_in(course, "awa", ex2(course, "B ![photo](attachment:lost.png)", **MISTAKES))
    hand_in(course, "blank", [Copy.released(course, "ex2"), Copy.released(course, "ex4")])
    hand_in(course, "stray", Copy.released(course, "ex2").add("a-reponse", "erreur = 0.125"))
    hand_in(course, "twice", {"a.ipynb": ex2(course).bytes(), "b.ipynb": ex2(course, **MISTAKES).bytes()})
    regcourse(course, "grade", "seance5", expect=3)
    give(course, "awa", "a-test", "0,25", "mse_A")
    give(course, "awa", "c-redaction", "0,5")
    for name in ("pred_A", "res_A", "mse_A"):
        give(course, "stray", "a-test", "0,5", name)
    settle(course, "twice", option=0)
    return course


def test_a_change_of_language_changes_no_mark_no_decision_and_no_finding(marked, tmp_path):
    course = copied(marked, tmp_path)
    marks, found = exported(course), records(course)
    assert all(row["score"] for row in marks.values()) and marks["blank"]["score"] == "0.0"
    switch(course, "en")
    assert exported(course) == marks
    regcourse(course, "build")
    assert "list of 4 values" in Copy.released(course, "ex2").cell("a-reponse")["source"]
    regcourse(course, "grade", "seance5", "--force")
    assert exported(course) == marks and records(course) == found


def test_feedback_follows_the_language_with_no_new_grading(marked, tmp_path, pseudo_language):
    course = copied(marked, tmp_path)
    regcourse(course, "feedback", "seance5", "--solutions", "--force")
    assert "2 ; 3 ; 4 ; 7,5" in (said := words(page_of(course, "awa"))) and "la valeur n° 4" in said
    switch(course, "en")
    regcourse(course, "feedback", "seance5", "--solutions", "--force")
    assert "2, 3, 4, 7.5" in (said := words(page_of(course, "awa"))) and "Check value no. 4" in said
    switch(course, PSEUDO)
    regcourse(course, "feedback", "seance5", "--solutions", "--force")
    theirs = [*course.glob("source/*/*.ipynb"), *course.glob("regression_helpers/*.ipynb")]
    for student in ("awa", "blank", "stray", "twice"):
        typed = f"{student} seance a.ipynb erreur {MISTAKES['a-reponse']} {MISTAKES['b-reponse']}"
        assert escaped(page_of(course, student).read_text("utf-8"), *theirs, typed) == []


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    """The English sample, on stays whose mean is 1234 and whose first deviation is 1.234."""
    course = tmp_path_factory.mktemp("english")
    (course / "nbgrader_config.py").write_text("c = get_config()\n")
    switch(course, "en")
    regcourse(course, "new", "week1", "ex1_mean")
    path = course / "source" / "week1" / "ex1_mean.ipynb"
    Copy(path).replace("data", "[2, 3, 4, 11]", "[1235.234, 700, 1000.766, 2000]").save(path)
    regcourse(course, "build")
    students.usual_language = "fr"
    return course


def test_a_comma_is_read_by_the_handouts_language_and_never_costs_a_mark_unseen(english, tmp_path):
    course = copied(english, tmp_path)

    def copy(mean, gap, language="en"):
        work = Copy.released(course, "ex1", {"a-answer": f"mean = {mean}\ngap = {gap}"})
        if language != "en":
            del work.json["metadata"]["regcourse"]
        return work

    work = {
        "english": (copy("1,234 days", "y[0] - 1,234"), "right right"),
        "french": (copy("1 234", "1,234", "fr"), "right right"),
        "french-habit": (copy("1234", "1,234"), "right seen"),
        "english-habit": (copy("y.sum() - 3,702", "1.234", "fr"), "seen right"),
        "dotted": (copy("1.234", "1.234"), "seen right"),
        "wrong": (copy("1234", "7,500 - 2"), "right wrong"),
    }
    for student, (notebook, _) in work.items():
        hand_in(course, student, notebook, "week1")
    for language in ("en", "fr"):
        switch(course, language)
        regcourse(course, "grade", "week1", "--force")
        found = {
            student: " ".join("seen" if each.is_doubtful else each.status for each in copy.record.answers)
            for (student, _), copy in graded_copies(course, "week1").items()
        }
        assert found == {student: outcome for student, (_, outcome) in work.items()}


@pytest.mark.thorough
def test_an_english_handout_speaks_english_from_its_check_to_its_feedback(english, tmp_path):
    course = copied(english, tmp_path)
    folder = copied(course / "release" / "week1", tmp_path / "student")
    work = Copy.released(course, "ex1", {"a-answer": "mean = 1,234\ngap = 2 or 3"})
    with student_kernel(folder) as use:
        use(work)
    check = work.cell("a-test")["outputs"][0]["data"]["text/plain"]
    assert "mean: answer recorded (1234). Your line is read as: 1234" in check
    assert "because the line gives several answers" in check
    del work.json["metadata"]["regcourse"]  # Its saved check says it too.
    hand_in(course, "ann", work, "week1")
    regcourse(course, "grade", "week1")
    regcourse(course, "feedback", "week1", "--solutions", "--force")
    said = words(course / "feedback" / "ann" / "week1" / "week1.html")
    assert "1234 1 / 1 Right." in said and "Your mark is not final yet." in said
    assert not FRENCH.search(said)


def test_a_source_notebook_speaks_the_language_of_its_course(english):
    command = [sys.executable, "-c", "from regression_language import students; print(students.language)"]
    assert subprocess.check_output(command, cwd=english / "source" / "week1", text=True) == "en\n"
