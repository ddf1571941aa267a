"""What a student meets in a practice notebook, in an IPython shell that can be restarted."""

import json
import shutil
from unittest import mock

import pytest
from answering import Kernel
from support import ROOT, Copy, regcourse, source_of

from regression_course.editions import pool
from regression_language import students

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def edition(tmp_path_factory):
    course = tmp_path_factory.mktemp("practice")
    shutil.copy(ROOT / "nbgrader_config.py", course)
    (course / "source" / "seance5").mkdir(parents=True)
    for prefix in ("ex3", "ex4"):
        shutil.copy(source_of(prefix), course / "source" / "seance5")
    draw = pool.draw
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pool, "draw", lambda *arguments: draw(*arguments, size=2))
        regcourse(course, "build", "--practice")
    return course / "practice" / "seance5"


class Student:
    """One who has just started the kernel, and run the notebook down to its data."""

    def __init__(self, folder, prefix):
        (path,) = folder.glob(f"{prefix}_*.ipynb")
        self.copy, self.kernel, self.said = Copy(path), Kernel(), []
        self.kernel.session.shows, self.kernel.session.draws = True, False
        self.kernel.session.publish = lambda bundle, *_: self.said.append(bundle["text/plain"])
        self.run(*(self.source(name) for name in ("preparation", "donnees")))

    def source(self, name):
        return self.copy.cell(name)["source"]

    def run(self, *cells):
        """Returns what the last cell says."""
        for cell in cells:
            self.said.clear()
            assert self.kernel.run(cell) == []
        return "\n".join(self.said)


@pytest.fixture
def student(edition, tmp_path, monkeypatch):
    folder = shutil.copytree(edition, tmp_path / "seance5")
    monkeypatch.chdir(folder)
    yield lambda prefix: Student(folder, prefix)
    Kernel()


def test_a_solution_seen_is_remembered_after_a_restart(student):
    student("ex3").run('solution("y_moy")')
    said = student("ex3").run("y_moy = 5\nmse_base = 3,5", "bilan()")
    assert "**Réussi avec le corrigé** : `y_moy`" in said and "**Acquis** : `mse_base`" in said


def test_an_answer_found_before_reading_its_solution_is_mastered(student):
    assert "**Acquis** : `y_moy`" in student("ex3").run("y_moy = 5", 'solution("y_moy")', "bilan()")


def test_a_carried_mistake_is_not_mastered_and_a_carried_rounding_is(student):
    said = student("ex3").run("y_moy = 4,5\nmse_base = 3,75", "bilan()")
    assert "0 sur 5" in said and "erreur précédente** : `mse_base`" in said
    assert "3 sur 5" in student("ex3").run("y_moy = 5\nmse_base = 3,504\nrmse_base = 1,872", "bilan()")


def test_the_summary_covers_the_other_notebooks(student):
    student("ex3").run("y_moy = 5\nmse_base = 14", 'verifier("mse_base")')
    said = student("ex4").run("x_moy = 3\ny_moy = 4,2", "bilan()")
    assert "modèle de référence | 1 / 5 | 0 | 1 |" in said and "une variable | 2 / 12 | 0 | 0 |" in said


def test_a_damaged_record_is_an_empty_one(student, tmp_path):
    (tmp_path / "seance5" / "corriges" / "ex3_droite_plate.suivi").write_text("[1, ")
    assert "1 sur 5" in student("ex3").run("y_moy = 5", "bilan()")


@pytest.mark.parametrize("removed", ["#", "# "])
def test_there_is_a_way_to_other_numbers_and_back(student, removed):
    first = student("ex3")
    first.run(first.source("nouveaux-nombres").replace(removed, "", 1))
    second = student("ex3")
    assert second.kernel.names["y"].tolist() != [3, 5, 4, 8]
    second.run(second.source("nombres-de-depart").replace(removed, "", 1))
    assert student("ex3").kernel.names["y"].tolist() == [3, 5, 4, 8]


def test_help_survives_a_variable_of_its_name(student):
    awa = student("ex3")
    awa.run("for indice in range(3):\n    solution = 2.5")
    assert "Indice 1" in awa.run('indice("y_moy")') and "Corrigé de `y_moy`" in awa.run("solution()")
    awa.run("def solution(k):\n    global seen\n    seen = k + indice", "solution(5)")
    assert awa.kernel.names["seen"] == 7 and "Corrigé" in awa.run('solution("unite")')


def test_a_bare_call_is_about_the_question_at_hand(student):
    awa = student("ex4")
    checks = [cell["source"] for cell in awa.copy.cells if cell["source"].startswith("verifier(")]
    assert awa.run(*checks, "bilan()", "indice()").startswith("x_moy :")
    assert awa.run("x_moy = 15", checks[0], "s_xy = 8\ns_xx = ...\na = 3", "indice()").startswith("a :")
    assert awa.run("b = ...\nindice()").startswith("b :")
    assert "le nom d'une réponse" in awa.run("bilan()", "indice()")
    assert "`y_moy`" in awa.run("x_moy = 3\ny_moy = 4,2", "solution()")
    assert awa.run("indice()").startswith("ecarts_x :")


def test_progress_outlasts_a_change_of_language(student):
    student("ex3").run("y_moy = 5", 'solution("mse_base")')
    with students.speaking("en"):
        ann = student("ex3")
        said = ann.run("y_moy = 5\nmse_base = 3.5", "summary()")
        assert "**Mastered**: `y_moy`" in said and "**Done with the solution**: `mse_base`" in said
        assert 'For a nudge: hint("rmse_base").' in ann.run("rmse_base = 9", 'check("rmse_base")')
        assert ann.run("hint()").startswith("rmse_base: Hint 1 of")


def test_a_record_that_named_its_levels_in_french_is_read(student, tmp_path):
    record = {"solutions_seen": [], "levels": {"y_moy": "Acquis", "mse_base": "À retravailler"}}
    (tmp_path / "seance5" / "corriges" / "ex3_droite_plate.suivi").write_text(json.dumps(record))
    said = student("ex3").run("bilan()")
    assert "**Acquis** : `y_moy`" in said and "**À retravailler** : `mse_base`" in said


def test_a_table_of_other_numbers_does_not_stay_on_screen(student):
    awa, table = student("ex3"), mock.Mock()
    awa.kernel.session.publish = lambda bundle, *_: table if "| 3 |" in bundle["text/plain"] else None
    awa.run('tutor.table({"y": y})', "new_numbers()")
    assert "Les nombres ont changé" in table.update.call_args[0][0]["text/markdown"]
