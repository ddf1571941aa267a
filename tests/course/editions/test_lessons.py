import re
import shutil
import sqlite3

import pypdf
import pytest
from alone import bare_kernel, solved, unzipped
from leaks import assert_lessons_leak_nothing
from support import FORMULA_PAGE, LESSONS, ROOT, SOURCES, Copy, contents, prepared, regcourse, source_of


@pytest.fixture
def one_lesson(tmp_path):
    shutil.copy(ROOT / "nbgrader_config.py", tmp_path)
    (tmp_path / "source" / "cours").mkdir(parents=True)
    shutil.copy(source_of("c4"), tmp_path / "source" / "cours")
    return source_of("c4", tmp_path)


def test_the_zip_holds_no_graded_answer(built):
    handout = unzipped(built / "release" / "cours.zip")
    assert {path.name for path in [*LESSONS, FORMULA_PAGE]} < handout.keys()
    assert_lessons_leak_nothing(SOURCES, handout)


def test_lessons_stay_out_of_the_gradebook(built):
    with sqlite3.connect(built / "gradebook.db") as gradebook:
        assert {name for (name,) in gradebook.execute("SELECT name FROM assignment")} == {
            "mais",
            "multiple",
            "seance5",
            "tp",
        }
    assert not [
        name
        for name, content in contents(built / "release" / "cours").items()
        if name.endswith(".ipynb") and b"nbgrader" in content
    ]
    assert not (built / ".regcourse" / "cours.json").exists()


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_can_be_read_before_it_is_run(built, path):
    cells = Copy(built / "release" / "cours" / path.name).cells
    assert not [cell["id"] for cell in cells if cell["cell_type"] == "markdown" and "<<" in cell["source"]]
    for cell in (cell for cell in cells if cell["cell_type"] == "code" and cell["id"] != "preparation"):
        shown = {kind for output in cell["outputs"] for kind in output.get("data", ["printed"])}
        assert ("image/png" in shown) == bool(re.search(r"figures\.|@Drawing|plt\.", cell["source"])), cell[
            "id"
        ]
        assert ("printed" in shown) == ("print(" in cell["source"]), cell["id"]


@pytest.mark.parametrize(
    "lessons", [LESSONS[::4], pytest.param(LESSONS, marks=pytest.mark.thorough)], ids=["three", "all"]
)
def test_a_lesson_runs_alone_and_its_solutions_are_right(built, tmp_path, lessons):
    with bare_kernel(tmp_path) as alone:
        for path in lessons:
            count = len(prepared(path)[0].notebook.labels)
            assert f"Réponses acquises : {count} sur {count}" in alone(
                solved(built / "release" / "cours.zip", path)
            )
        # As in a browser that could not load it.
        lacking = 'import sys; sys.modules["sklearn.linear_model"] = None'
        copy = solved(built / "release" / "cours.zip", LESSONS[0]).add("titre", lacking)
        examples = [
            cell["id"] for cell in copy.cells if re.search("LinearRegression|modele\\.", cell["source"])
        ]
        assert examples and "Réponses acquises : 3 sur 3" in alone(copy.remove(*examples))


def test_the_page_of_formulas_follows_the_lessons():
    _, *sections = (cell["source"] for cell in Copy(FORMULA_PAGE).cells)
    assert [section.split()[2] for section in sections] == [path.stem.split("_")[0][1:] for path in LESSONS]
    entries = [line for section in sections for line in section.splitlines() if "**" in line]
    assert entries and [line for line in entries if not re.search(r"\(\*[^*]+\*\)", line)] == []


def test_prose_follows_the_data_and_building_needs_no_gradebook(one_lesson, tmp_path):
    Copy(one_lesson).replace("donnees", "0.04", "0.05").save(one_lesson)
    assert "lessons with no mark" in regcourse(tmp_path, "build").text
    assert r"0{,}05 \times (-30) = 2{,}5" in Copy.released(tmp_path, "c4").cell("pas")["source"]
    assert not (tmp_path / "gradebook.db").exists()


@pytest.mark.parametrize(
    ("cell", "old", "new", "words"),
    [
        ("gradient", "<<eta>>", "<<etapes[1]>>", "cell gradient: <<etapes[1]>> fails"),
        ("q1-test", "regression_marking", "regression_helpers", "go out without 'regression_helpers'"),
    ],
)
def test_a_faulty_lesson_is_refused_by_cell(one_lesson, tmp_path, cell, old, new, words):
    Copy(one_lesson).replace(cell, old, new).save(one_lesson)
    assert words in regcourse(tmp_path, "build", expect=1).text
    assert not (tmp_path / "release").exists()


def test_an_exercise_among_lessons_is_refused_rather_than_handed_out_with_its_key(one_lesson, tmp_path):
    shutil.copy(source_of("ex1"), one_lesson.parent)
    assert "a folder of their own" in regcourse(tmp_path, "build", expect=1).text


@pytest.mark.thorough
def test_the_booklet_has_every_lesson_with_its_figures_code_and_answers(tmp_path):
    shutil.copy(ROOT / "nbgrader_config.py", tmp_path)
    shutil.copytree(ROOT / "source" / "cours", tmp_path / "source" / "cours")
    assert "one version" in regcourse(tmp_path, "print", "cours", "--versions", "2", expect=1).text
    regcourse(tmp_path, "print", "cours")
    pages = pypdf.PdfReader(tmp_path / "paper" / "cours.pdf").pages
    text = "\n".join(page.extract_text() for page in pages)
    assert text.count("À retenir") == len(LESSONS) and "Réponses aux questions" in text
    listed = re.findall(r"^(Leçon \d+|Formulaire)", pages[0].extract_text(), re.MULTILINE)
    assert listed[:13] == [*(f"Leçon {number}" for number in range(1, 13)), "Formulaire"]
    assert "variance inflation factor" in " ".join(text.split())
    assert "LinearRegression().fit" in text and not re.search(r"<<|\$|\\|@Drawing|Maj \+", text)
    saved = [output for path in LESSONS for cell in Copy(path).cells for output in cell.get("outputs", [])]
    assert sum(len(page.images) for page in pages) == sum(
        "image/png" in output.get("data", {}) for output in saved
    )


@pytest.mark.parametrize("command", ["grade", "status", "review", "feedback", "report"])
def test_marking_commands_say_that_lessons_carry_no_mark(one_lesson, tmp_path, command):
    assert "holds lessons, which carry no mark" in regcourse(tmp_path, command, "cours", expect=1).text
