"""The maize notebooks: what follows from their data, and what an earlier handout still earns."""

import re
import shutil
import zipfile

import numpy as np
import pytest
import statsmodels.api as sm
from answering import marked_with
from by_hand import ANSWERS
from support import ROOT, Copy, automatic, copied, exported, graded_copies, hand_in, regcourse

from regression_course.editions.clearing import Clearing
from regression_course.editions.prepare import prepare
from regression_course.editions.rehearsal import rehearsing
from regression_course.model.course import Course
from regression_course.model.master import Master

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
    copies, master = earlier_copies(tmp_path), Master.load(Course.open(course), "mais")
    for notebook in master.notebooks:  # As in the course that handed it out.
        then = next(copy for copy in copies if copy.name == f"{notebook.name}.ipynb").cell("donnees")[
            "source"
        ]
        notebook.earlier_data = [then] if then != notebook.data_cell.released else []
    master.save(Course.open(course))
    hand_in(course, "awa", copies, "mais")
    regcourse(course, "grade", "mais")
    assert automatic(exported(course, "mais")["awa"]) == 52
    assert [copy.record.problems for copy in graded_copies(course, "mais").values()] == [[]] * 4


@pytest.mark.slow
def test_two_more_plots_in_one_file_change_all_four_notebooks(tmp_path):
    folder = shutil.copytree(ROOT / "source" / "mais", tmp_path / "source" / "mais")
    shutil.copy(ROOT / "nbgrader_config.py", tmp_path)
    data = folder / "parcelles.py"
    text = data.read_text("utf-8").replace("41, 41]", "41, 41, 25, 38]").replace("32, 34]", "32, 34, 26, 27]")
    data.write_text(text, "utf-8")
    x = np.array([20, 24, 28, 22, 32, 28, 32, 36, 41, 41, 25, 38])
    y = np.array([16, 18, 23, 24, 28, 29, 26, 31, 32, 34, 26, 27])
    fit = sm.OLS(y, sm.add_constant(x)).fit()
    at_38 = fit.get_prediction([1, 38])
    right = {
        "a": fit.params[1],
        "b": fit.params[0],
        "carres": (x - x.mean()) ** 2,
        "residus": fit.resid,
        "scr": fit.ssr,
        "r2": fit.rsquared,
        "variance": fit.scale,
        "ic_a": fit.conf_int()[1],
        "ic_moyenne": at_38.conf_int()[0],
        "ic_prediction": at_38.conf_int(obs=True)[0],
        "p_valeur": fit.pvalues[1],
    }
    course, checked, said = Course.open(tmp_path), set(), []
    with rehearsing(course, "mais") as rehearser:
        for path in course.source_notebooks("mais"):
            source, solved = prepare(path, Clearing(course), rehearser)
            notebook = source.notebook
            assert notebook.data_cell.released == f"x = np.array({x.tolist()})\ny = np.array({y.tolist()})"
            assert not [cell.id for cell in notebook.cells if "from parcelles" in cell.released]
            table = solved.shown(next(cell for cell in notebook.cells if cell.id == "tableau"))
            assert "| 11 | 12 |" in table[0]["data"]["text/markdown"]
            said += [output["data"]["text/markdown"] for output in table[1:]]
            said += [cell.released for cell in notebook.cells if not cell.is_code]
            for name, marked in solved.marked.items():
                question = marked.question
                said += [question.worked, *question.hints, *question.slips]
                if name in right:
                    assert question.expected == pytest.approx(right[name], rel=1e-5), name
                    checked.add(name)
    assert checked == right.keys()
    said = "\n".join(said)
    assert not re.findall(r"(?i)\bdix\b|\b10 points|= 8\b|\{8\}|/ 10\b|2\{,\}306", said)
    assert all(words in said for words in ("n - 2 = 10", "n − 2 = 10", "2{,}228139", "/ 12 =", "12 points"))
