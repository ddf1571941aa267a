"""The kinds that docs/answers.md shows, as a teacher would paste them."""

import re

import pytest
from one_cell import graded_lines
from support import ROOT

SECTION = (ROOT / "docs" / "answers.md").read_text("utf-8").partition("## A kind of your own")[2]
SIZE, SIZE_KIND, FRACTION, FRACTION_KIND = re.findall(r"```python\n(.*?)```", SECTION, re.DOTALL)
FIRST_CELL = f"""import regression_tutor as tutor
from regression_tutor import verifier
{SIZE}
{FRACTION}
class Names(tutor.Form):
    def parse(self, given):
        return list(given)

    def write(self, value):
        return " ".join(value)

tutor.expect(taille=Size("Taille"), part=Fraction("Part"), rang=Names("Rang"))"""
TEST = f"""verifier("taille", "part", "rang")
### BEGIN HIDDEN TESTS
from regression_helpers import mark
{SIZE_KIND}
{FRACTION_KIND}
mark("taille", 4, slips={{"Vous avez ajouté.": 28}})
mark("part", "3/4", slips={{"Inversée.": "4/3"}})
mark("rang", ["a", "b"])
### END HIDDEN TESTS"""
RIGHT = {"taille": "4", "part": '"3/4"', "rang": '["a", "b"]'}
# What differs from the right answers, and the score. It is empty if a person must look.
COPIES = {
    "equal": ({"taille": "-4,5", "part": "6 / 8"}, "3.0"),
    "slips": ({"taille": "28", "part": "8/6"}, "1.0"),
    "wrong": ({"part": "1/2", "rang": '["b", "a"]'}, "1.0"),
    "decimal": ({"part": "0.75"}, ""),
    "in_a_comment": ({"part": "...\n# trois quarts"}, ""),
    "corrected_in_a_comment": ({"rang": '["b", "a"]\n# non : a puis b'}, ""),
    "a_set": ({"rang": '{"b", "a"}'}, ""),
}


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    changes = {student: answers for student, (answers, _) in COPIES.items()}
    return graded_lines(tmp_path_factory.mktemp("kinds"), FIRST_CELL, TEST, RIGHT, changes)


@pytest.mark.parametrize("student", COPIES)
def test_a_teachers_own_kind_is_marked_and_loses_nothing_unread(marks, student):
    assert marks[student]["score"] == COPIES[student][1]
