import csv

import pytest
from exams import CLASS, rows_of, type_in
from support import configure, exported, read_csv, regcourse

# Rows 4 to 7 are Ibou, Awa, Moussa and Aïssatou. Columns D to F are the exercises.
AWA = {"D5": 6.5, "E5": "3,25", "F5": 0}


def states(course, exam="partiel"):
    return {student: (row["status"], row["score"]) for student, row in exported(course, exam).items()}


def test_the_sheet_has_the_class_in_its_order_under_titles_to_read(printed):
    _, _, titles, *rows = rows_of(printed / "paper" / "partiel" / "notes.xlsx")
    assert titles[:3] == ["Student", "Name", "Surname"]
    assert titles[3] == "Exercise 1 · L'équation normale à une variable (out of 6.5)"
    assert [row[:6] for row in rows[::3]] == [
        ["020104", "Ibou Sow", "Sow", None, None, None],
        ["020103", "=Aïssatou Ba", "Ba", None, None, None],
    ]


def test_typed_marks_reach_every_output_and_a_blank_is_never_zero(sat):
    assert "No assignment that counts" in regcourse(sat, "term", "-o", "term.csv", expect=1).text
    type_in(sat, **AWA, D4="abs", D6=5, E6=4)
    configure(sat, 'c.Language.staff = "fr"')
    assert "020102" in regcourse(sat, "import", "partiel").text.split("Saved")[1]
    assert states(sat) == {
        "020101": ("graded", "9.75"),
        "020102": ("waiting for written marks", ""),
        "020103": ("waiting for written marks", ""),
        "020104": ("not handed in", ""),
    }
    regcourse(sat, "term", "-o", "term.csv")
    assert [row["mean"] for row in read_csv(sat / "term.csv")] == ["9.75", "", "", "0.0"]
    (sat / "moodle.csv").write_text(
        "Identifier,Full name,Email address,Grade,Maximum Grade\n"
        "Participant 7,Awa Diop,awa@example.org,,100.00\n"
        "Participant 8,Moussa Diop,moussa@example.org,,100.00\n"
    )
    regcourse(sat, "export", "partiel", "-o", "filled.csv", "--worksheet", "moodle.csv")
    assert [row["Grade"] for row in read_csv(sat / "filled.csv")] == ["48.75", ""]
    regcourse(sat, "report", "partiel")
    assert "MAE, RMSE" in (sat / "reports" / "partiel.html").read_text("utf-8")
    assert "9.75 / 20" in regcourse(sat, "status", "partiel").text.replace(",", ".")
    assert "notes.xlsx" in regcourse(sat, "history", "partiel", "Awa Diop").text
    for file in ([], ["marks.csv"]):
        assert "Nothing changes" in regcourse(sat, "import", "partiel", *file).text
    regcourse(sat, "undo", "partiel", 1)
    assert set(states(sat).values()) == {("waiting for written marks", "")}


def test_a_student_enrolled_later_was_not_absent_from_an_earlier_exam(sat):
    type_in(sat, **AWA, D4="ABS")
    regcourse(sat, "import", "partiel")
    (sat / "exams" / "juin.toml").write_text('title = "Juin"\nparts = ["mais/m3:a"]')
    (sat / "classe.csv").write_text(f"{CLASS}Kane;Binta;020105;binta@example.org\n", "utf-8")
    regcourse(sat, "exam", "juin", "--roster", "classe.csv")
    type_in(sat, "juin", D4=1, D8=0.75)
    regcourse(sat, "import", "juin")
    said = regcourse(sat, "term", "-o", "term.csv").text
    rows = {row["student_id"]: row for row in read_csv(sat / "term.csv")}
    late, absent = (
        [rows[each][key] for key in ("partiel", "mean", "notes")] for each in ("020105", "020104")
    )
    assert late == ["", "15.0", "partiel: not on the list"] and absent == ["0.0", "10.0", "partiel: absent"]
    assert "Not on the list of partiel, which is left out of their mean: 020105." in said
    assert states(sat)["020105"] == ("not on the list", "")
    assert "not on the list: 1" in regcourse(sat, "status", "partiel").text
    regcourse(sat, "report", "partiel")
    assert "Binta" not in (sat / "reports" / "partiel.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"D6": 7}, "row 6, 020102, exercise1/mark: '7' is not a mark from 0 to 6.5"),
        ({"D6": "-"}, "row 6, 020102"),
        ({"D6": "ABS", "E6": 2}, "row 6, 020102, it has both ABS and marks"),
        ({"G6": 12}, "row 6: its total, 12, is not the sum"),
        ({"G5": 11}, "row 5: its total, 11, is not the sum"),
        ({"B5": "Moussa Diop", "B6": "Awa Diop"}, "row 5: 020101 is Awa Diop, and not Moussa Diop"),
        ({"A8": "999", "D8": 1}, "row 8: no student has the id '999'"),
        ({"A1": "Rattrapage [juin]"}, "is the marks sheet of juin"),
        ({"D3": "Exercise 1 · L'équation normale à une variable (out of 65)"}, "put exams/partiel.toml back"),
    ],
)
def test_a_doubtful_sheet_changes_no_mark(sat, cells, message):
    type_in(sat, **AWA | cells)
    assert message in regcourse(sat, "import", "partiel", expect=1).text
    assert {score for _, score in states(sat).values()} == {""}


def test_a_sheet_may_be_rearranged_and_corrected(sat):
    rows = [row[:6] for row in rows_of(type_in(sat, **AWA, B5="Awa Di?p", D4="ABS"))]
    rows[3:] = [[int(student), *rest] for student, *rest in reversed(rows[3:])]
    with (sat / "notes.csv").open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=";").writerows([row[0], row[1], *row[:1:-1]] for row in rows)
    regcourse(sat, "import", "partiel", "notes.csv")
    assert exported(sat, "partiel")["020101"]["exercise1/mark"] == "6.5"
    type_in(sat, D4=1, E4=1, F4=1, D5="absente", E5=None, F5=None)
    assert "conflict: ABS in the file" in regcourse(sat, "import", "partiel", expect=1).text
    regcourse(sat, "import", "partiel", "--replace")
    assert states(sat).items() >= {"020101": ("not handed in", ""), "020104": ("graded", "3.0")}.items()
    regcourse(sat, "cancel", "partiel", "exercise3/mark")
    regcourse(sat, "import", "partiel")
    assert states(sat).items() >= {"020101": ("not handed in", ""), "020104": ("graded", "11.0")}.items()


def test_printing_again_keeps_typed_marks_and_what_they_were_given_for(sat):
    toml = sat / "exams" / "partiel.toml"
    toml.write_text('title = "T"\nparts = ["mais/m3:a"]')
    configure(sat, 'c.Language.staff = "fr"')
    regcourse(sat, "exam", "partiel", "--versions", 1)
    sheet = type_in(sat, D5=0.75)
    typed = sheet.read_bytes()
    assert rows_of(sheet)[2] == [
        "Étudiant",
        "Nom",
        "Nom de famille",
        "Exercice 1 · L'analyse de la variance (sur 1)",
        "Total (sur 1)",
    ]
    configure(sat, 'c.Language.staff = "en"')
    (sat / "classe.csv").write_text(f"{CLASS}Kane;Binta;020105;binta@example.org\n", "utf-8")
    assert "no row for 020105" in regcourse(sat, "exam", "partiel", "--roster", "classe.csv").text
    assert sheet.read_bytes() == typed
    regcourse(sat, "import", "partiel")
    for changed in ('["mais/m3:a,b"]\ntotal = 1', '["mais/m3:a"]\ntotal = 40'):
        toml.write_text(f'title = "T"\nparts = {changed}')
        assert "line 2: partiel has marks" in regcourse(sat, "exam", "partiel", expect=1).text
    assert states(sat)["020101"] == ("graded", "0.75")
