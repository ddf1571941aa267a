"""Comments and ticks, through `export` and `import`."""

import openpyxl
import pytest
from desk_class import EX2, desk_of, ex2, give, page_of, settle, sheet, words
from support import Copy, copied, exported, hand_in, regcourse, source_of

WRITTEN = f"{EX2}/c-redaction"
COMMENT, TICKS = f"comment: {WRITTEN}", f"ticks: {WRITTEN}"
AWKWARD = {
    "awa": 'Awa, vu votre "certificat" ;\nd\'accord : ŷ = 0,5',
    "twin": "=1+1",
    "late": "1/2",
    "0042": "'Bien', mais court",
    "pasted": "'-1 point",
}


def imported(course, path, *options, expect=0):
    return regcourse(course, "import", "seance5", path, *options, expect=expect).text


def remarks(course):
    return {
        (student, title): text
        for student, row in exported(course).items()
        for title, text in row.items()
        if title.startswith(("comment: ", "ticks: ")) and text
    }


@pytest.fixture
def laptop(marking, tmp_path):
    return copied(marking, tmp_path / "laptop")


@pytest.mark.parametrize("name", ["theirs.csv", "theirs.xlsx"])
def test_every_kind_of_comment_travels_as_text_with_the_ticks(marking, laptop, name):
    for student, comment in AWKWARD.items():
        give(
            laptop, student, "c-redaction", "0,5", comment=comment, ticks=[student == "awa", student != "awa"]
        )
    give(laptop, "doubt", "a-test", "0,5", "mse_A", comment="Une seule valeur.")
    give(laptop, "0042", "c-test", "1", comment="Réclamation acceptée.")
    settle(laptop, "broken", mark="4", comment="Noté sur papier.")
    regcourse(laptop, "export", "seance5", "-o", name)
    imported(marking, laptop / name)
    assert remarks(marking) == remarks(laptop) and len(remarks(marking)) == 13
    assert "Nothing changes" in imported(marking, laptop / name)
    regcourse(marking, "feedback", "seance5")
    for student, comment in (AWKWARD | {"doubt": "Une seule valeur.", "broken": "Noté sur papier."}).items():
        assert f"Commentaire : {' '.join(comment.split())}" in words(page_of(marking, student))
    assert "Acquis : Compare les deux MSE" in words(page_of(marking, "awa"))
    if name.endswith(".csv"):
        assert [remarks(laptop)[who, COMMENT] for who in ("twin", "late")] == ["'=1+1", "'1/2"]
    else:
        cells = (cell for row in openpyxl.load_workbook(laptop / name).active for cell in row)
        assert [cell.data_type for cell in cells if cell.value == "=1+1"] == ["s"]
    regcourse(marking, "undo", "seance5", 1)
    assert not remarks(marking)
    imported(marking, laptop / name)
    assert remarks(marking) == remarks(laptop)


def test_a_comment_of_many_lines_does_not_hide_the_files_separator(marking):
    comment = "\n".join(['a ; b, "c" | d'] * 80)
    imported(marking, sheet(marking, {"awa": {COMMENT: comment}}))
    assert remarks(marking) == {("awa", COMMENT): comment}


def test_what_was_given_here_is_replaced_only_on_request(marking, laptop):
    give(marking, "awa", "c-redaction", "0,5", comment="Ici.", ticks=[True, False])
    give(marking, "twin", "c-redaction", "0,5", comment="Gardé.")
    give(laptop, "awa", "c-redaction", "0,5", comment="Là-bas.", ticks=[False, True])
    give(laptop, "twin", "c-redaction", "0,5", ticks=[False, True])
    ours, theirs, before = sheet(marking, {}), sheet(laptop, {}), remarks(marking)
    said = imported(marking, theirs, expect=1)
    assert "“Là-bas.” in the file, and “Ici.” here" in said and "“no yes” in the file, and “yes no”" in said
    assert remarks(marking) == before
    assert "the comment or ticks alone of 2 answers" in imported(marking, theirs, "--replace", "--dry-run")
    imported(marking, theirs, "--replace")
    assert remarks(marking) == remarks(laptop) | {("twin", COMMENT): "Gardé."}
    assert "Nothing changes" in imported(marking, ours, "--replace")


def test_an_old_file_takes_back_no_later_change(marking, laptop):
    for student in ("awa", "twin", "late"):
        give(laptop, student, "c-redaction", "0,5", comment="C'est court.", ticks=[True, False])
    imported(marking, old := sheet(laptop, {}))
    old.write_text(old.read_text("utf-8").replace("C'est court", "C’est\u00a0court"), "utf-8")
    give(marking, "awa", "c-redaction", "0,5", comment="Après.", ticks=[False, True])
    give(marking, "twin", "c-redaction", "1", comment="")
    imported(marking, sheet(marking, {"late": {WRITTEN: "0", COMMENT: "Retapé."}}), "--replace")
    now = exported(marking)
    assert (now["late"][COMMENT], now["late"][TICKS]) == ("Retapé.", "")
    for options in ([], ["--replace"]):
        said = imported(marking, old, *options)
        assert "Passed over 2 marks" in said and "no longer hold here: 6" in said
    assert exported(marking) == now


def test_a_comment_reaches_no_other_student_and_no_other_answer(marking, laptop):
    give(laptop, "awa", "c-redaction", "1", comment="Awa, vu votre certificat.")
    shifted = sheet(laptop, {"awa": {COMMENT: ""}, "twin": {COMMENT: "Awa, vu votre certificat."}})
    assert "was exported for awa" in imported(marking, shifted, "--replace", expect=1)
    renamed = sheet(laptop, {"awa": {"student_id": "twin", WRITTEN: ""}, "twin": {"student_id": ""}})
    assert f"twin, {COMMENT}: conflict" in imported(marking, renamed, expect=1)
    stale = sheet(marking, {"twin": {COMMENT: "Pour la première réponse."}})
    hand_in(marking, "twin", ex2(marking, "Une autre réponse."))
    assert "run `regcourse grade`" in imported(marking, stale, expect=1)
    desk_of(marking).regrade({"twin"})
    assert "the answer is not what was exported" in imported(marking, stale, expect=1)


def test_typed_ticks_must_fit_the_rubric_and_the_mark(marking):
    typed = {
        "awa": {WRITTEN: "1", TICKS: "yes no"},
        "late": {TICKS: "yes no"},
        "twin": {WRITTEN: "0,5", TICKS: "1"},
    }
    said = imported(marking, path := sheet(marking, typed), expect=1)
    assert said.count("these ticks make 0.5") == 2 and "'1' is not yes or no for each line" in said
    path.write_text(path.read_text("utf-8").replace(TICKS, "ticks: ex9/q"), "utf-8")
    assert "ticks: ex9/q is no question" in imported(marking, path, expect=1)
    imported(marking, sheet(marking, {"awa": {WRITTEN: "0,5", TICKS: "Non, Oui"}}))
    assert remarks(marking) == {("awa", TICKS): "no yes"}


def test_ticks_are_not_read_against_another_rubric(marking, laptop):
    give(laptop, "awa", "c-redaction", "0,5", ticks=[True, False])
    path = source_of("ex2", marking)
    Copy(path).replace("c-redaction", "Compare les", "Confronte les").save(path)
    regcourse(marking, "build")
    desk_of(marking).regrade({"awa"})
    assert "the rubric is not what was exported" in imported(marking, sheet(laptop, {}), expect=1)
