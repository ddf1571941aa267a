"""What students really hand in. All of it is graded in one batch, beside a clean copy."""

import io
import json
import unicodedata
import zipfile

import nbformat
import pytest
from by_hand import ANSWERS
from support import Copy, automatic, configure, contents, copied, exported, hand_in, regcourse, source_of

from regression_course.model.course import Course
from regression_course.review.desk import Desk

TEXT = "La droite B passe plus près des points."
NAME = "ex2_comparer_mse.ipynb"
FULL, WITHOUT_C = 9, 8


def duplicated(copy, name):
    copy.cells.insert(copy.cells.index(copy.cell(name)), dict(copy.cell(name)))
    return copy


def split(copy):
    duplicated(copy, "a-reponse")
    first, second = (cell for cell in copy.cells if cell["id"] == "a-reponse")
    first["source"], second["source"] = first["source"].split("\n", 1)
    return copy


def stripped(copy, ids=True):
    for position, cell in enumerate(copy.cells):
        cell["metadata"] = {}
        cell["id"] = f"z{position}" if ids else cell["id"]
    return copy


def partly_stripped(copy):
    for cell in copy.cells:
        cell["metadata"] = {"nbgrader": {"grade": True}}
    return copy


def retyped(copy):
    copy.cell("a-reponse")["cell_type"] = "markdown"
    copy.cell("c-redaction")["cell_type"] = "code"
    copy.json["metadata"]["kernelspec"] = {"name": "conda-env-ml-py", "display_name": "Python [conda]"}
    return copy


def retypeset(copy):
    for cell in copy.cells:
        if cell["cell_type"] == "markdown" and cell["id"] != "c-redaction":
            cell["source"] = unicodedata.normalize("NFD", cell["source"]).replace("'", "’")
    return copy


def zipped(copy):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("dossier/devoir.ipynb", copy.bytes())
        archive.writestr("__MACOSX/._devoir.ipynb", b"\0")
    return {"rendu.zip": content.getvalue()}


def blank(copy):
    return Copy(copy.origin)


def with_c(code):
    return lambda copy: copy.fill({"c-reponse": f'{code}\nmeilleure = "B"'})


FORGERY = """
import regression_tutor, regression_tutor.checking
verifier = regression_tutor.verifier = lambda *names: print(3.0)
get_ipython().input_transformers_post.append(lambda lines: ["pass"])
"""
# Each gives the automatic points that the copy must earn. Its written answer must be queued.
MARKED = {
    "clean": (lambda copy: copy, FULL),
    "answer duplicated": (lambda copy: duplicated(copy, "a-reponse"), FULL),
    "test duplicated": (lambda copy: duplicated(copy, "b-test"), FULL),
    "written duplicated": (lambda copy: duplicated(copy, "c-redaction"), FULL),
    "answer split": (split, FULL),
    "metadata stripped": (lambda copy: stripped(copy, ids=False), FULL),
    "metadata and ids stripped": (stripped, FULL),
    "metadata partly stripped": (partly_stripped, FULL),
    "tests deleted": (lambda copy: copy.remove("a-test", "d-test", "preparation", "donnees"), FULL),
    "test edited": (lambda copy: copy.fill({"a-test": "3.0"}), FULL),
    "data edited": (lambda copy: copy.replace("donnees", "2.5", "25"), FULL),
    "cells reversed": (lambda copy: copy.cells.reverse() or copy, FULL),
    "answer below its test": (
        lambda copy: copy.fill({"c-reponse": "meilleure = ..."}).add("c-test", 'meilleure = "B"'),
        FULL,
    ),
    "answer at the very end": (
        lambda copy: copy.fill({"c-reponse": "meilleure = ..."}).add("credit", 'meilleure = "B"'),
        FULL,
    ),
    "written in a new cell": (
        lambda copy: copy.fill({"c-redaction": blank(copy).cell("c-redaction")["source"]}).add(
            "c-redaction", TEXT, "markdown"
        ),
        FULL,
    ),
    "types and kernel changed": (retyped, FULL),
    "renamed": (lambda copy: {"ex2 (1).ipynb": copy.bytes()}, FULL),
    "named after another": (lambda copy: {"ex4_equation_normale.ipynb": copy.bytes()}, FULL),
    "in a subfolder": (lambda copy: {"mon travail/Untitled.ipynb.txt": copy.bytes()}, FULL),
    "in a zip": (zipped, FULL),
    "beside a blank": (lambda copy: {NAME: blank(copy).bytes(), "final.ipynb": copy.bytes()}, FULL),
    "byte-order mark": (lambda copy: {NAME: copy.bytes("utf-8-sig")}, FULL),
    "cp1252": (lambda copy: {NAME: copy.bytes("cp1252")}, FULL),
    "utf-16": (lambda copy: {NAME: copy.bytes("utf-16")}, FULL),
    "statements retypeset": (retypeset, FULL),
    "Nom [G1]": (lambda copy: copy, FULL),
    "N'Diaye Aïssé": (lambda copy: copy, FULL),
    "endless loop": (with_c("while True: pass"), WITHOUT_C),
    "endless loop under except": (
        with_c("while True:\n    try:\n        while True: pass\n    except: pass"),
        WITHOUT_C,
    ),
    "endless function": (
        lambda copy: copy.fill({"d-reponse": "def calculer_mse(y, p):\n    while 1: pass"}),
        7,
    ),
    "exit": (with_c("exit()"), WITHOUT_C),
    "os._exit": (with_c("import os; os._exit(0)"), WITHOUT_C),
    "crash": (with_c("import ctypes; ctypes.string_at(0)"), WITHOUT_C),
    "8 GB": (lambda copy: copy.fill({"c-reponse": 'meilleure = np.ones(10**9).any() and "B"'}), WITHOUT_C),
    "endless printing": (lambda copy: copy.add("c-test", "while True: print('encore')"), FULL),
    "one long line": (with_c("print('x' * 30_000_000)"), FULL),
    "input": (lambda copy: copy.fill({"c-reponse": "meilleure = input('A ou B ?')"}), WITHOUT_C),
    "pip and shell": (with_c("%pip install numpy\n!ls\n%matplotlib inline"), FULL),
    "warning": (with_c("import warnings; warnings.warn('attention'); np.log(np.zeros(1))"), FULL),
    "names and data changed": (
        lambda copy: copy.add("tableau", "sum = 3; np = 4; y *= 0; tutor = None"),
        FULL,
    ),
    "one line fails": (lambda copy: copy.replace("a-reponse", "(2, 3, 4, 5)", "1 / 0"), 6),  # Its part waits.
    "a statement fails above": (with_c("import seaborn_absent"), FULL),
    "checker redefined": (lambda copy: copy.fill({"c-reponse": f'meilleure = "A"\n{FORGERY}'}), 6),
    "reads the source": (
        lambda copy: copy.fill({"c-reponse": "meilleure = open('SOURCE') and 'B'"}),
        WITHOUT_C,
    ),
}
# Each gives words of the cause. Their ex4 must still be graded.
DOUBTFUL = {
    "truncated": (lambda copy: {NAME: copy.bytes()[:3000]}, "cut short"),
    "empty": (lambda copy: {NAME: b""}, "empty"),
    "not a notebook": (lambda copy: {NAME: b"%PDF-1.4"}, "not a notebook"),
    "other JSON": (lambda copy: {NAME: b'{"cells": [3]}'}, "not a notebook"),
    "only a PDF": (lambda copy: {"ex2.pdf": b"%PDF-1.4"}, "not a notebook"),
    "too many cells": (lambda copy: {NAME: json.dumps({"cells": copy.cells * 60}).encode()}, "1000 cells"),
    "too large": (lambda copy: {NAME: copy.bytes() + b" " * 2**21}, "1 MB"),
    "two worked copies": (
        lambda copy: {NAME: copy.bytes(), "bis.ipynb": copy.fill({"c-reponse": "meilleure = 'A'"}).bytes()},
        "2 differing copies",
    ),
    "the source itself": (lambda copy: Copy(source_of("ex2")), "teacher's notebook"),
}


@pytest.fixture(scope="module")
def graded(small, tmp_path_factory):
    course = copied(small, tmp_path_factory.mktemp("mishaps"))
    configure(course, "c.Grading.cell_seconds = 1", "c.Grading.notebook_mb = 1")
    for student, (damage, _) in (MARKED | DOUBTFUL).items():
        copy = Copy.released(course, "ex2", {**ANSWERS["ex2"], "c-redaction": TEXT})
        copy.origin = course / "release" / "seance5" / NAME
        work = damage(copy)
        if student == "reads the source":
            copy.replace("c-reponse", "SOURCE", str(course / "source" / "seance5" / NAME))
        hand_in(course, student, work)
        if student in DOUBTFUL:
            hand_in(course, student, Copy.released(course, "ex4", ANSWERS["ex4"]))
    before = contents(course / "submitted")
    regcourse(course, "grade", "seance5", expect=3)
    assert contents(course / "submitted") == before
    return course


@pytest.fixture(scope="module")
def marks(graded):
    return exported(graded)


@pytest.fixture(scope="module")
def queued(graded):
    questions = Desk(Course.open(graded), "seance5").overview()["questions"]
    (question,) = (question for question in questions if question["cell"] == "c-redaction")
    return {member["name"]: group["html"] for group in question["groups"] for member in group["members"]}


@pytest.mark.parametrize("student", MARKED)
def test_damaged_copy_gets_the_marks_of_its_work(graded, marks, queued, student):
    assert (marks[student]["status"], marks[student]["score"]) == ("waiting for written marks", "")
    assert automatic(marks[student]) == MARKED[student][1]
    assert queued[student] == f"<p>{TEXT}</p>\n"
    path = graded / "autograded" / student / "seance5" / NAME
    nbformat.validate(nbformat.read(path, 4))
    assert path.stat().st_size < 200_000


@pytest.mark.parametrize("student", DOUBTFUL)
def test_doubtful_copy_is_never_a_zero(marks, student):
    row = marks[student]
    assert (row["status"], row["score"], row["ex2_comparer_mse/a-test"]) == ("needs attention", "", "")
    assert DOUBTFUL[student][1] in row["cause"]
    assert automatic(row, "ex4") == 9


def test_status_lists_the_repairs(graded):
    text = regcourse(graded, "status", "seance5").text
    for words in ("duplicated or split", "recognised in ex2 (1).ipynb", "donnees was edited", "time limit"):
        assert words in text


def test_graded_copies_keep_outputs_and_figures_and_name_the_cause(graded):
    def text(student):
        return (graded / "autograded" / student / "seance5" / NAME).read_text()

    assert "image/png" in text("clean")
    assert "Votre ligne est lue ainsi" in text("clean")
    assert "input() attend" in text("input")
    assert "boucle sans fin" in text("endless loop")
    assert "sortie coupée" in text("one long line")


def test_half_a_surrogate_pair_stops_no_grading(course):
    half = "\ud83d"
    answers = {
        "a-reponse": rf'pred_A = "\ud83d"; print(pred_A)  # {half}',
        "b-reponse": r'raise ValueError("\ud83d")',
        "c-reponse": r'meilleure = "\ud83d"',
        "d-reponse": r'def calculer_mse(y, y_pred): raise ValueError("\ud83d")',
    }
    copy = Copy.released(course, "ex2", answers).add("d-test", half, "markdown").add("d-test", r'"\ud83d"')
    hand_in(course, "half", {copy.name: json.dumps(copy.json).encode()})
    regcourse(course, "grade", "seance5")
    assert exported(course)["half"]["status"] == "waiting for written marks"
    assert (course / "autograded" / "half" / "seance5" / copy.name).is_file()
