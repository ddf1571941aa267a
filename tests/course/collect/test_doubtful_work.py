"""Work that we cannot open, did not choose, or that was done on other numbers is never a silent zero."""

import io
import shutil
import zipfile

import pytest
from by_hand import ANSWERS
from moodle_site import Row, collect, day, download, ex4, filed, mail, stamp
from support import ROOT, Copy, configure, copied, exported, graded_copies, hand_in, regcourse, source_of

from regression_course.model.course import Course
from regression_course.model.master import Master
from regression_tutor.personal import draw_number

CHECKPOINT = ".ipynb_checkpoints/ex4-checkpoint.ipynb"


@pytest.fixture(scope="module")
def rows(small, tmp_path_factory):
    course = copied(small, tmp_path_factory.mktemp("doubtful"))
    full, part = ex4(course)["ex4.ipynb"], ex4(course, **{"d-reponse": ""})["ex4.ipynb"]
    sent = {
        "awa": {"devoir.rar": b"Rar!"},
        "eric": {"ex4.ipynb": part, CHECKPOINT: full},
        "ba1": {"ex4.ipynb": full, CHECKPOINT: part},
        "ba2": {"ex4.ipynb": Copy.released(ROOT, "m1", ANSWERS["m1"]).bytes()},
        "zoe": {"ex4.ipynb": part, "final.7z": b"7z"},
    }
    moodle = [Row(name, rank, files) for rank, (name, files) in enumerate(sent.items(), 1)]
    collect(course, download(course, "moodle", [*moodle, Row("moussa", 6, status="Remis pour évaluation")]))
    other_data = Copy.released(course, "ex4", {**ANSWERS["ex4"], "a-reponse": "x_moy = 3\ny_moy = 40"})
    hand_in(course, "commented", other_data.replace("donnees", "y = ", "# 5 patients\ny = "))
    hand_in(course, "other data", other_data.replace("donnees", "y = np.array([", "y = np.array([9"))
    personal = 'donnees = tutor.personal_data("ex4_equation_normale", identifiant)'
    hand_in(course, "personal", Copy.released(course, "ex4", {**ANSWERS["ex4"], "donnees": personal}))
    regcourse(course, "grade", "seance5", expect=3)
    return {student.split("@")[0]: row for student, row in exported(course).items()}


@pytest.mark.parametrize(
    ("student", "cause"),
    [
        ("awa", "devoir.rar is unreadable"),
        ("zoe", "ex4_equation_normale: final.7z is unreadable"),
        ("eric", "holds more answers than the notebook"),
        ("ba2", "not a notebook of this assignment"),
        ("moussa", "not in the zip"),
        ("other data", "matches no build"),
        ("personal", "whose numbers are gone"),
    ],
)
def test_it_needs_attention(rows, student, cause):
    assert (rows[student]["status"], rows[student]["score"]) == ("needs attention", "")
    assert cause in rows[student]["cause"]


def test_an_older_checkpoint_or_a_comment_among_the_data_is_harmless(rows):
    assert (rows["ba1"]["score"], rows["commented"]["status"]) == ("9.0", "graded")


@pytest.mark.thorough
def test_personal_numbers_that_are_gone_or_drawn_again_get_a_message(course):
    source_of("ex2", course).unlink()
    regcourse(course, "build", "--personal")
    (notebook,) = Master.load(Course.open(course), "seance5").notebooks
    stored = (course / "personal" / "seance5.json").read_bytes()
    copy = Copy.released(course, "ex4", {"identifiant": 'identifiant = "awa"', "a-reponse": "y_moy = 1000"})
    hand_in(course, "awa", copy)
    shutil.rmtree(course / "personal")
    assert "was gone" in regcourse(course, "grade", "seance5", expect=1).text
    assert (course / "personal" / "seance5.json").read_bytes() == stored
    regcourse(course, "grade", "seance5")

    (table,) = Copy(course / "autograded" / "awa" / "seance5" / copy.name).cell("tableau")["outputs"]
    copy.cell("tableau")["outputs"] = [table]
    hand_in(course, "awa", copy)
    other = next(
        name
        for name in ("eric", "zoe")
        if draw_number(name, notebook.name, len(notebook.pool))
        != draw_number("awa", notebook.name, len(notebook.pool))
    )
    hand_in(course, other, copy.fill({"identifiant": f"identifiant = {other!r}"}))
    said = regcourse(course, "grade", "seance5", expect=3).text
    assert (
        f"! {other}: ex4_equation_normale: its saved table shows other numbers" in said
        and "! awa" not in said
    )
    shutil.rmtree(course / ".regcourse")
    assert "has not been built here" in regcourse(course, "grade", "seance5", expect=1).text


def test_a_thinner_copy_never_replaces_a_fuller_one(course):
    full, thin = ex4(course), ex4(course, **{"d-reponse": ""})
    students = ("awa", "eric", "zoe", "moussa")
    collect(
        course,
        download(course, "first", [Row(name, rank, full) for rank, name in enumerate(students, 1)], on=2),
    )
    said = collect(course, download(course, "second", [Row("eric", 2, thin, day(3))], on=4))
    assert "! eric@example.org: a later copy lacks answers that ex4.ipynb holds" in said
    collect(course, download(course, "makeup", [Row("zoe", 25, thin, day(5))], on=6))
    one_answer = Copy.released(course, "ex4", {"a-reponse": ANSWERS["ex4"]["a-reponse"]})
    mail(course, "awa@example.org.ipynb", one_answer.bytes())
    half_a_cell = ex4(course, **{"a-reponse": ANSWERS["ex4"]["a-reponse"].splitlines()[0]})
    mail(course, "moussa@example.org.ipynb", half_a_cell["ex4.ipynb"])
    said = regcourse(course, "collect", "seance5", "mails").text
    assert "! awa@example.org: a later copy lacks answers that ex4.ipynb holds" in said
    regcourse(course, "grade", "seance5", expect=3)
    rows, copies = exported(course), graded_copies(course)
    for student in (f"{name}@example.org" for name in students):
        assert rows[student]["score"] == "" and "2 differing copies" in rows[student]["cause"]
        thinner, fuller = sorted(option.points for option in copies[student, "ex4"].record.options)
        assert thinner < fuller == 9

    whole = ex4(course, "corrected")
    assert "!" not in collect(course, download(course, "third", [Row("eric", 2, whole, day(7))], on=8))
    assert filed(course, "eric") == whole | stamp(7)


@pytest.mark.parametrize("order", [("moodle", "mail"), ("mail", "moodle")], ids=" then ".join)
def test_a_mail_that_changes_an_answer_may_be_the_older_so_a_person_chooses(course, order):
    download(course, "moodle", [Row("awa", 1, ex4(course))], on=2)
    older = ex4(course, **{"d-reponse": "def ajuster(x, y):\n    return 0, 0"})
    mail(course, "awa@example.org.ipynb", older["ex4.ipynb"])
    for source in order:
        said = regcourse(
            course,
            "collect",
            "seance5",
            {"mail": "mails"}.get(source, "moodle.zip"),
            "--roster",
            "moodle.csv",
        ).text
    assert "an undated copy changes answers of ex4.ipynb, and may be the older" in said
    regcourse(course, "grade", "seance5", expect=3)
    options = graded_copies(course)["awa@example.org", "ex4"].record.options
    assert sorted(option.points for option in options) == [7, 9]


def test_a_mail_that_changes_an_answer_in_an_added_cell_is_for_a_person_too(course):
    collect(course, download(course, "moodle", [Row("awa", 1, ex4(course))], on=2))
    (course / "first.ipynb").write_bytes(ex4(course)["ex4.ipynb"])
    changed = Copy(course / "first.ipynb").add("d-test", "def ajuster(x, y):\n    return 0, 0")
    mail(course, "awa@example.org.ipynb", changed.bytes())
    assert "an undated copy changes answers" in regcourse(course, "collect", "seance5", "mails").text


def test_a_mail_that_only_adds_answers_replaces_the_earlier_copy(course):
    collect(course, download(course, "moodle", [Row("awa", 1, ex4(course, **{"d-reponse": ""}))], on=2))
    mail(course, "awa@example.org.ipynb", ex4(course)["ex4.ipynb"])
    assert "!" not in regcourse(course, "collect", "seance5", "mails").text
    regcourse(course, "grade", "seance5")
    assert exported(course)["awa@example.org"]["score"] == "9.0"


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def test_a_zip_that_holds_too_much_is_named_and_holds_up_nobody(course):
    configure(course, "c.Grading.submission_mb = 1", "c.Grading.collection_mb = 3")
    work = ex4(course)
    sent = {
        "awa": work | {"film.bin": bytes(2**22)},
        "eric": work | {f"env/{number}.pyc": b"" for number in range(5001)},
        "zoe": work,
    }
    rows = [Row(name, rank, {"tp.zip": zipped(files)}) for rank, (name, files) in enumerate(sent.items(), 1)]
    said = collect(course, download(course, "moodle", rows))
    assert "! awa@example.org: tp.zip is filed as it came: unpacked, it is over the limit of 1 MB" in said
    assert "! eric@example.org: tp.zip" in said and "! zoe" not in said
    assert filed(course, "awa") == rows[0].files | stamp(1)

    mail(course, "moodle.zip", (course / "moodle.zip").read_bytes())
    mail(course, "moussa@example.org.zip", rows[0].files["tp.zip"])
    download(course, "class", [*rows, Row("moussa", 4)])
    said = regcourse(course, "collect", "seance5", "mails", "--roster", "class.csv").text
    assert "new work: 1; updated: 0; unchanged: 3" in said and "! moussa@example.org: " in said

    regcourse(course, "grade", "seance5", expect=3)
    marks = exported(course)
    assert [marks[f"{name}@example.org"]["score"] for name in (*sent, "moussa")] == ["", "9.0", "9.0", ""]
    assert "over the limit" in marks["awa@example.org"]["cause"]

    download(course, "huge", [Row("zoe", 3, work), Row("eric", 2, {"film.bin": bytes(2**22)})])
    assert "The most comes from Éric Sow: 4 MB" in collect(course, "huge", expect=1)
