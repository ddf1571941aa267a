"""The maize notebooks: what follows from their data, and what an earlier handout still earns."""

import zipfile

import pytest
from answering import marked_with
from by_hand import ANSWERS
from support import ROOT, Copy, automatic, copied, exported, graded_copies, hand_in, regcourse

# That of version 0.3: it typed `t_95` among its data, and did not offer « linéarité ».
EARLIER_HANDOUT = ROOT / "tests" / "fixtures" / "mais-0.3.zip"


@pytest.mark.parametrize(
    ("name", "answer", "share"),
    [
        ("graphique_5", "linéarité", 1),
        ("graphique_5", "non-linéarité", 1),
        ("graphique_5", "H2a", 1),
        ("graphique_5", "le modèle est bien spécifié", 1),
        ("graphique_5", "indépendance de x", 1),
        ("graphique_5", "normalité", 0),
        ("graphique_3", "linéarité", 0),
        ("graphique_1", "H2a", 0),
    ],
)
def test_a_curve_breaks_linearity_and_h2a(name, answer, share):
    assert marked_with("m2", **{name: answer})[name].verdict.share == share


def test_the_wrong_column_of_a_printed_table_is_named():
    bounds = [0.714054 - 1.86 * 0.127303, 0.714054 + 1.86 * 0.127303]
    verdict = marked_with("m4", ic_a=bounds)["ic_a"].verdict
    assert verdict.status == "slip" and "0,975" in verdict.message


def earlier_copies(folder):
    with zipfile.ZipFile(EARLIER_HANDOUT) as archive:
        archive.extractall(folder)
    copies = {path.name[:2]: Copy(path).fill(ANSWERS[path.name[:2]]) for path in folder.glob("m*.ipynb")}
    curve = copies["m2"].cell("d-reponse")["source"].replace("linéarité", "indépendance de x")
    copies["m2"].fill({"d-reponse": curve})
    copies["m4"].replace("b-reponse", "[0.420, 1.008]", "[0.714054 + s * t_95 * 0.127303 for s in (-1, 1)]")
    return list(copies.values())


def test_right_work_on_an_earlier_handout_earns_full_marks(built, tmp_path):
    course = copied(built, tmp_path)
    hand_in(course, "awa", earlier_copies(tmp_path), "mais")
    regcourse(course, "grade", "mais")
    assert automatic(exported(course, "mais")["awa"]) == 52
    assert [copy.record.problems for copy in graded_copies(course, "mais").values()] == [[]] * 4
