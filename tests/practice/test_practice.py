"""Every practice notebook, alone in an empty folder, with none of our packages."""

import re
import shutil

import pytest
from alone import bare_kernel, solved, taken_from
from support import EACH_ASSIGNMENT, SOURCES, prepared, regcourse, source_of

from regression_course.editions import pool
from regression_course.model.cells import AnswerCell


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    with bare_kernel(tmp_path_factory.mktemp("student")) as run_alone:
        yield run_alone


@pytest.fixture
def archive_of(tmp_path, monkeypatch):
    def build(course, assignment):
        shutil.copytree(course / "source", tmp_path / "source")
        shutil.copy(course / "nbgrader_config.py", tmp_path)
        regcourse(tmp_path, "build", assignment, "--practice")
        return tmp_path / "practice" / f"{assignment}.zip"

    draw = pool.draw
    monkeypatch.setattr(pool, "draw", lambda *arguments: draw(*arguments, size=2))
    return build


@pytest.mark.parametrize("assignment", EACH_ASSIGNMENT)
def test_solutions_are_mastered_and_help_follows_the_student(built, archive_of, alone, assignment):
    archive = archive_of(built, assignment)
    for path in (path for path in SOURCES if path.parent.name == assignment):
        notebook, copy = prepared(path)[0].notebook, solved(archive, path)
        for cell in notebook.every(AnswerCell):
            copy.add(copy.cells[copy.cells.index(copy.cell(cell.id)) - 1]["id"], "indice()")
        said, count = alone(copy), len(notebook.labels)
        assert f"Réponses acquises : {count} sur {count}" in said
        assert said.count("Indice 1 sur") == len(notebook.every(AnswerCell)) and "Indice 2" not in said


def test_numbers_and_progress_outlive_the_toolbox(small, archive_of, alone, tmp_path):
    archive, downloads = archive_of(small, "seance5"), tmp_path / "downloads"
    downloads.mkdir()
    ex4 = solved(archive, source_of("ex4")).add("donnees", "print('y =', y)")
    before = alone(ex4.fill({"nouveaux-nombres": "nouveaux_nombres()"}), downloads)
    # Another notebook's toolbox takes this one's place, as a new kernel would.
    assert "à une variable | 12 / 12" in alone(taken_from(archive, "ex2"), downloads)
    after = alone(ex4.fill({"nouveaux-nombres": ""}), downloads)
    assert "y = [2 4 5 4 6]" in before and re.search(r"y = \[(?!2 4 5 4 6\])", after)
