"""A teacher's own kinds of answer and data, with no edit outside the notebook."""

import json

import pypdf
from ordinary import answer, cell, check, new_course, write_source
from support import Copy, exported, hand_in, regcourse

from regression_tutor.personal import draw_number

SETUP = """import regression_tutor as tutor
from regression_tutor import verifier

class YesNo(tutor.Choice):
    def __init__(self, label):
        super().__init__(label, "oui", "non")

class Days(tutor.Number):
    def write(self, value):
        return super().write(value) + " jours"

class Word(tutor.Form):
    def parse(self, given):
        return str(given).lower()

tutor.expect(long=YesNo("Long séjour"), duree=Days("Durée"), ville=Word("Ville"))"""
TEST = """verifier("duree", "long", "ville")
### BEGIN HIDDEN TESTS
import regression_helpers as ref
ref.mark("duree", dates[1] - dates[0], slips={"Il faut soustraire.": sum(dates)})
ref.mark("long", "oui", slips={"Il dépasse deux jours.": "non"})
ref.mark("ville", "dakar")
### END HIDDEN TESTS"""
DRAW = """def draw(rng):
    start = int(rng.integers(1, 20))
    return {"dates": (start, start + int(rng.integers(3, 20)))}"""


def tagged(made, tag):
    made.metadata.tags = [tag]
    return made


def test_subclasses_and_a_tuple_of_data_build_grade_print_and_give_feedback(tmp_path):
    write_source(
        new_course(tmp_path),
        "own",
        "sejour",
        cell("setup", SETUP),
        tagged(cell("data", "dates = (3, 10)"), "parameters"),
        tagged(cell("rule", DRAW), "draw"),
        cell("question", "## Le séjour", "markdown"),
        answer("answer", "duree = dates[1] - dates[0]\nlong = 'oui'\nville = 'Dakar'"),
        check("test", TEST, points=3),
        answer("free", "unique = set(dates)"),
        check("plain", "assert unique == {*dates}"),
    )
    regcourse(tmp_path, "build", "--personal")
    path = tmp_path / "release" / "own" / "sejour.ipynb"
    pool = json.loads((path.parent / "donnees" / "sejour.json").read_bytes())
    for student, long in (("awa", "OUI"), ("ibou", "non")):
        start, end = pool[draw_number(student, "sejour", len(pool))]["dates"]["tuple"]
        typed = f"duree = {end - start}\nlong = '{long}'\nville = 'DAKAR'"
        filled = {"identifiant": f"identifiant = '{student}'", "answer": typed, "free": "unique = set(dates)"}
        hand_in(tmp_path, student, Copy(path).fill(filled), "own")
    regcourse(tmp_path, "grade", "own")
    assert [row["score"] for row in exported(tmp_path, "own").values()] == ["4.0", "3.0"]
    regcourse(tmp_path, "feedback", "own")
    page = (tmp_path / "feedback" / "ibou" / "own" / "own.html").read_text()
    assert "Il dépasse deux jours." in page and f"{end - start} jours" in page
    regcourse(tmp_path, "print", "own")
    regcourse(tmp_path, "print", "own", "--solutions")
    sheet, key = (
        pypdf.PdfReader(tmp_path / "paper" / f"own{end}.pdf").pages[0].extract_text()
        for end in ("", "-corrige")
    )
    assert "oui" in sheet and "non" in sheet and "7 jours" in key
