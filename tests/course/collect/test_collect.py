import csv
import datetime
import io
import zipfile

import openpyxl
import pytest
from by_hand import ANSWERS
from hypothesis import given, settings
from hypothesis import strategies as st
from support import Copy, configure, contents, exported, read_csv, regcourse

from regression_course.collect import roster
from regression_course.model.dates import parse_date
from regression_course.model.errors import CourseError

WORKSHEET = [
    ["Identifiant", "Nom complet", "Numéro d'identification", "Adresse de courriel", "Note", "Note maximale"],
    ["Participant 7", "Aïssatou N'Diaye", "00123", "aissatou@example.org", "", "20.00"],
    ["Participant 8", "Éric Sow, Jr", "04567", "eric@example.org", "", "20.00"],
]
CLASS_LIST = [
    ["N° étudiant", "Prénom", "Nom", "Courriel"],
    ["00123", "Aïssatou", "N'Diaye", "aissatou@example.org"],
    ["04567", "Éric", "Sow, Jr", "eric@example.org"],
]


def as_csv(rows, separator=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode(encoding)


def as_xlsx(rows):
    """Student numbers as a spreadsheet holds them: integers, shown with leading zeros."""
    workbook, content = openpyxl.Workbook(), io.BytesIO()
    for line, row in enumerate([["Master 1"], [], *rows], 1):
        for column, value in enumerate(row, 1):
            cell = workbook.active.cell(line, column, int(value) if value.isdigit() else value)
            cell.number_format = "00000" if value.isdigit() else "General"
    workbook.save(content)
    return content.getvalue()


SAVED = {
    "clean": as_csv,
    "semicolons, cp1252": lambda rows: as_csv(rows, ";", "cp1252"),
    "semicolons, Mac Roman": lambda rows: as_csv(rows, ";", "mac-roman"),
    "tabs, UTF-16": lambda rows: as_csv(rows, "\t", "utf-16"),
    "byte-order mark": lambda rows: as_csv(rows, encoding="utf-8-sig"),
    "upper case": lambda rows: as_csv([[title.upper() for title in rows[0]], *rows[1:]]),
    "empty rows": lambda rows: as_csv([[], rows[0], [""] * 4, rows[1], [], rows[2], [""] * 4]),
    "title": lambda rows: as_csv([["Liste des étudiants, 2027"], [], *rows], ";"),
    "xlsx": as_xlsx,
}


def work(course, **changes):
    return Copy.released(course, "ex4", {**ANSWERS["ex4"], **changes}).bytes()


def zip_of(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def collect(course, members, rows=WORKSHEET, expect=0):
    options = []
    if rows:
        (course / "roster.csv").write_bytes(as_csv(rows))
        options = ["--roster", "roster.csv"]
    return regcourse(
        course, "collect", "seance5", zip_of(course / "in.zip", members), *options, expect=expect
    ).text


@pytest.mark.parametrize("rows", [WORKSHEET, CLASS_LIST], ids=["worksheet", "class list"])
@pytest.mark.parametrize("saved", SAVED)
def test_a_roster_as_people_save_it(tmp_path, rows, saved):
    (tmp_path / "roster").write_bytes(SAVED[saved](rows))
    people = [row.person for row in roster.read(tmp_path / "roster").rows]
    assert [(person.number, person.name, person.email) for person in people] == [
        ("00123", "Aïssatou N'Diaye", "aissatou@example.org"),
        ("04567", "Éric Sow, Jr", "eric@example.org"),
    ]


def test_a_worksheet_as_people_save_it_is_filled_alike(course):
    collect(course, {"A_7_assignsubmission_file/ex4.ipynb": work(course)})
    regcourse(course, "grade", "seance5")
    for save in SAVED.values():
        (course / "sheet").write_bytes(save(WORKSHEET))
        regcourse(course, "export", "seance5", "-o", "filled.csv", "--worksheet", "sheet")
        rows = read_csv(course / "filled.csv")
        assert [(row["Identifiant"], row["Note"]) for row in rows] == [
            ("Participant 7", "9,47"),
            ("Participant 8", ""),
        ]
        assert list(rows[0].values())[1:4] == WORKSHEET[1][1:4]


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.binary(max_size=60) | st.text('nom,;"\n\r\t0@ ', max_size=40).map(str.encode))
def test_any_bytes_give_students_or_a_message(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "roster.csv"
    path.write_bytes(b"nom,email\n" * (len(content) % 2) + content)
    try:
        assert roster.read(path).rows
    except CourseError as error:
        assert str(path) in str(error)


@pytest.mark.parametrize(
    "path",
    [
        "N'Diaye Aïssatou_7_assignsubmission_file_/ex4.ipynb",
        "Aïssatou N'Diaye_7_assignsubmission_file/ex4.ipynb",
        "Aïssatou N'Diaye_7_assignsubmission_file_ex4.ipynb",
        "Participant_7_assignsubmission_file/ex4.ipynb",
        "mails/AISSATOU@example.org/ex4.ipynb",
        "mails/ex4_00123.ipynb",
        "NDIAYE aissatou - ex4.ipynb",
    ],
)
def test_each_layout_reaches_the_same_student(course, path):
    collect(course, {path: work(course)})
    assert list(contents(course / "submitted" / "00123").values()) == [work(course)]


def test_a_student_keeps_one_identity_across_assignments_and_rosters(course):
    collect(course, {"Eric Sow Jr.ipynb": work(course)}, CLASS_LIST)
    regcourse(course, "new", "seance6", "ex8_moyenne")
    regcourse(course, "build", "seance6")
    (course / "next.csv").write_text(
        "Identifiant;Nom complet;Adresse de courriel\nParticipant99;SOW Éric;ERIC@example.org"
    )
    zip_of(course / "next.zip", {"SOW Éric_99_assignsubmission_file/a.ipynb": b"{}"})
    regcourse(course, "collect", "seance6", "next.zip", "--roster", "next.csv")
    assert sorted(path.name for path in (course / "submitted" / "04567").iterdir()) == ["seance5", "seance6"]


def test_what_cannot_be_matched_is_listed_and_kept(course):
    twins = [*CLASS_LIST, ["09999", "Aïssatou", "N'Diaye", "autre@example.org"]]
    said = collect(course, {"Aïssatou N'Diaye.ipynb": b"one", "devoir.ipynb": b"two"}, twins, expect=3)
    assert "could be from 00123 or 09999" in said and "devoir.ipynb" in said
    assert sorted(contents(course / "unmatched").values()) == [b"one", b"two"]
    assert not (course / "submitted").exists()


def test_corrected_work_replaces_the_earlier_version_which_is_kept(course):
    first, corrected = work(course, **{"d-reponse": ""}), work(course)
    for name, content in (("ex4.ipynb", first), ("ex4 corrigé.ipynb", corrected), ("ex4.ipynb", first)):
        collect(course, {f"A_7_assignsubmission_file/{name}": content})
    assert list(contents(course / "submitted").values()) == [corrected]
    assert list(contents(course / "earlier").values()) == [first]
    regcourse(course, "grade", "seance5")
    assert exported(course)["00123"]["score"] == "9.0"


def test_archives_stay_inside_the_course_and_under_the_limit(course):
    collect(course, {"A_7_assignsubmission_file/../../../../../out.ipynb": work(course)})
    assert list(course.parent.rglob("out.ipynb")) == [course / "submitted/00123/seance5/out.ipynb"]
    configure(course, "c.Grading.collection_mb = 1")
    assert "limit of 1 MB" in collect(course, {"B_8_assignsubmission_file/a.ipynb": bytes(2**21)}, expect=1)
    assert not (course / "submitted" / "04567").exists()


@pytest.mark.parametrize(
    ("text", "french"),
    [
        ("mercredi 3 février 2027, 18:30", True),
        ("3 févr. 2027 à 18h30", True),
        ("03/02/2027 18:30", True),
        ("Wednesday, 3 February 2027, 6:30 PM", False),
        ("2027-02-03 18:30", False),
        ("2027-02-03 18:30", True),
        ("2027-02-03T17:30:00Z", True),
    ],
)
def test_dates(text, french):
    assert parse_date(text, french, "Europe/Paris") == datetime.datetime(
        2027, 2, 3, 17, 30, tzinfo=datetime.UTC
    )


def test_an_ambiguous_date_is_refused():
    with pytest.raises(ValueError, match="ambiguous"):
        parse_date("03/02/2027 18:30", False, "UTC")
