"""Each notebook of a zip runs alone, and its folded cell is nothing to the grader."""

import ast
import base64
import json
import random
import re
import shutil

import pytest
from alone import TOOLBOX, bare_kernel, opened_out, solved, taken_from, unzipped
from by_hand import ANSWERS
from leaks import assert_no_leak
from ordinary import answer, cell, check, new_course, write_source
from support import (
    EACH_ASSIGNMENT,
    ROOT,
    SOURCES,
    automatic,
    copied,
    exported,
    hand_in,
    prepared,
    regcourse,
    run,
    stored_marks,
)

from regression_course.editions import handout, pool, toolbox
from regression_course.editions.trimming import trimmed
from regression_course.grade.recognise.notebook_file import SubmittedCell
from regression_course.model.cells import TestCell
from regression_course.model.packages import FOR_LESSONS
from regression_tutor.personal import draw_number

FULL = 9  # ex4's automatic points
SABOTAGE = "    import numpy; numpy.polyfit = None\n    import base64"


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    with bare_kernel(tmp_path_factory.mktemp("student")) as run_alone:
        yield run_alone


def ex4(course):
    return taken_from(course / "release" / "seance5.zip", "ex4").fill(ANSWERS["ex4"])


@pytest.mark.parametrize("assignment", EACH_ASSIGNMENT)
def test_graded_notebooks_run_alone_and_earn_their_marks(built, alone, tmp_path, assignment):
    course, points = copied(built, tmp_path), 0
    for path in (path for path in SOURCES if path.parent.name == assignment):
        copy, notebook = solved(course / "release" / f"{assignment}.zip", path), prepared(path)[0].notebook
        assert alone(copy).count("réponse enregistrée") == len(notebook.labels)
        hand_in(course, "awa", copy, assignment)
        points += sum(test.points for test in notebook.every(TestCell))
    regcourse(course, "grade", assignment)
    assert automatic(exported(course, assignment)["awa"]) == pytest.approx(points)
    assert not [
        path for path in course.glob("autograded/awa/*/*.ipynb") if "_course_tools" in path.read_text()
    ]


def test_a_personal_notebook_carries_its_own_numbers(course, alone, monkeypatch):
    draw = pool.draw
    monkeypatch.setattr(pool, "draw", lambda *arguments: draw(*arguments, size=3))
    regcourse(course, "build", "--personal")
    archive, name = course / "release" / "seance5.zip", "ex4_equation_normale"
    handout = unzipped(archive)
    assert not [name for name in handout if "/" in name]
    assert_no_leak(course, "seance5", handout)
    inside = opened_out({"ex4.ipynb": handout[f"{name}.ipynb"]})
    assert [path for path in inside if path.endswith(".json")] == [f"donnees/{name}.json"]
    sets = json.loads(inside[f"donnees/{name}.json"])
    copy = solved(archive, ROOT / "source" / "seance5" / f"{name}.ipynb")
    copy.fill({"identifiant": "identifiant = awa"}).add("donnees", "print(y.tolist())")
    assert str(sets[draw_number("awa", name, len(sets))]["y"]["array"]) in alone(copy)
    hand_in(course, "awa", copy)
    regcourse(course, "grade", "seance5")
    assert automatic(exported(course)["awa"], "ex4") == FULL


def test_an_older_folder_does_not_shadow_it_and_running_it_again_forgets_nothing(small, alone, tmp_path):
    (tmp_path / "regression_tutor").mkdir()
    (tmp_path / "regression_tutor" / "__init__.py").write_text("STALE = True")
    copy = ex4(small)
    imported_first = "import sys; sys.path.insert(0, ''); sys.modules.pop('regression_tutor', 0)\n"
    copy.add("titre", f"{imported_first}from regression_tutor import STALE")
    copy.add("donnees", copy.cell(TOOLBOX)["source"])
    assert "y_moy : réponse enregistrée (4,2)" in alone(copy, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["regression_tutor"]


def test_the_teachers_files_come_along_and_an_ordinary_notebook_stays_as_it_is(alone, tmp_path):
    course = new_course(tmp_path / "course")
    set_up = "import regression_tutor as tutor\nfrom lecture import total"
    for name, first in (("guided", set_up), ("plain", "from lecture import total")):
        cells = cell("setup", first), answer("answer", "n = total()"), check("test", "assert n == 7")
        write_source(course, "own", name, *cells)
    folder = course / "source" / "own"
    (folder / "donnees").mkdir()
    (folder / "donnees" / "mesures.csv").write_text("3,4")
    (folder / "lecture.py").write_text(
        "def total():\n    return sum(map(int, open('donnees/mesures.csv').read().split(',')))\n"
        "def later():\n    import pandas\n"
    )
    regcourse(course, "build")
    archive = course / "release" / "own.zip"
    assert unzipped(archive)["plain.ipynb"] == (course / "release" / "own" / "plain.ipynb").read_bytes()
    assert "donnees/mesures.csv" in unzipped(archive)
    copy = taken_from(archive, "guided").fill({"answer": "print('total', total())"}).remove("test")
    assert "import numpy, pandas\n" in copy.cell(TOOLBOX)["source"], "for Pyodide to load"
    assert "total 7" in alone(copy)
    (tmp_path / "theirs" / "donnees").mkdir(parents=True)
    (tmp_path / "theirs" / "donnees" / "mesures.csv").write_text("1,1")
    assert "total 2" in alone(copy, tmp_path / "theirs")


def test_a_notebook_may_reach_our_packages_through_the_teachers_module():
    cells = [{"cell_type": "code", "source": "from outils import *"}]
    folder = {"regression_tutor/__init__.py": b"", "outils.py": b"import regression_tutor as tutor"}
    folded = toolbox.fold(folder | {"a.ipynb": json.dumps({"cells": cells, "metadata": {}}).encode()})
    assert {"regression_tutor/__init__.py", "beside/outils.py"} < opened_out(folded).keys()


def test_trimming_changes_no_code():
    def code(source):
        tree = ast.parse(source)
        for node in ast.walk(tree):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
                del node.body[0]
        return ast.dump(tree)

    modules = {name: text for name, text in handout.common_files(FOR_LESSONS).items() if name.endswith(".py")}
    assert {name: code(text) for name, text in trimmed(modules).items()} == {
        name: code(text) for name, text in modules.items()
    }


def test_the_same_sources_give_the_same_small_cell(small, course):
    regcourse(course, "build")
    assert ex4(course).cell(TOOLBOX) == ex4(small).cell(TOOLBOX)
    assert len(ex4(course).cell(TOOLBOX)["source"]) < 80_000


def test_every_folded_cell_is_folded_on_colab_too(small):
    folded = [each for each in ex4(small).cells if each["metadata"].get("jupyter", {}).get("source_hidden")]
    assert {TOOLBOX, "preparation", "tableau"} <= {each["id"] for each in folded}
    assert {each["metadata"]["cellView"] for each in folded} == {"form"}


def _cut(source):
    return source[:-20_000], source[-20_000:]


EDITS = {
    "as it came": lambda source: [source],
    "windows line ends": lambda source: [source.replace("\n", "\r\n")],
    "code inside": lambda source: [source.replace("    import base64", SABOTAGE)],
    "another build": lambda source: [re.sub(r"(?m)^    (?!import).*\n", "", source).replace("Z", "Q")],
    "release 0.3": lambda source: [
        source.replace("_course_tools", "_outils_du_cours").replace("packed_tools", "paquet")
    ],
    "in English": lambda source: [re.sub("@title .*", "@title Course tools: run this cell first.", source)],
    "in a third language": lambda source: [re.sub("@title .*", "@title Herramientas del curso", source)],
    "renamed": lambda source: [source.replace("_course_tools", "outils")],
    "no title": lambda source: [source.split("\n", 1)[1]],
    "commented out": lambda source: [re.sub("(?m)^", "# ", source)],
    "reformatted": lambda source: [re.sub(r'\("(\S{999,})"\)', r"(\n    '\1',\n)", source)],
    "blank lines": lambda source: [source.replace("\n", "\n\n")],
    "enter pressed": lambda source: ["\n".join(_cut(source))],
    "split": _cut,
    "split in the function": lambda source: re.split("(?=    folder = )", source),
    "cut short": lambda source: [_cut(source)[0]],
    "pasted twice": lambda source: [f"{source}\n{source}"],
}


def _read(source):
    return SubmittedCell.from_json({"cell_type": "code", "source": source}).source


@pytest.mark.parametrize("edit", EDITS)
def test_only_the_students_lines_are_left_of_the_cell(small, edit):
    theirs = "def aide(x):\n    import os\n\n    return x\ny_moy = 4,2"
    pieces = EDITS[edit](ex4(small).cell(TOOLBOX)["source"])
    for piece in pieces:
        assert _read(piece) == ""
        assert _read(f"{piece}\n{theirs}") == theirs
    assert _read(f"{theirs}\n{pieces[0]}") == theirs


def test_a_pasted_picture_or_a_long_line_is_no_toolbox():
    picture = base64.b64encode(random.Random(0).randbytes(300_000)).decode()
    for source in (
        f"![mon_image-1](data:image/png;base64,{picture})\n",
        "-" * 5000,
        "def f(paquet):\n  pass\n",
    ):
        assert _read(source) == source


def test_it_is_never_run_nor_taken_for_work_and_lines_added_to_it_count(course, tmp_path):
    def toolbox_of(copy):
        return copy.cell(TOOLBOX)["source"]

    edited = ex4(course).replace(TOOLBOX, "    import base64", SABOTAGE)
    moved = ex4(course)
    moved.add("c-reponse", toolbox_of(edited)).remove(TOOLBOX)
    for each in moved.cells:
        each["metadata"] = {}
        del each["id"]
    helper = ex4(course).fill({"d-reponse": "def ajuster(x, y):\n    return aide(x, y, 1)"})
    helper.fill({TOOLBOX: f"{toolbox_of(helper)}\nfrom numpy import polyfit as aide"})
    merged = ex4(course)
    merged.fill({"preparation": f"{toolbox_of(edited)}\n{merged.cell('preparation')['source']}"})
    blank = taken_from(course / "release" / "seance5.zip", "ex4").replace(TOOLBOX, "Z", "Q")
    hand_in(course, "beside", {"ex4.ipynb": ex4(course).bytes(), "vierge.ipynb": blank.bytes()})
    for student, copy in {"edited": edited, "moved": moved, "helper": helper, "merged": merged}.items():
        hand_in(course, student, copy)
    regcourse(course, "grade", "seance5")
    assert [automatic(row, "ex4") for row in exported(course).values()] == [FULL] * 5
    assert "locked cell" not in regcourse(course, "status", "seance5").text
    assert not [path for path in course.glob("autograded/*/*/*.ipynb") if "packed_tools" in path.read_text()]

    shutil.rmtree(course / "submitted")
    (course / "nbgrader_config.py").write_text('c.CourseDirectory.course_id = "regression"')
    hand_in(course, "plain", ex4(course).replace(TOOLBOX, "Z", "Q"))
    run(course, "nbgrader", "autograde", "seance5")
    assert sum(score or 0 for key, score in stored_marks(course).items() if key[0] == "plain") == FULL
