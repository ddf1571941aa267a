"""From Moodle's downloads to the worksheets and feedback zips that go back into it."""

import datetime
import os
import zipfile
import zoneinfo

import pytest
from by_hand import ANSWERS
from moodle_site import Row, collect, day, download, ex4, filed, set_due_date
from support import Copy, copied, exported, read_csv, regcourse

from regression_course.model.course import Course
from regression_course.review.desk import Desk

PARIS = zoneinfo.ZoneInfo("Europe/Paris")
EXTENDED = "Remis pour évaluation - Prolongation accordée jusqu'au\u00a0: vendredi 11 décembre 2026, 23:59"


def fill(course, name, expect=0, output="filled.csv"):
    return regcourse(
        course, "export", "seance5", "-o", output, "--worksheet", f"{name}.csv", expect=expect
    ).text


def marks(course, name):
    fill(course, name)
    return [row.get("Note", row.get("Grade")) for row in read_csv(course / "filled.csv")]


def feedback(course, suffix=""):
    """By the number that Moodle reads in each name."""
    with zipfile.ZipFile(course / "feedback" / f"seance5-moodle{suffix}.zip") as archive:
        assert all(
            name.endswith("_assignsubmission_file_correction-seance5.html") for name in archive.namelist()
        )
        return {int(name.split("_")[1]): archive.read(name).decode() for name in archive.namelist()}


def main_rows(course):
    return [
        Row("awa", 1, ex4(course), mark="3,00", marked=day(2), comment="Bon début"),
        Row("eric", 2, ex4(course), day(8), "Remis pour évaluation - En retard de 3 jours"),
        Row("ba1", 3, ex4(course), day(8), EXTENDED),
        Row("ba2", 4, ex4(course), status="Brouillon (non remis)"),
        Row("zoe", 5),
        Row("moussa", 6, None, day(9), "Rouvert - En retard de 4 jours"),
    ]


@pytest.fixture(scope="module")
def graded(small, tmp_path_factory):
    """An activity with every status, due on 5 December, and a make-up for which Zoé has more time."""
    course = copied(small, tmp_path_factory.mktemp("moodle"))
    set_due_date(course)
    makeup = [Row("zoe", 25, ex4(course, **{"d-reponse": ""}), day(10), EXTENDED), Row("awa", 26)]
    collect(course, download(course, "makeup", makeup))
    collect(course, download(course, "main", main_rows(course)))
    regcourse(course, "grade", "seance5", expect=3)
    regcourse(course, "feedback", "seance5")
    return course


def test_statuses_count(graded):
    rows = {student.split("@")[0]: row for student, row in exported(graded).items()}
    assert [rows[name]["score"] for name in ("awa", "eric", "ba1", "ba2", "moussa")] == [
        "9.0",
        "0.0",
        "9.0",
        "",
        "",
    ]
    assert "draft" in rows["ba2"]["cause"] and "reopened" in rows["moussa"]["cause"]


def test_the_zeros_are_named_to_be_checked_in_moodle(graded):
    assert "uploaded 0. After the upload, check the mark of Éric Sow (eric@example.org).\n" in fill(
        graded, "main"
    )
    assert "uploaded 0" not in fill(graded, "makeup")


def test_each_activity_gets_its_own_marks_and_feedback(graded):
    assert marks(graded, "main") == ["9,47", "0,00", "9,47", "", "", ""]
    assert marks(graded, "makeup") == ["7,37", ""]
    assert {1, 2, 3} <= feedback(graded).keys() <= {1, 2, 3, 4, 6}
    assert feedback(graded)[1] == (graded / "feedback/awa@example.org/seance5/seance5.html").read_text()
    assert list(feedback(graded, "-2")) == [25] and "Zoé" in feedback(graded, "-2")[25]


@pytest.mark.parametrize("teacher", ["Europe/Paris", "America/Montreal", "Asia/Tokyo"])
@pytest.mark.parametrize("english", [False, True])
def test_moodle_takes_every_mark_but_keeps_those_changed_since(graded, teacher, english):
    def shown(moment):
        local = moment.astimezone(zoneinfo.ZoneInfo(teacher))
        return (
            f"{local:%A, %d %B %Y, %I:%M %p}"
            if english
            else f"lundi {local.day} décembre 2026, {local:%H:%M}"
        )

    downloaded = datetime.datetime(2026, 12, 14, 10, 33, tzinfo=PARIS)
    # A feedback file makes a grade row that bears the submission's time.
    submitted, marked = downloaded - datetime.timedelta(days=9), downloaded - datetime.timedelta(minutes=1)
    rows = [
        Row("awa", 1, ex4(graded), shown(submitted), mark="3", marked=shown(marked), comment="Bon début"),
        Row("ba1", 3, ex4(graded), shown(submitted)),
        Row("eric", 2, ex4(graded), shown(submitted), mark="5", changeable=False),
    ]
    os.utime(
        graded / f"{download(graded, 'fresh', rows, english=english)}.csv", (downloaded.timestamp(),) * 2
    )
    assert marks(graded, "fresh") == [*["9.47" if english else "9,47"] * 2, "5"]
    filled = read_csv(graded / "filled.csv")
    assert not any("Feedback" in title for title in filled[0])
    for row, grade_row in zip(filled, (marked, submitted), strict=False):
        cell = row["Last modified (grade)" if english else "Dernière modification (note)"]
        assert grade_row <= datetime.datetime.fromisoformat(cell) <= downloaded


def test_a_worksheet_copied_later_dates_a_row_at_most_twelve_hours_after_its_own_date(graded):
    (graded / "copy.csv").write_bytes((graded / "main.csv").read_bytes())
    os.utime(graded / "copy.csv", (datetime.datetime(2026, 12, 16, tzinfo=datetime.UTC).timestamp(),) * 2)
    fill(graded, "copy")
    dates = [row["Dernière modification (note)"] for row in read_csv(graded / "filled.csv")]
    assert (dates[0], dates[4]) == ("2026-12-02T21:26:00+00:00", "2026-12-16T00:00:00+00:00")


def test_a_worksheet_saved_again_goes_by_its_rows_dates(graded):
    (graded / "saved.csv").write_bytes((graded / "main.csv").read_bytes().replace(b"\n", b"\r\n"))
    assert "awa@example.org (3,00)" in fill(graded, "saved")
    dates = [row["Dernière modification (note)"] for row in read_csv(graded / "filled.csv")]
    assert dates[:2] == ["2026-12-02T09:26:00", "2026-12-08T09:26:00"]


def test_what_moodle_cannot_take_is_refused(graded):
    assert "another activity" in fill(
        graded, download(graded, "other", [Row("awa", 41, ex4(graded))]), expect=1
    )
    assert "another student" in fill(
        graded, download(graded, "other", [Row("zoe", 1, ex4(graded))]), expect=1
    )
    assert "only as CSV" in fill(graded, "main", expect=1, output="filled.xlsx")
    scale = (
        (graded / "main.csv")
        .read_text()
        .replace("Note maximale", "Barème")
        .replace('"20,00"', "Non acquis   Acquis")
    )
    (graded / "scale.csv").write_text(scale)
    assert "on a scale" in fill(graded, "scale", expect=1)


def written(course, text):
    return {"ex2.ipynb": Copy.released(course, "ex2", {**ANSWERS["ex2"], "c-redaction": text}).bytes()}


def mark_written_answers(course):
    """Gives 0.5 to each, and returns how many students each save was for."""
    desk = Desk(Course.open(course), "seance5")
    groups = desk.overview()["questions"][0]["groups"]
    for group in groups:
        desk.mark("ex2_comparer_mse", "c-redaction", group["members"], "0,5", "")
    return sorted(len(group["members"]) for group in groups)


def test_a_group_is_marked_once_and_reached_by_its_own_number(course):
    twice = written(course, "B.") | ex4(course) | {"bis.ipynb": ex4(course, "bis")["ex4.ipynb"]}
    rows = [
        Row("awa", 2, twice, group=("Groupe A", 1)),
        Row("eric", 9, twice, group=("Groupe A", 1)),
        Row("ba1", 1, ex4(course), group=("Groupe B", 2)),
        Row("zoe", 7, ex4(course), group=("Groupe par défaut", None)),
    ]
    collect(course, download(course, "groups", rows))
    regcourse(course, "grade", "seance5", expect=3)
    assert mark_written_answers(course) == [2]
    desk = Desk(Course.open(course), "seance5")
    case = desk.overview()["attention"][0]
    desk.settle(case["student"], case["notebook"], case["evidence"], 0)
    assert marks(course, "groups") == ["19,47", "19,47", "9,47", "9,47"]
    assert "no group whose number is known: zoe@example.org" in regcourse(course, "feedback", "seance5").text
    pages = feedback(course)
    assert list(pages) == [1, 2] and "Diaye, Éric Sow" in pages[1] and "Camille Ba" in pages[2]


def test_blind_marking_is_lifted_without_splitting_a_student_or_losing_a_mark(course):
    collect(course, download(course, "main", [Row("awa", 1, written(course, "Premier.")), Row("ba1", 2)]))
    rows = [
        Row(name, 19 + rank, written(course, name), day(3)) for rank, name in enumerate(["awa", "ba1", "ba2"])
    ]
    collect(course, download(course, "blind", rows, blind=True))
    regcourse(course, "grade", "seance5")
    assert mark_written_answers(course) == [1] * 4
    download(course, "revealed", rows, on=21)
    assert marks(course, "blind") == marks(course, "revealed") == ["10,00"] * 3
    collect(course, "revealed")
    assert filed(course, "awa")["ex2.ipynb"] == rows[0].files["ex2.ipynb"]
    regcourse(course, "grade", "seance5")
    assert {row["email"]: row["score"] for row in exported(course).values()} == {
        f"{name}@example.org": "9.5" for name in ("awa", "ba1", "ba2")
    }
    assert len(exported(course)) == len(list((course / "submitted").iterdir())) == 3
