"""What people decide outlasts whatever the grader then finds."""

import pytest
from by_hand import ANSWERS
from desk_class import EX2, desk_of, ex2, give, page_of, settle, words
from support import Copy, copied, exported, graded_copies, hand_in, regcourse, source_of

from regression_course.grade import batch, workers
from regression_course.model import notices

TWELVE = {"a-reponse": ANSWERS["ex2"]["a-reponse"].replace("0,125", "12,5")}


def scores(course):
    return {student: row["score"] for student, row in exported(course).items()}


@pytest.fixture
def ruled(course):
    hand_in(course, "awa", ex2(course, **TWELVE))
    regcourse(course, "grade", "seance5")
    give(course, "awa", "a-test", "1", "mse_A", comment="En pour cent.")
    assert scores(course) == {"awa": "9.0"}
    return course


def test_a_ruling_wins_whatever_the_verdict_becomes(ruled):
    path = source_of("ex2", ruled)
    Copy(path).replace("a-test", "{message: on_A", '{"Cent fois trop.": 12.5} | {message: on_A').save(path)
    regcourse(ruled, "build")
    regcourse(ruled, "grade", "seance5")
    assert scores(ruled) == {"awa": "9.0"}
    regcourse(ruled, "feedback", "seance5")
    assert "En pour cent." in words(page_of(ruled, "awa")) and "Cent fois" not in words(page_of(ruled, "awa"))
    regcourse(ruled, "undo", "seance5", 1)
    assert scores(ruled) == {"awa": "8.0"}


def test_a_renamed_notebook_keeps_what_was_decided(ruled):
    give(ruled, "awa", "c-test", "0,5")
    regcourse(ruled, "cancel", "seance5", "ex2/d-test", "--drop")
    path = source_of("ex2", ruled)
    other = path.with_stem("ex2_droites")
    for old, new in ((path, other), (other, path), (path, other)):
        old.rename(new)
        assert "with its marks" in regcourse(ruled, "build").text
        regcourse(ruled, "grade", "seance5")
        assert scores(ruled) == {"awa": "6.5"}
    regcourse(ruled, "undo", "seance5", 1)
    assert scores(ruled) == {"awa": ""}


def test_a_ruling_is_set_aside_with_its_answer_and_comes_back_with_it(ruled):
    hand_in(ruled, "awa", ex2(ruled, **{"a-reponse": TWELVE["a-reponse"].replace("12,5", "1 ou 2")}))
    regcourse(ruled, "grade", "seance5")
    assert scores(ruled) == {"awa": ""}
    assert "mse_A changed since it was given 1 by hand" in regcourse(ruled, "status", "seance5").text
    hand_in(ruled, "awa", ex2(ruled, "Une phrase de plus.", **TWELVE))
    regcourse(ruled, "grade", "seance5")
    assert exported(ruled)["awa"][f"{EX2}/a-test"] == "3.0"


def test_a_file_replaced_during_grading_does_not_inherit_a_mark(course, monkeypatch):
    hand_in(course, "awa", ex2(course, "Premier essai."))
    regcourse(course, "grade", "seance5")
    give(course, "awa", "c-redaction", "1")
    results = workers.Workers.results

    def replacing(self, jobs, figures):
        hand_in(course, "awa", ex2(course, "Second essai."))
        return results(self, jobs, figures)

    monkeypatch.setattr(workers.Workers, "results", replacing)
    regcourse(course, "grade", "seance5", "--force")
    regcourse(course, "grade", "seance5")
    assert exported(course)["awa"]["status"] == "waiting for written marks"


def test_the_same_line_after_other_work_is_another_ruling(built, tmp_path):
    course = copied(built, tmp_path)
    for student, y_pred, residu in (
        ("a", "8,6", "2,6"),
        ("b", "8,6", "-2,6"),
        ("c", "8,6", "-2,6"),
        ("d", "5", "-2,6"),
    ):
        lines = {
            "a-reponse": f"y_pred = {y_pred}",
            "b-reponse": f'residu = {residu}\nsens = "pas sous-estimé',
        }
        hand_in(course, student, Copy.released(course, "ex1", lines))
    regcourse(course, "grade", "seance5")
    groups = (group for question in desk_of(course).overview()["questions"] for group in question["groups"])
    sharing = [
        [each["student"] for each in group["members"]]
        for group in groups
        if group["asked"]["answer"] == "sens"
    ]
    assert sorted(sharing) == [["a"], ["b", "c"], ["d"]]


def test_a_new_version_leaves_alone_a_mark_that_may_have_gone_out(course, monkeypatch):
    for student, text in (("final", ""), ("told", "Une phrase."), ("waiting", "Une phrase.")):
        hand_in(course, student, ex2(course, text))
    regcourse(course, "grade", "seance5")
    regcourse(course, "feedback", "seance5", "--student", "told")
    monkeypatch.setattr(batch, "code_digest", lambda: "another version")
    said = regcourse(course, "grade", "seance5").text
    assert "Graded 2 notebooks" in said and "kept for 2 students" in said
    regcourse(course, "build", "seance5")
    assert "Nothing has changed" in regcourse(course, "grade", "seance5").text


def test_rewording_every_message_changes_no_mark_or_decision(marking, monkeypatch):
    settle(marking, "two", option=1)
    settle(marking, "broken", mark="4", comment="Sur papier.")
    give(marking, "doubt", "a-test", "0,5", "mse_A")
    give(marking, "awa", "c-redaction", "1")

    def state():
        rows = [
            {key: value for key, value in row.items() if key != "cause"} for row in exported(marking).values()
        ]
        return rows, [(case["student"], case["outcome"]) for case in desk_of(marking).overview()["settled"]]

    before = state()
    # The workers are other processes, and load this file too.
    (marking / "reworded").mkdir()
    (marking / "reworded" / "sitecustomize.py").write_text(REWORDING)
    monkeypatch.setenv("PYTHONPATH", str(marking / "reworded"))
    monkeypatch.setattr(notices, "WORDING", dict.fromkeys(notices.WORDING, "autrement dit"))
    assert "autrement dit" in regcourse(marking, "status", "seance5").text
    assert state() == before
    assert "Totals that changed" not in regcourse(marking, "grade", "seance5", "--force").text
    assert state() == before
    assert "Autrement dit" in str(desk_of(marking).student("doubt")) + str(
        graded_copies(marking)["doubt", "ex2"].record
    )


REWORDING = """
import sys
if "--multiprocessing-fork" in sys.orig_argv:
    from regression_course.disk.archives import Damaged
    from regression_course.model import notices
    from regression_marking import question
    notices.WORDING = dict.fromkeys(notices.WORDING, "autrement dit")
    Damaged.__str__ = lambda self: "autrement dit"
    verdict = question.Verdict.__init__
    def reworded(self, status, share=0.0, message="", repeats=""):
        verdict(self, status, share, message if status == "slip" else "Autrement dit.", repeats)
    question.Verdict.__init__ = reworded
"""
