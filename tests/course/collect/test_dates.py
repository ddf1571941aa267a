"""When work was handed in, and when it was due."""

import pytest
from desk_class import page_of, words
from moodle_site import Row, collect, day, download, ex4, mail, set_due_date, stamp
from support import copied, exported, hand_in, read_csv, regcourse

BY_THEIR_OWN_DATES = {"awa": "9.0", "eric": "0.0", "zoe": "0.0", "moussa": "9.0", "ba1": "9.0", "ba2": "0.0"}


def test_a_timestamp_that_reads_two_ways_or_lacks_a_part_needs_attention(course):
    set_due_date(course)
    written = {
        "two ways": "03/12/2026 18:00",
        "two ways, zoned": "03.12.26 18:00 Europe/Paris",
        "no day": "18:00",
        "day first": "30/11/2026 18:00",
        "in words": "3 décembre 2026 à 18h00",
    }
    for student, text in written.items():
        hand_in(course, student, ex4(course) | {"timestamp.txt": text.encode()})
    regcourse(course, "grade", "seance5", expect=3)
    rows = exported(course)
    assert [rows[student]["score"] for student in written] == ["", "", "", "9.0", "9.0"]
    assert "timestamp.txt: ambiguous date. Write it as" in rows["two ways"]["cause"]
    assert "timestamp.txt: unreadable date" in rows["no day"]["cause"]


def test_undated_work_collected_after_the_due_date_is_asked_about_if_lateness_costs(course):
    def undated(name, on, row):
        collect(course, download(course, name, [row], on=on), worksheet=False)

    full, part = ex4(course), ex4(course, **{"d-reponse": ""})
    rows = [Row("awa", 1), Row("eric", 2, part), Row("zoe", 3), Row("moussa", 4, part), Row("ba1", 5)]
    collect(course, download(course, "moodle", rows, on=2))
    undated("early", 4, Row("zoe", 3, full))
    undated("late", 9, Row("moussa", 4, full))
    for student in ("awa", "eric"):
        mail(course, f"{student}@example.org.ipynb", full["ex4.ipynb"])
    regcourse(course, "collect", "seance5", "mails")
    regcourse(course, "grade", "seance5")
    set_due_date(course)
    assert scores(course) == {"awa": "", "eric": "", "moussa": "", "zoe": "9.0", "ba1": ""}
    assert "collected after the deadline" in exported(course)["awa@example.org"]["cause"]

    hand_in(course, "awa@example.org", stamp(4))
    hand_in(course, "eric@example.org", stamp(6))
    regcourse(course, "extend", "seance5", "moussa@example.org", "--until", "2026-12-10")
    regcourse(course, "collect", "seance5", "mails")
    regcourse(course, "grade", "seance5")
    assert scores(course) == {"awa": "9.0", "eric": "0.0", "moussa": "9.0", "zoe": "9.0", "ba1": ""}


def overridden(course, english=False):
    """Everyone hands in on the 8th, after the assignment's date, except Zoé."""

    def on(number):
        return f"Tuesday, {number} December 2026, 9:26 AM" if english else day(number)

    def extended(number):
        if english:
            return f"Submitted for grading - Extension granted until: {on(number)}"
        return f"Remis pour évaluation - Prolongation accordée jusqu'au\u00a0: {on(number)}"

    work = ex4(course)
    return [
        Row("awa", 1, work, on(8), due=on(9)),
        Row("eric", 2, work, on(8), due=on(7), cut_off=on(12)),
        Row("zoe", 3, work, on(4), due=on(3)),
        Row("moussa", 4, work, on(8), "Remis pour évaluation - En retard de 3 jours", due=""),
        Row("ba1", 5, work, on(8), extended(10), due=on(6)),
        Row("ba2", 6, work, on(8), extended(7), due=on(10)),
    ]


def scores(course):
    return {student.split("@")[0]: row["score"] for student, row in exported(course).items()}


@pytest.fixture(scope="module")
def graded_by_the_common_date(small, tmp_path_factory):
    course = copied(small, tmp_path_factory.mktemp("overrides"))
    set_due_date(course)
    rows = [Row(row.student, row.number, row.files, row.date) for row in overridden(course)]
    collect(course, download(course, "plain", rows, on=15))
    regcourse(course, "grade", "seance5")
    return course


@pytest.fixture
def graded(graded_by_the_common_date, tmp_path):
    return copied(graded_by_the_common_date, tmp_path)


@pytest.mark.parametrize(
    ("english", "titles"),
    [(False, ""), (True, ""), (False, "Date limite,Date butoir"), (False, "Date limite,Date de remise")],
)
def test_each_student_is_held_to_their_own_date(graded, english, titles):
    worksheet = graded / f"{download(graded, 'own', overridden(graded, english), english=english)}.csv"
    if titles:
        worksheet.write_bytes(worksheet.read_bytes().replace(b"Date de remise,Date limite", titles.encode()))
    assert "not the assignment's: 6 of 6" in collect(graded, "own")
    assert scores(graded) == BY_THEIR_OWN_DATES
    regcourse(graded, "export", "seance5", "-o", "filled.csv", "--worksheet", worksheet)
    filled = read_csv(graded / "filled.csv")
    marks = [row.get("Note", row.get("Grade")) for row in filled]
    assert marks[:2] == (["9.47", "0.00"] if english else ["9,47", "0,00"])
    assert list(filled[0])[-1] == ("Last modified (grade)" if english else "Dernière modification (note)")


def test_status_feedback_and_extend_speak_of_the_students_own_date(graded):
    def extend(student, until):
        return regcourse(graded, "extend", "seance5", f"{student}@example.org", "--until", until).text

    collect(graded, download(graded, "own", overridden(graded)))
    status = regcourse(graded, "status", "seance5").text
    assert "due on 2026-12-03 09:26 UTC in Moodle; late by 24 h 00 min" in status
    assert status.count("late by") == 3
    regcourse(graded, "feedback", "seance5", "--student", "zoe@example.org")
    assert "La date limite était le 03/12/2026" in words(page_of(graded, "zoe@example.org"))
    said = regcourse(graded, "feedback", "seance5", "--solutions", expect=1).text
    assert "with no due date: Moussa Diop" in said
    assert "no later than the due date, 2026-12-09 09:26" in extend("awa", "2026-12-06")
    assert "no due date for Moussa Diop" in extend("moussa", "2026-12-06")
    assert "extension until 2026-12-04 23:59" in extend("zoe", "2026-12-04")
    collect(graded, "own")
    assert scores(graded) == BY_THEIR_OWN_DATES | {"zoe": "9.0"}


def test_the_latest_worksheet_of_the_students_own_activity_counts(graded):
    before = scores(graded)
    collect(graded, download(graded, "own", overridden(graded)))
    collect(graded, "plain")
    makeup = [Row("eric", 25, due=day(28)), Row("zoe", 26, ex4(graded, 2), day(22), due=day(28))]
    collect(graded, download(graded, "makeup", makeup, on=23))
    regcourse(graded, "grade", "seance5")
    assert scores(graded) == BY_THEIR_OWN_DATES | {"zoe": "9.0"}
    for _ in range(2):
        regcourse(graded, "collect", "seance5", "--undo")
    regcourse(graded, "grade", "seance5")
    assert scores(graded) == before


def test_overrides_need_a_due_date_here_must_be_readable_and_can_be_withdrawn(course):
    def collected(on, awas, erics, expect=0):
        rows = [Row("awa", 1, ex4(course), due=awas), Row("eric", 2, due=erics)]
        return collect(course, download(course, "moodle", rows, on), expect=expect)

    common = "samedi 5 décembre 2026, 12:00"
    assert "none here, so nobody is late" in collected(2, common, day(9))
    set_due_date(course)
    assert "not the assignment's: 1 of 2" in collected(2, common, day(9))
    assert "line 3: the date 'bientôt' is unreadable" in collected(3, common, "bientôt", expect=1)
    assert "Due dates" not in collected(4, None, None)
