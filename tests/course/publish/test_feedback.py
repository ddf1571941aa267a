"""What feedback, the report and `status` tell, and what they hold back."""

import base64
import io
import re
import struct
import zlib

import pytest
from desk_class import EX2, desk_of, ex2, give, page_of, picture, settle, words
from nbgrader.api import Gradebook
from PIL import Image
from support import copied, graded_copies, hand_in, regcourse, run

from regression_course.model.errors import CourseError

RUBRIC_LINE = "Relie la MSE"
PADDING = bytes(11 * 2**20)  # Readers stop at a picture's end, so this only adds weight.


def feedback(course, student, *options):
    regcourse(course, "feedback", "seance5", "--student", student, *options)
    return words(page_of(course, student))


def set_due_date(course, date):
    with Gradebook(f"sqlite:///{course}/gradebook.db", "regression") as gradebook:
        gradebook.update_or_create_assignment("seance5", duedate=date)


@pytest.mark.parametrize("due", ["2026-01-15 12:00:00 UTC", None])
def test_another_students_extension_holds_back_the_rubric_and_the_solutions(marking, due):
    set_due_date(marking, due)
    give(marking, "awa", "c-redaction", "0,5", ticks=[False, True])
    regcourse(marking, "extend", "seance5", "paper", "--until", "2099-03-14 18:00")
    who = "until 2099-03-14 18:00 UTC: Aïssatou N'Diaye\n"
    for options in ([], ["--student", "awa"]):
        assert who in regcourse(marking, "feedback", "seance5", "--solutions", *options, expect=1).text
    assert not page_of(marking, "awa").exists()
    assert who in regcourse(marking, "feedback", "seance5", "--student", "awa").text
    said = words(page_of(marking, "awa"))
    assert "Acquis : critère 2" in said and RUBRIC_LINE not in said
    assert RUBRIC_LINE in feedback(marking, "awa", "--force")
    assert "Réponse type" in feedback(marking, "awa", "--force", "--solutions")
    regcourse(marking, "undo", "seance5", 2)
    assert RUBRIC_LINE in feedback(marking, "awa")


def test_nbgraders_own_command_holds_the_rubric_back_too(marking):
    give(marking, "awa", "c-redaction", "1")
    regcourse(marking, "extend", "seance5", "paper", "--until", "2099-03-14 18:00")
    said = run(marking, "nbgrader", "generate_feedback", "seance5", "--student", "awa", "--force")
    assert "until 2099-03-14 18:00 UTC: Aïssatou N'Diaye" in said
    assert RUBRIC_LINE not in words(page_of(marking, "awa"))


def test_before_the_due_date_no_verdict_goes_out(marking):
    set_due_date(marking, "2099-01-15 12:00:00 UTC")
    said = regcourse(marking, "feedback", "seance5", expect=1).text
    assert re.search(r"until 2099-01-15 12:00 UTC: .*awa.* and 1 more", said)  # She may hand in again.
    assert not list(marking.glob("feedback/**/*.*"))
    assert "Juste" in feedback(marking, "awa", "--force")


def test_a_student_who_may_hand_in_again_gets_no_verdicts_yet(marking):
    regcourse(marking, "extend", "seance5", "awa", "--until", "2099-03-14")
    assert "may still hand in again: awa." in regcourse(marking, "feedback", "seance5").text
    assert page_of(marking, "twin").exists() and not page_of(marking, "awa").exists()
    with pytest.raises(CourseError, match="may still hand in"):
        desk_of(marking).feedback("awa")


def test_without_a_due_date_solutions_and_slides_wait_for_force(marking):
    set_due_date(marking, None)
    for command in (["feedback", "seance5", "--solutions"], ["report", "seance5", "--slides"]):
        assert "has no due date" in regcourse(marking, *command, expect=1).text
    with pytest.raises(CourseError, match="no due date"):
        desk_of(marking).feedback("awa", solutions=True)
    assert "Réponse type" not in feedback(marking, "awa")
    assert "Réponse type" in feedback(marking, "awa", "--solutions", "--force")
    desk_of(marking).feedback("awa", solutions=True)  # After an appeal, her page keeps them.
    assert "Réponse type" in words(page_of(marking, "awa"))


def test_a_ruling_without_a_comment_gives_the_checks_reason(marking):
    reason = "« ou » n'est pas compris"
    assert reason not in feedback(marking, "doubt")
    give(marking, "doubt", "a-test", "0", "mse_A")
    give(marking, "doubt2", "a-test", "0", "mse_A", comment="Une seule valeur.")
    give(marking, "doubt3", "a-test", "2")
    told = [reason in feedback(marking, student) for student in ("doubt", "doubt2", "doubt3")]
    assert told == [True, False, True]


def test_so_far_counts_the_settled_answers_of_a_cell_that_waits(marking):
    assert re.search(r"^doubt +waiting.* 8 so far", regcourse(marking, "status", "seance5").text, re.M)


def test_the_report_names_the_copies_that_it_leaves_out(marking):
    settle(marking, "broken", mark="4")
    hand_in(marking, "twin", ex2(marking, "Autre chose."))
    regcourse(marking, "report", "seance5")
    said = words(marking / "reports" / "seance5.html")
    for told in (
        "Nothing was handed in: 1 student Aïssatou N'Diaye.",
        "each question: 1 student broken (ex2).",
        "has no marks yet: 1 student two (ex2).",
        "assignment changed: 1 student twin.",
        "late (ex4);",
    ):
        assert told in said


def pasting(course, content):
    copy = ex2(course, "![photo](attachment:photo)")
    copy.cell("c-redaction")["attachments"] = {"photo": {"image/png": base64.b64encode(content).decode()}}
    return copy


def sideways_photo():
    photo, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6  # Orientation: a quarter turn.
    Image.new("RGB", (4000, 3000), "teal").save(photo, "jpeg", exif=exif)
    return photo.getvalue() + PADDING


def png_that_claims(side):
    small = base64.b64decode(picture())
    header = b"IHDR" + struct.pack(">II", side, side) + small[24:29]
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:] + PADDING


@pytest.fixture(scope="module")
def unusual(small, tmp_path_factory):
    course = copied(small, tmp_path_factory.mktemp("unusual"))
    remark = "# je trouve 2 ; 3 ; 4 ; 5 puis 0,125"
    work = {
        "pdf": {f"{EX2}.ipynb.pdf": b"%PDF-1.7", "photo.png": base64.b64decode(picture())},
        "remark": ex2(course, **{"a-reponse": remark}),
        "photo": pasting(course, sideways_photo()),
        "huge": pasting(course, png_that_claims(12_000)),
        "light": pasting(course, b"GIF89a"),
    }
    for student, files in work.items():
        hand_in(course, student, files)
    regcourse(course, "grade", "seance5", expect=3)
    return course


def test_a_file_that_is_no_notebook_is_not_called_damaged(unusual):
    said = feedback(unusual, "pdf")
    assert "photo.png n'a pas pu être lu comme un notebook" in said and "endommagé" not in said


def test_a_part_that_a_person_read_is_quoted_once(unusual):
    assert sum(bool(each.typed) for each in graded_copies(unusual)["remark", "ex2"].record.answers) > 1
    assert feedback(unusual, "remark").count("je trouve") == 1
    give(unusual, "remark", "a-test", "0", "mse_A")
    assert "Aucune réponse n'a été trouvée" in feedback(unusual, "remark")


def test_a_heavy_photo_is_shown_smaller_and_upright(unusual):
    assert "absente" not in feedback(unusual, "photo")
    (shown,) = re.findall(r'base64,([^"]+)" alt="Votre image"', page_of(unusual, "photo").read_text("utf-8"))
    assert Image.open(io.BytesIO(base64.b64decode(shown))).size == (1800, 2400)
    (name,) = graded_copies(unusual)["photo", "ex2"].record.pictures["c-redaction"]
    assert desk_of(unusual).picture("photo", name).stat().st_size < 2**20


def test_a_picture_past_the_limit_says_so_and_a_light_one_keeps_its_name(unusual):
    said = feedback(unusual, "huge")
    assert "plus de 120 mégapixels" in said and "absente" not in said
    assert graded_copies(unusual)["light", "ex2"].record.pictures["c-redaction"] == [
        "610f5ae4d76e332636a17bd3.gif"
    ]
