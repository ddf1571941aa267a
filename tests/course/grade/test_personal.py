"""The personal edition: one handout, and each student's own numbers."""

import functools
import itertools
import json
import random
import re
from unittest import mock

import numpy as np
import pytest
from leaks import assert_no_leak
from support import Copy, automatic, contents, copied, exported, hand_in, regcourse, rehearser, source_of

from regression_course.demo import classroom, downloads
from regression_course.demo.students import Simulated
from regression_course.editions import pool
from regression_course.model.course import Course
from regression_course.model.master import Master
from regression_course.review.desk import Desk
from regression_tutor.personal import draw_number

HONEST = 12
CHEATS = ("cheat", "borrower", "anonymous")


@pytest.fixture(scope="module", params=[30, pytest.param(pool.POOL_SIZE, marks=pytest.mark.thorough)])
def size(request):
    """How many data sets each exercise draws. Checking each is most of a build."""
    return request.param


@pytest.fixture(scope="module")
def personal(built, tmp_path_factory, size):
    course = copied(built, tmp_path_factory.mktemp("personal"))
    with mock.patch.object(pool, "draw", functools.partial(pool.draw, size=size)):
        regcourse(course, "build", "seance5", "--personal")
    return course


@pytest.fixture(scope="module")
def master(personal):
    return Master.load(Course.open(personal), "seance5")


def typed_on(course, notebook, owner, identifier):
    """Right answers for the numbers of `owner`, typed by hand under this identifier."""
    data = notebook.pool[draw_number(owner, notebook.name, len(notebook.pool))]
    answers = Simulated(random.Random(0), by_hand=True).answers(
        rehearser("seance5").rehearse(notebook.with_data(data))
    )
    return Copy.released(
        course, notebook.name[:3], {**answers, "identifiant": f"identifiant = {identifier!r}"}
    )


@pytest.fixture(scope="module")
def marks(personal, master):
    students = classroom.simulate(Course.open(personal), master, HONEST, skill=1)
    archive, worksheet = downloads.write_moodle_files(students, personal / "moodle", damaged=False)
    regcourse(personal, "collect", "seance5", archive, "--roster", worksheet)
    friend, ex4 = "simule0001@example.org", master.notebooks[3]
    hand_in(personal, "cheat", typed_on(personal, ex4, friend, "cheat"))
    hand_in(personal, "borrower", typed_on(personal, ex4, friend, friend))
    hand_in(personal, "anonymous", typed_on(personal, ex4, "", ""))
    edited = typed_on(personal, ex4, "editor", " Editor ").fill({"donnees": "x = y = np.zeros(5)"})
    hand_in(personal, "editor", edited)
    regcourse(personal, "grade", "seance5", expect=3)
    return exported(personal)


def test_all_who_work_on_their_own_data_get_full_marks(marks):
    assert [automatic(row) for student, row in marks.items() if "@" in student] == [52] * HONEST
    assert marks["editor"]["score"] == "9.0"


def test_no_two_students_have_the_same_seven_data_sets(master):
    def data_of(student):
        return json.dumps(
            [each.pool[draw_number(student, each.name, len(each.pool))] for each in master.notebooks]
        )

    students = [f"simule{number:04}@example.org" for number in range(100)]
    assert len(set(map(data_of, students))) == len(students)


def test_other_numbers_need_attention_with_both_marks_shown(personal, marks):
    cases = {case["student"]: case for case in Desk(Course.open(personal), "seance5").overview()["attention"]}
    assert set(cases) == set(CHEATS)
    for student, words in zip(
        CHEATS, ("fit other numbers", "not this student's", "no identifier"), strict=True
    ):
        assert (marks[student]["status"], marks[student]["score"]) == ("needs attention", "")
        assert words in cases[student]["problem"]
        (_, own), (_, other) = cases[student]["options"]
        assert own < other == 9


def test_the_handout_holds_data_only(personal, master, size):
    handout = contents(personal / "release" / "seance5")
    assert_no_leak(personal, "seance5", handout)
    for notebook in master.notebooks:
        data_sets = json.loads(handout[f"donnees/{notebook.name}.json"])
        assert len({json.dumps(data) for data in data_sets}) == 1 + size
        assert not {name for data in data_sets for name in data} & set(notebook.labels)


def test_a_student_sees_the_numbers_that_the_grader_uses(personal, master, tmp_path):
    from nbclient import NotebookClient
    from nbformat import reads

    ex3 = master.notebooks[2]
    copy = Copy.released(
        personal, "ex3", {"identifiant": 'identifiant = "00123"', "a-reponse": "print(y.tolist())"}
    )
    folder = copied(personal / "release" / "seance5", tmp_path)
    executed = NotebookClient(reads(copy.bytes(), 4), resources={"metadata": {"path": folder}}).execute()
    (printed,) = next(cell.outputs for cell in executed.cells if cell.id == "a-reponse")
    assert json.loads(printed.text) == ex3.pool[draw_number(123, ex3.name, len(ex3.pool))]["y"]["array"]


def test_the_numbers_make_sense_and_vary(master):
    ex1, ex2, _, _, ex5, *_ = master.notebooks
    for data in (data for notebook in master.notebooks for data in notebook.pool):
        assert min(data.get("y", {"array": [1]})["array"]) > 0 and data.get("sejour", 1) > 0
    assert {answers["residu"][0] > 0 for answers in ex1.pool_answers} == {True, False}
    assert {answers["mse_A"] < answers["mse_B"] for answers in ex2.pool_answers} == {True, False}
    assert {data["a0"] == 0 for data in ex5.pool} == {True, False}
    assert all(data["eta"] * np.mean(np.square(data["x"]["array"])) < 1 for data in ex5.pool)


@pytest.mark.thorough
def test_a_later_build_keeps_the_numbers_handed_out(course):
    source_of("ex2", course).unlink()
    regcourse(course, "build", "--personal")
    before, path = contents(course / "release" / "seance5" / "donnees"), source_of("ex4", course)
    Copy(path).replace("tirage", "rng.uniform(1, 4)", "rng.uniform(2, 5)").save(path)
    assert "personal numbers" in regcourse(course, "build").text
    assert before and contents(course / "release" / "seance5" / "donnees") == before
    assert "the same numbers" in regcourse(course, "build", "--common").text
    assert not (course / "release" / "seance5" / "donnees").exists()


def test_answers_that_differ_by_their_numbers_sit_together_with_their_right_values(personal, marks):
    questions = Desk(Course.open(personal), "seance5").overview()["questions"]
    (groups,) = (each["groups"] for each in questions if each["key"] == "ex2_comparer_mse/c-redaction")
    wordings = [re.sub(r"\d+(,\d+)?", "", group["html"]) for group in groups]
    assert len(list(itertools.groupby(wordings))) == len(set(wordings)) < len(groups)
    assert len({group["own_values"] for group in groups}) > 1
    assert all("mse_B = " in group["own_values"] for group in groups)
