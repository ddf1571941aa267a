"""A value in another unit than the question's is for a person to mark."""

import pytest
from one_cell import graded_lines

FIRST_CELL = """import regression_tutor as tutor
from regression_tutor import verifier
tutor.expect(
    loyer=tutor.Number("Loyer", unit="mille francs"),
    prix=tutor.Number("Prix"),
    habitants=tutor.Count("Habitants", units=["milliers"]),
    bornes=tutor.Row("Bornes", 2, unit="kg"),
    taux=tutor.Number("Taux", unit="%"),
    rapport=tutor.Number("Rapport", unit=""),
    duree=tutor.Number("Durée", unit="h"),
)"""
RIGHT = {"loyer": 3.5, "prix": 1256.5, "habitants": 12, "bornes": [1.5, 2.5], "taux": 4.5, "rapport": 2.5}
RIGHT |= {"duree": 3.5}
MARKS = "\n".join(f"mark({name!r}, {value})" for name, value in RIGHT.items())
TEST = f"""verifier({", ".join(f'"{name}"' for name in RIGHT)})
### BEGIN HIDDEN TESTS
from regression_helpers import mark
{MARKS}
### END HIDDEN TESTS"""
# What differs from the right answers, and the score. It is empty if a person must look.
COPIES = {
    "with_units": ({"loyer": "3,5 mille francs", "prix": "1256,5 francs", "taux": "4,5 %"}, "7.0"),
    "francs": ({"loyer": "3500"}, ""),
    "francs_named": ({"loyer": "3500 francs"}, ""),
    "thousands": ({"prix": "1,26"}, ""),
    "people": ({"habitants": "12000"}, ""),
    "grams": ({"bornes": "[1500, 2500]"}, ""),
    "proportion": ({"taux": "0.045"}, ""),
    "minutes": ({"duree": "210"}, ""),
    "both_signs": ({"duree": "+- 3,5", "rapport": "+-2.5"}, ""),
    "ten_times": ({"loyer": "35"}, "6.0"),
    "wrong_in_francs": ({"loyer": "7000"}, "6.0"),
    "no_unit": ({"rapport": "2500"}, "6.0"),
}


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    changes = {student: answers for student, (answers, _) in COPIES.items()}
    return graded_lines(tmp_path_factory.mktemp("units"), FIRST_CELL, TEST, RIGHT, changes)


@pytest.mark.parametrize("student", COPIES)
def test_another_unit_never_costs_a_mark_unseen(marks, student):
    assert marks[student]["score"] == COPIES[student][1]
