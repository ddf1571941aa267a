"""Our own export, read back."""

import csv

import openpyxl
import pytest
from desk_class import EX2, EX4, desk_of, double_the_written_question, ex2, give, page_of, sheet, words
from support import ROOT, copied, exported, hand_in, regcourse

WRITTEN = f"{EX2}/c-redaction"


def imported(course, path, *options, expect=0):
    return regcourse(course, "import", "seance5", path, *options, expect=expect).text


@pytest.mark.parametrize("name", ["marks.csv", "marks.xlsx"])
def test_an_unedited_export_changes_nothing_even_once_it_is_old(marking, name):
    give(marking, "awa", "c-redaction", "0,3333333")
    give(marking, "doubt", "a-test", "0,5", "mse_A")
    regcourse(marking, "export", "seance5", "-o", name)
    before = (marking / "gradebook.db").read_bytes()
    assert "Nothing changes" in imported(marking, name)
    assert (marking / "gradebook.db").read_bytes() == before
    give(marking, "awa", "c-redaction", "")
    give(marking, "doubt", "a-test", "", "mse_A")
    give(marking, "0042", "c-test", "1")
    now = exported(copied(marking, marking.parent / "other"))
    assert "Nothing changes" in imported(marking, name)
    assert exported(marking) == now


def test_a_sheet_as_a_french_spreadsheet_saves_it(marking):
    path = sheet(marking, {"0042": {WRITTEN: "0.5", f"{EX2}/c-test": "0.25"}})
    rows = list(csv.reader(path.open(encoding="utf-8")))
    with path.open("w", encoding="cp1252", newline="") as file:
        cells = ([cell.replace(".", ",") if cell[:1].isdigit() else cell for cell in row] for row in rows)
        csv.writer(file, delimiter=";").writerows(
            [["Notes de séance"], [], *cells, ["Moyenne", *["0,7"] * 12]]
        )
    path.write_bytes(path.read_bytes().replace(b"0042;", b"42;").replace(b"student_id", b"Student ID"))
    assert "2 marks would change" in imported(marking, path, "--dry-run")
    assert exported(marking)["0042"]["score"] == ""
    assert f"0042  {WRITTEN}: mark set to 0.5 / 1" in imported(marking, path)
    assert exported(marking)["0042"]["score"] == "8.75"


def test_a_colleagues_marks_and_rulings_join_ours(marking, tmp_path):
    laptop = copied(marking, tmp_path / "laptop")
    give(marking, "awa", "c-redaction", "1")
    give(laptop, "twin", "c-redaction", "0,5")
    give(laptop, "doubt", "a-test", "0,5", "mse_A")
    regcourse(laptop, "export", "seance5", "-o", "theirs.xlsx")
    imported(marking, laptop / "theirs.xlsx")
    assert [exported(marking)[who]["score"] for who in ("awa", "twin", "doubt")] == ["19.0", "9.5", "8.5"]
    regcourse(marking, "undo", "seance5", 2)
    assert [exported(marking)[who]["score"] for who in ("awa", "twin", "doubt")] == ["19.0", "", ""]
    give(marking, "doubt", "a-test", "1", "mse_A")
    assert "conflict: 2.5 in the file, and 3" in imported(marking, laptop / "theirs.xlsx", expect=1)
    imported(marking, laptop / "theirs.xlsx", "--replace")
    assert [exported(marking)[who]["score"] for who in ("twin", "doubt")] == ["9.5", "8.5"]


def test_one_bad_row_stops_all_and_each_is_named(marking):
    give(marking, "awa", "c-redaction", "1")
    marks = {
        "0042": {WRITTEN: "1"},
        "awa": {WRITTEN: "0"},
        "doubt": {"student_id": "stranger"},
        "late": {WRITTEN: "1,5"},
        "paper": {"score": "12"},
        "pasted": {WRITTEN: "nan"},
        "twin": {WRITTEN: "-1"},
    }
    path, before = sheet(marking, marks), exported(marking)
    lines = imported(marking, path, expect=1).splitlines()[1:-1]
    expected = {3: "conflict", 5: "'stranger'", 8: "from 0 to 1", 9: "computed", 10: "'nan'", 11: "'-1'"}
    for line, (row, problem) in zip(lines, expected.items(), strict=True):
        assert line.startswith(f"row {row}") and problem in line
    assert exported(marking) == before
    path.write_text(path.read_text().replace('"1,5"', "1,5"))
    assert "row 8: it has too many cells" in imported(marking, path, expect=1)
    path.write_text("student_id,autre/q1\nawa,1\n")
    assert "is not an export of seance5" in imported(marking, path, expect=1)


def test_paper_marks_are_final_once_whole_and_outlast_grading(marking):
    regcourse(marking, "export", "seance5", "-o", "paper.xlsx")
    book = openpyxl.load_workbook(marking / "paper.xlsx")
    titles, row = book.active[1], next(row for row in book.active if row[0].value == "paper")
    for prefix, score in ((EX2, ""), (EX4, "5.0")):
        for title, cell in zip(titles, row, strict=True):
            if title.value.startswith(prefix):
                cell.value = 1 if prefix == EX2 else 0
        book.save(marking / "paper.xlsx")
        assert ("no mark yet" in imported(marking, "paper.xlsx")) == (not score)
        assert exported(marking)["paper"]["score"] == score
    stale = sheet(marking, {"twin": {WRITTEN: "1"}})
    hand_in(marking, "twin", ex2(marking, "Une autre réponse."))
    desk_of(marking).regrade({"paper", "twin"})
    assert "is not what was exported" in imported(marking, stale, expect=1)
    regcourse(marking, "feedback", "seance5")
    said = words(page_of(marking, "paper"))
    assert "5 points sur 19" in said and "noté à la main" in said and "pas été rendu" not in said
    regcourse(marking, "report", "seance5")
    assert "(a-test)" not in words(marking / "reports" / "seance5.html")  # No list of its own for one paper.
    for act in (2, 1):
        regcourse(marking, "undo", "seance5", act)
    regcourse(marking, "feedback", "seance5")
    assert exported(marking)["paper"]["status"] == "not handed in" and not page_of(marking, "paper").exists()


def test_a_file_from_before_a_change_of_points_is_never_read_on_the_new_scale(marking, tmp_path):
    give(marking, "awa", "c-redaction", "0,5")
    give(marking, "0042", "c-redaction", "0,5")
    laptop = copied(marking, tmp_path / "laptop")
    give(laptop, "twin", "c-redaction", "0,25")
    theirs, untouched = sheet(laptop, {}), sheet(marking, {})
    edited = sheet(marking, {"awa": {WRITTEN: "1"}, "twin": {WRITTEN: "1", "import_key": ""}}, "edited.csv")
    keyless = sheet(marking, {who: {"import_key": ""} for who in exported(marking)}, "keyless.csv")
    give(marking, "0042", "c-redaction", "1")
    double_the_written_question(marking)
    desk_of(marking).regrade({"awa", "twin", "0042"})
    for options in ([], ["--replace"]):
        assert "Nothing changes" in imported(marking, untouched, *options)
        said = imported(marking, edited, *options, expect=1)
        assert said.count("exported out of 1, and is now out of 2") == 2
        assert "the file is out of 19" in imported(marking, keyless, *options, expect=1)
    assert "1 mark would change" in imported(marking, theirs, "--dry-run")
    imported(marking, theirs)
    assert [exported(marking)[who][WRITTEN] for who in ("awa", "twin", "0042")] == ["1.0", "0.5", "2.0"]


def test_the_guide_lists_the_exports_columns(marking):
    listed = (ROOT / "docs" / "term.md").read_text("utf-8").partition("### The export's columns")[2]
    titles = [title for title in exported(marking)["awa"] if "/" not in title]
    assert [title for title in titles if f"`{title}`" not in listed.partition("###")[0]] == []
