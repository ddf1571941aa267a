"""Cancellations, extensions, the history, rescaling and the final sheet, through the command."""

import asyncio
from unittest import mock

import openpyxl
import pytest
from desk_class import EX2, desk_of, ex2, give, own_mark, page_of, settle, words
from nbgrader.api import Gradebook
from support import Copy, configure, exported, hand_in, read_csv, regcourse, source_of
from tornado.iostream import StreamClosedError

from regression_course.model.errors import CourseError
from regression_course.review.server import ReviewHandler


def feedback(course, student, *options):
    regcourse(course, "feedback", "seance5", "--student", student, *options)
    return words(page_of(course, student))


def report(course):
    regcourse(course, "report", "seance5")
    return words(course / "reports" / "seance5.html")


def test_the_version_is_shown(tmp_path):
    assert regcourse(tmp_path, "--version").text.startswith("regcourse 0.")


def test_the_report_follows_marks_given_in_formgrader(marking):
    assert "meilleure" in report(marking).partition("Teach again")[2].partition("Marks out of")[0].lower()
    with Gradebook(f"sqlite:///{marking}/gradebook.db", "regression") as gradebook:
        gradebook.find_grade("c-test", EX2, "seance5", "0042").manual_score = 1
        gradebook.db.commit()
    assert "meilleure" not in report(marking).partition("Teach again")[2].partition("Marks out of")[0].lower()


def test_feedback_names_the_rubric_lines_unless_they_are_withheld(marking):
    give(marking, "awa", "c-redaction", "0,5", ticks=[False, True])
    said = feedback(marking, "awa")
    assert "Manquant : Compare les deux MSE" in said and "Acquis : Relie la MSE" in said
    configure(marking, "c.Marking.withhold_rubric = True")
    said = feedback(marking, "awa")
    assert "Manquant : critère 1" in said and "Relie la MSE" not in said
    assert "Acquis : Relie la MSE" in feedback(marking, "awa", "--solutions")
    give(marking, "awa", "c-redaction", "0,75")
    assert "Acquis" not in feedback(marking, "awa")


def test_feedback_tells_of_a_damaged_file_and_of_the_copy_marked(marking):
    assert "endommagé" in feedback(marking, "broken")
    settle(marking, "broken", option=0)
    assert (exported(marking)["broken"]["status"], exported(marking)["broken"]["score"]) == ("graded", "0.0")
    first_notebook = feedback(marking, "broken").partition("endommagé")[2].partition("sur 10")[0]
    assert "pas pu être corrigé" in first_notebook and "pas été rendu" not in first_notebook
    assert [case["student"] for case in desk_of(marking).overview()["settled"]] == ["broken"]
    settle(marking, "two", option=0, reason="Asked by e-mail")
    said = regcourse(marking, "history", "seance5", "two").text
    assert "Mark ancien.ipynb: Asked by e-mail" in said and "doubtful copy open → settled" in said
    assert "Celle qui a été corrigée est ancien.ipynb" in feedback(marking, "two")
    with pytest.raises(CourseError, match="changed elsewhere"):
        evidence = desk_of(marking).student("two")["cases"][0]["evidence"]
        desk_of(marking).settle("two", EX2, evidence, mark="3")


def test_a_cancelled_question_gives_its_points_or_leaves_the_total(marking):
    give(marking, "awa", "c-redaction", "0,5")
    regcourse(marking, "cancel", "seance5", "ex2/c-redaction", "--reason", "Ambiguous wording")
    rows = exported(marking)
    assert [rows[who]["score"] for who in ("awa", "twin", "paper")] == ["19.0", "10.0", ""]
    assert "tout le monde en reçoit les points" in feedback(marking, "awa")
    regcourse(marking, "cancel", "seance5", f"{EX2}/a-test", "--drop")
    rows = exported(marking)
    assert [rows["doubt"][column] for column in ("score", "max_score", "out_of_20")] == [
        "7.0",
        "16.0",
        "8.75",
    ]
    said = feedback(marking, "doubt")
    assert "7 points sur 16" in said and "ne compte plus dans le total" in said and "attend" not in said
    assert [each["key"] for each in desk_of(marking).overview()["questions"]] == ["wrong values"]
    assert "whole class" in regcourse(marking, "undo", "seance5", 2, "--student", "awa", expect=1).text
    regcourse(marking, "undo", "seance5", 2)
    assert exported(marking)["awa"]["score"] == "15.5"
    assert "Ambiguous wording  (undone)" in regcourse(marking, "history", "seance5").text
    for typed, problem in (("mse_A", "ex2/a-test"), ("d-test", "could be any"), ("nope", "is no question")):
        assert problem in regcourse(marking, "cancel", "seance5", typed, expect=1).text


def test_lateness_is_explained_and_an_extension_lifts_it(marking):
    give(marking, "late", "c-redaction", "1")
    assert "late by 26 h 05 min, which cost 10 points" in regcourse(marking, "status", "seance5").text
    assert "avec 26 h 05 min de retard. Ce retard vous coûte 10 points" in feedback(marking, "late")
    said = regcourse(marking, "extend", "seance5", "late", "--until", "2026-01-16 14:00").text
    assert "late by 5 min" in said
    regcourse(marking, "extend", "seance5", "late", "--until", "16 janvier 2026")
    assert exported(marking)["late"]["score"] == "10.0"
    assert "accordé jusqu'au 16/01/2026 à 23 h 59" in feedback(marking, "late")
    regcourse(marking, "undo", "seance5", 3)
    assert exported(marking)["late"]["score"] == "0.0"
    said = regcourse(marking, "extend", "seance5", "n'diaye aissatou", "--until", "2026-02-03").text
    assert "extension until 2026-02-03 23:59" in said
    for student, date, problem in (
        ("late", "01/02/2026", "ambiguous"),
        ("nobody", "2026-02-01", "No student"),
    ):
        assert problem in regcourse(marking, "extend", "seance5", student, "--until", date, expect=1).text


def test_undo_leaves_a_later_change_alone(marking):
    group = [own_mark(marking, who, "c-redaction")["member"] for who in ("awa", "twin")]
    desk_of(marking).mark(EX2, "c-redaction", group, "0,5")
    give(marking, "awa", "c-redaction", "1", reason="Appeal")
    assert "changed again since" in regcourse(marking, "undo", "seance5", 1, expect=1).text
    regcourse(marking, "undo", "seance5", 1, "--student", "twin")
    assert [exported(marking)[who]["score"] for who in ("awa", "twin")] == ["19.0", ""]
    assert "mark 0.5 / 1 → 1 / 1" in regcourse(marking, "history", "seance5", "awa").text
    assert "no such change" in regcourse(marking, "undo", "seance5", 99, expect=1).text


def test_undo_leaves_alone_a_later_change_that_gave_the_same_value(marking):
    for options in ([], ["--drop"], []):
        regcourse(marking, "cancel", "seance5", "ex2/c-redaction", *options)
    assert "changed again since" in regcourse(marking, "undo", "seance5", 1, expect=1).text
    assert exported(marking)["awa"]["score"] == "19.0"
    for number in (3, 2, 1):
        regcourse(marking, "undo", "seance5", number)
    assert exported(marking)["awa"]["score"] == ""
    assert "already undone" in regcourse(marking, "undo", "seance5", 1, expect=1).text


def test_undo_takes_no_question_out_of_an_exercise_cancelled_since(marking):
    for question in ("ex2/c-redaction", "ex2"):
        regcourse(marking, "cancel", "seance5", question)
    assert "changed again since" in regcourse(marking, "undo", "seance5", 1, expect=1).text
    regcourse(marking, "undo", "seance5", 2)
    assert regcourse(marking, "status", "seance5").text.count("Cancelled:") == 1
    regcourse(marking, "undo", "seance5", 1)
    assert regcourse(marking, "history", "seance5").text.count("(undone)") == 2


def test_undoing_a_mark_keeps_a_later_comment(marking):
    give(marking, "awa", "c-redaction", "1")
    give(marking, "awa", "c-redaction", "1", comment="Bien.")
    regcourse(marking, "undo", "seance5", 1)
    row = exported(marking)["awa"]
    assert (row["score"], row[f"comment: {EX2}/c-redaction"]) == ("", "Bien.")


def test_a_student_with_no_file_can_be_marked_on_their_page(marking):
    give(marking, "paper", "a-test", "2", reason="On paper")
    row = exported(marking)["paper"]
    assert (row["status"], row[f"{EX2}/a-test"], row[f"{EX2}/b-test"]) == (
        "waiting for written marks",
        "2.0",
        "",
    )


def test_marks_keep_their_share_when_a_question_is_doubled(marking):
    give(marking, "awa", "c-redaction", "0,5", ticks=[True, False])
    give(marking, "twin", "c-redaction", "0,5")
    give(marking, "twin", "c-redaction", "1")
    give(marking, "0042", "c-redaction", "0,25")
    first_try = (marking / "submitted" / "0042" / "seance5" / f"{EX2}.ipynb").read_bytes()
    hand_in(marking, "0042", ex2(marking, "Autre chose."))
    desk_of(marking).regrade({"0042"})
    assert "that mark is set aside" in regcourse(marking, "status", "seance5").text
    with Gradebook(f"sqlite:///{marking}/gradebook.db", "regression") as gradebook:
        gradebook.find_grade("c-redaction", EX2, "seance5", "twin").extra_credit = 0.25
        gradebook.db.commit()
    path = source_of("ex2", marking)
    source = Copy(path).replace("c-redaction", "(0,5)", "(1)").replace("c-enonce", "2 points", "3 points")
    source.replace("c-redaction", "Compare les", "Confronte les").cell("c-redaction")["metadata"]["nbgrader"][
        "points"
    ] = 2
    source.save(path)
    said = regcourse(marking, "build").text
    assert "Rescaled 2 marks by hand, 1 extra credit, 1 mark set aside" in said
    hand_in(marking, "0042", {f"{EX2}.ipynb": first_try})
    desk_of(marking).regrade({"awa", "twin", "0042"})
    column = f"{EX2}/c-redaction"
    assert [exported(marking)[who][column] for who in ("awa", "twin", "0042")] == ["1.0", "2.5", "0.5"]
    assert "Acquis : Confronte les" in feedback(marking, "awa")
    regcourse(marking, "undo", "seance5", 3)
    assert exported(marking)["twin"][column] == "1.5"


def test_the_final_sheet(marking):
    give(marking, "awa", "c-redaction", "1")
    give(marking, "twin", "c-redaction", "0,5")
    with Gradebook(f"sqlite:///{marking}/gradebook.db", "regression") as gradebook:
        for name in ("quiz", "unused"):
            gradebook.add_assignment(name)
            gradebook.add_notebook("n", name)
            gradebook.add_grade_cell("test", "n", name, max_score=4, cell_type="code")
        for student in ("awa", "late"):
            gradebook.add_submission("quiz", student)
            gradebook.find_grade("test", "n", "quiz", student).auto_score = 1
        gradebook.db.commit()

    def term():
        regcourse(marking, "term", "-o", "term.csv")
        rows = {row["student_id"]: row for row in read_csv(marking / "term.csv")}
        return [
            [rows[who][column] for column in ("quiz", "seance5", "mean")] for who in ("awa", "twin", "late")
        ]

    assert term() == [["5.0", "20.0", "12.5"], ["0.0", "10.0", "5.0"], ["5.0", "", ""]]
    configure(marking, 'c.Term.weights = {"seance5": 2}', 'c.Term.absent = "skip"')
    assert term() == [["5.0", "20.0", "15.0"], ["", "10.0", "10.0"], ["5.0", "", ""]]
    assert "nobody has handed them in: unused" in regcourse(marking, "term", "-o", "term.xlsx").text
    assert openpyxl.load_workbook(marking / "term.xlsx").active["A2"].value == "0042"
    configure(marking, 'c.Term.weights = {"unused": 1}')
    assert [mean for *_, mean in term()] == ["", "", ""]
    for setting, problem in (('weights = {"seance": 1}', "'seance'"), ('absent = "0"', "c.Term")):
        configure(marking, f"c.Term.{setting}")
        assert problem in regcourse(marking, "term", "-o", "term.csv", expect=1).text


def test_feedback_shows_only_the_mark_that_counts_after_an_appeal(marking):
    assert feedback(marking, "0042").count(" 0 / 1 ") == 1
    give(marking, "0042", "c-test", "1", reason="Appeal")
    said = feedback(marking, "0042")
    assert " 0 / 1 " not in said and "qui était de 0 point. 1 / 1" in said


def test_a_whole_mark_leaves_nothing_behind_in_a_question_cancelled_since(marking):
    settle(marking, "broken", mark="5,5")
    regcourse(marking, "cancel", "seance5", "ex2/b-test", "--drop")
    with pytest.raises(CourseError, match="now worth 7"):
        settle(marking, "broken", mark="6", points=10)
    settle(marking, "broken")
    regcourse(marking, "undo", "seance5", 2)
    assert exported(marking)["broken"][f"{EX2}/b-test"] == ""


def test_a_reply_to_a_page_that_has_gone_raises_nothing():
    handler = mock.Mock(finish=mock.AsyncMock(side_effect=StreamClosedError))
    asyncio.run(ReviewHandler.send(handler, {}))
    handler.finish.assert_awaited_once()
