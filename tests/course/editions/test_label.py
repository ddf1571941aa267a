import itertools
import os
import shutil

import nbformat
import pytest
from as_text import GUIDES_EXERCISE, convert, edited, labelled, with_few_sets
from nbgrader.nbgraderformat import read as read_with_nbgrader
from ordinary import USER_GUIDE, cell, new_course, write_source
from support import ROOT, Copy, contents, copied, regcourse

from regression_course.disk import files

KINDS = ("grade", "solution", "locked", "task")


def labels(path):
    found = (each["metadata"].get("nbgrader") for each in Copy(path).cells)
    return {label["grade_id"]: label.get("points") for label in found if label}


def types_and_points(path):
    """Text cells that follow one another count as one: `label` may cut them at a part."""
    found = [
        (each["cell_type"], [kind for kind in KINDS if label.get(kind)], label.get("points"))
        for each in Copy(path).cells
        for label in [each["metadata"].get("nbgrader", {})]
    ]
    text = ("markdown", ["locked"], None)
    return [each for key, run in itertools.groupby(found) for each in ([key] if key == text else run)]


def strip(path):
    copy = Copy(path)
    for rank, each in enumerate(copy.cells):
        each["metadata"].pop("nbgrader", None)
        each["id"] = f"cell{rank}"
    copy.save(path)


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("text"))
    path = convert(course)
    assert "no labels yet. Run `regcourse label seance6`" in regcourse(course, "build", expect=1).text
    said = regcourse(course, "label", "seance6").text
    assert "prevu-test           autograder tests, 2 points" in said
    assert "interpreter-written  manually graded answer, 1 point" in said
    assert regcourse(course, "build").text.startswith("seance6: 1 notebook, 3 points")
    return course, path


def test_the_guides_exercise_becomes_an_nbgrader_notebook_and_its_text_stays_home(sheet):
    course, path = sheet
    with path.open(encoding="utf-8") as file:
        nbformat.validate(read_with_nbgrader(file, 4))
    released = contents(course / "release" / "seance6")
    assert "ex1_loyers.md" not in released
    assert b"est-il cher" in released["ex1_loyers.ipynb"] and b"Oui" not in released["ex1_loyers.ipynb"]
    before = path.read_bytes()
    assert "nothing to label" in regcourse(course, "label", "seance6").text and path.read_bytes() == before


def test_ids_last_through_edits_of_the_text(sheet, tmp_path):
    course, before = copied(sheet[0], tmp_path), labels(sheet[1])
    new_question = (
        "Que représente la constante ?\n\n### BEGIN SOLUTION\nLe loyer de base.\n### END SOLUTION\n\n"
    )
    text = edited(
        *("## a) Prédire", "## a) Le loyer attendu"),
        *('verifier("prevu", "residu")', 'verifier("residu", "prevu")'),
        *("## b) Interpréter (1 point)\n\n", f"## b) Interpréter (3 points)\n\n{new_question}"),
        *("Oui : son", "Oui, car son"),
    )
    copy = Copy(labelled(course, text))
    assert "Oui, car" in copy.cell("interpreter-written")["source"]
    assert "Le loyer attendu" in copy.cell("predire-text")["source"]
    after = labels(course / "source" / "seance6" / copy.name)
    assert before.items() <= after.items() and after["interpreter-written-2"] == 2


def test_ids_last_through_a_renaming(sheet, tmp_path):
    course, text = copied(sheet[0], tmp_path), edited("b) Interpréter", "b) Conclure")
    shutil.rmtree(course / "source" / "seance6")
    assert labels(labelled(course, text, "ex2_loyers")) == labels(sheet[1])


def test_a_notebook_whose_name_picks_personal_numbers_keeps_it(sheet, tmp_path):
    course = copied(sheet[0], tmp_path)
    with with_few_sets():
        regcourse(course, "build", "--personal")
        shutil.rmtree(course / "source" / "seance6")
        labelled(course, name="ex2_loyers")
        assert "Name it ex1_loyers again" in regcourse(course, "build", expect=1).text
        (course / "personal" / "seance6.json").unlink()
        regcourse(course, "build")


def test_labels_that_are_there_stay_and_points_come_from_headings(tmp_path):
    solution = "### BEGIN SOLUTION\n{}\n### END SOLUTION"
    path = write_source(
        new_course(tmp_path),
        "hw",
        "n",
        cell("a", "## Squares (7 marks)", "markdown"),
        cell("b", solution.format("x = 4")),
        cell("mine", "assert x", grade=True, locked=True, points=3),
        cell("c", "assert x > 0"),
        cell("d", "np.testing.assert_equal(x, 4)"),
        cell("e", "print(x)"),
        cell("f", "## Plot it [2 pts]", "markdown"),
        cell("g", solution.format("y = 1")),
        cell("h", "## Say\n=== BEGIN MARK SCHEME ===\nWell.\n=== END MARK SCHEME ===", "markdown"),
    )
    assert "1 point, by default" in regcourse(tmp_path, "label", "hw").text
    assert labels(path) == {
        "x-answer": None,
        "mine": 3,
        "squares-test": 2,
        "squares-test-2": 2,
        "y-program": 2,
        "say-task": 1,
    }


PART_A = GUIDES_EXERCISE.splitlines().index("## a) Prédire (2 points)") + 1
WRITTEN = GUIDES_EXERCISE[GUIDES_EXERCISE.index("### BEGIN SOLUTION\nOui") :]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ((WRITTEN, "\nOui, il est cher."), "or students would read it"),
        ((WRITTEN, "Oui.\n\n**Barème**\n\n- (1) Le dit."), "no question stands apart"),
        (("Oui : son", "```python\nx = 1\n```\n\nOui : son"), "starts a cell of its own"),
        (("cher.\n### END SOLUTION", "cher."), "has no `END SOLUTION`"),
        (("prevu = a *", "import regression_helpers\nprevu = a *"), "Import it in the hidden test"),
        (("- (0,5) Conclut", "- Conclut"), "its rubric has no points for 'Conclut"),
        (("## a)", "<<<<<<< HEAD\n## a)"), f"ex1_loyers.md, line {PART_A}: it holds a merge conflict"),
        (("- (0,5) Conclut", "- (1) Conclut"), "(interpreter-written has 1.5)"),
        pytest.param(("np.polyval", "np.polyvale"), "polyvale", marks=pytest.mark.thorough),
    ],
    ids=[
        "answer taken for text",
        "question inside its answer",
        "code in a model answer",
        "model answer with no end",
        "solution that uses the helpers",
        "rubric",
        "conflict",
        "too many points",
        "test that fails",
    ],
)
def test_what_cannot_be_labelled_is_refused_and_nothing_is_written(tmp_path, changes, words):
    convert(new_course(tmp_path), edited(*changes))
    before = contents(tmp_path / "source")
    assert words in regcourse(tmp_path, "label", "seance6", expect=1).text
    assert contents(tmp_path / "source") == before


@pytest.mark.parametrize(
    "changes",
    [
        ("Oui : son", "Oui.\n\n\nEn effet.\n\n\nSon"),
        ("\n**Barème**", "### END SOLUTION\n\n\n**Barème**", "cher.\n### END SOLUTION", "cher."),
        ("Ce logement de", "<!-- Oui\n\n\nOui -->\nCe logement de"),
    ],
    ids=["model answer", "above its rubric", "comment"],
)
def test_two_blank_lines_do_not_cut_what_is_hidden(sheet, tmp_path, changes):
    assert labels(labelled(new_course(tmp_path), edited(*changes))) == labels(sheet[1])
    regcourse(tmp_path, "build")
    released = (tmp_path / "release" / "seance6" / "ex1_loyers.ipynb").read_text("utf-8")
    assert not [words for words in ("Oui", "En effet", "Conclut") if words in released]


def test_a_notebook_whose_text_is_gone_does_not_go_out(sheet, tmp_path):
    course = copied(sheet[0], tmp_path)
    (course / "source" / "seance6" / "ex1_loyers.md").unlink()
    for command in ("label", "build", "print"):
        assert "ex1_loyers.md, which is gone" in regcourse(course, command, "seance6", expect=1).text


@pytest.mark.thorough
def test_a_refusal_names_the_line_of_the_text(tmp_path):
    labelled(new_course(tmp_path), edited("se loue <<loyer>>", "se loue <<loier>>"))
    said = regcourse(tmp_path, "build", expect=1).text
    assert f"ex1_loyers.md, from line {PART_A}:" in said and "<<loier>> fails" in said
    assert len(said.splitlines()) == 1


@pytest.mark.parametrize(
    ("change", "is_saved_since"),
    [(("Calculez", "Donnez"), False), (("Calculez", "Donnez"), True), (('["draw"]', '["screen"]'), False)],
    ids=["words", "notebook saved since", "tag"],
)
def test_no_edition_is_made_from_a_notebook_behind_its_text(sheet, tmp_path, change, is_saved_since):
    course = copied(sheet[0], tmp_path)
    text = course / "source" / "seance6" / "ex1_loyers.md"
    text.write_text(GUIDES_EXERCISE, "utf-8")  # Saved again, with no change.
    regcourse(course, "label", "seance6")
    text.write_text(edited(*change), "utf-8")
    if is_saved_since:
        os.utime(text, (0, 0))
    files.write(course / "exams" / "partiel.toml", 'title = "P"\nparts = ["seance6/ex1"]')
    for command in [
        *("label seance6", "build", "build --practice", "build --web"),
        *("print seance6", "quiz seance6 -o quiz.xml", "exam partiel"),
    ]:
        assert "ex1_loyers.md has changed" in regcourse(course, *command.split(), expect=1).text, command


def test_every_edition_names_a_text_that_has_no_notebook(sheet, tmp_path):
    course = copied(sheet[0], tmp_path)
    (course / "source" / "seance6" / "ex2.md").write_text(GUIDES_EXERCISE, "utf-8")
    for command in ("build", "print seance6", "quiz seance6 -o quiz.xml --versions 0"):
        assert "Warning: ex2.md has no notebook yet" in regcourse(course, *command.split()).text


def test_a_notebook_exported_as_markdown_is_not_behind_it(tmp_path):
    code = "### BEGIN SOLUTION\nprint(1)\n### END SOLUTION"
    path = write_source(new_course(tmp_path), "hw", "n", cell("a", code, solution=True))
    path.with_suffix(".md").write_text(f"```python\n{code}\n```\n\n    1\n")
    regcourse(tmp_path, "label", "hw")
    path.with_suffix(".md").write_text(f"```python\n{code}\n```\n\n    2\n")
    regcourse(tmp_path, "build")


@pytest.mark.parametrize(
    "pattern",
    [
        "seance5/ex2*",
        *(
            pytest.param(f"{each.name}/*", marks=pytest.mark.thorough)
            for each in sorted(ROOT.glob("source/*"))
        ),
    ],
)
def test_the_courses_notebooks_get_their_types_and_points_back(tmp_path, pattern):
    originals = [path for path in ROOT.glob(f"source/{pattern}") if path.is_file()]
    folder = new_course(tmp_path) / "source" / originals[0].parent.name
    folder.mkdir(parents=True)
    for original in originals:
        shutil.copy(original, folder)
    for path in folder.glob("*.ipynb"):
        strip(path)
    regcourse(tmp_path, "label", folder.name)
    for original in (path for path in originals if path.suffix == ".ipynb"):
        assert types_and_points(folder / original.name) == types_and_points(original), original.name


def test_nbgraders_sample_gets_its_points_back_once_its_solutions_are_marked_off(tmp_path):
    original = USER_GUIDE / "source" / "ps1" / "problem1.ipynb"
    (folder := new_course(tmp_path) / "source" / "ps1").mkdir(parents=True)
    Copy(original).save(path := folder / original.name)
    strip(path)
    assert "or students would read it" in regcourse(tmp_path, "label", "ps1", expect=1).text
    copy = Copy(original)
    for name in ("sum_of_squares_equation", "sum_of_squares_application"):
        copy.fill({name: f"### BEGIN SOLUTION\n{copy.cell(name)['source']}\n### END SOLUTION"})
    copy.cells[-1]["source"] += "\n=== BEGIN MARK SCHEME ===\nAny will do.\n=== END MARK SCHEME ==="
    copy.save(path)
    strip(path)
    regcourse(tmp_path, "label", "ps1")
    assert [*labels(path).values()] == [*labels(original).values()][1:]  # It also locks a picture.
