"""Rubrics and points in both languages, merge conflicts, numbering, and cancelling an exercise."""

import json

import pytest
from ordinary import answer, cell, check, new_course, write_source
from support import ROOT, Copy, exported, hand_in, regcourse

from regression_course.editions import numbering, rubric
from regression_course.editions.clearing import Clearing
from regression_course.editions.guided import _blank_lines
from regression_course.editions.prepare import parse
from regression_course.model.cells import Part
from regression_course.model.course import Course
from regression_tutor import Number, Several

GIT_CONFLICT = "<<<<<<< HEAD\nmine\n=======\nours\n>>>>>>> upstream\n"


@pytest.mark.parametrize(
    "shown", ["(7 marks)", "(7 points)", "(7\u00a0pts)", "[7 Marks]", "(7,0 points)", "(7.0 pt)"]
)
def test_a_heading_shows_its_points_in_either_language(shown):
    assert Part.under(f"a) Slope {shown}") == Part(f"a) Slope {shown}", "a) Slope", 7)


@pytest.mark.parametrize(
    "lists",
    [
        "**Rubric**\n\n- (0.5) The sign.\n- (1) Its meaning.\n\n**Hints**\n\n- Look.",
        "**Barème\u00a0:**\n* (0,5) The sign.\n* (1 point) Its meaning.\n**Indice**\n* Look.",
        "### Hints\nLook.\n### Marking scheme (1.5 marks)\n1. [0.5] The sign.\n2. (1 mark) Its\n   meaning.",
        "__rubric__:\n\n- The sign. (0.5 marks)\n\n- Its meaning. [1 mark]\n\n**Hint:**\n\n- Look.\n",
    ],
)
def test_a_rubric_is_read_as_teachers_write_it(lists):
    model, lines, hints = rubric.split(f"It is negative.\n\n{lists}")
    assert (model, hints) == ("It is negative.", ["Look."])
    assert [(line.points, line.text) for line in lines] == [(0.5, "The sign."), (1, "Its meaning.")]


@pytest.mark.parametrize(
    ("text", "role", "words"),
    [
        ("Yes.\n\n**Rubric**\n\n- (1) Says so.", "written", "adds up to 1"),
        ("Yes.\n\n**Rubric**\n\n- (2) Says so.\n- Spells it.", "written", "no points for 'Spells it.'"),
        ("Yes.\n\n**Rubric**\n", "written", "is empty"),
        ("Yes.\n\n**Rubric** two for saying so.", "written", "alone on its line"),
        ("Yes.\n\n**Criteria**\n\n- (1) Says so.\n- (1) Says why.", "written", "need the heading"),
        ("Yes.\n\n**Rubric**\n\n- (2) Says so.", "text", "students would see '**Rubric**'"),
    ],
)
def test_a_rubric_that_cannot_be_read_or_would_go_out_is_refused(tmp_path, text, role, words):
    flags = {"grade": True, "solution": True, "points": 2} if role == "written" else {}
    write_source(new_course(tmp_path), "hw", "n", cell("why", text, "markdown", **flags))
    said = regcourse(tmp_path, "build", expect=1).text
    assert "n, cell why:" in said and words in said


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"source": f"Read.\n{GIT_CONFLICT}"}, "n, cell c: it holds"),
        ({"source": '<span style="color:red"><b><<<<<<< local</b></span>'}, "n, cell c: it holds"),
        ({"source": "mine\n>>>>>>> remote"}, "n, cell c: it holds"),
        ({"metadata": {"nbdime-conflicts": {"local_diff": []}}}, "n, cell c: its metadata"),
        (
            {"outputs": [{"output_type": "stream", "name": "stderr", "text": ["<<<<<<< local\n"]}]},
            "saved output",
        ),
        ("data.csv", "hw/data.csv, line 2"),
        ("README.md", "hw/README.md, line 2"),
        ("n.ipynb", "n.ipynb, line 2"),
    ],
)
def test_a_merge_conflict_goes_out_in_no_file(tmp_path, change, words):
    path = write_source(new_course(tmp_path), "hw", "n", cell("c", "pass"))
    if isinstance(change, str):
        path.with_name(change).write_text("{\n" + GIT_CONFLICT, newline="\r\n")
    else:
        notebook = json.loads(path.read_bytes())
        notebook["cells"][0] |= change
        path.write_text(json.dumps(notebook))
    for edition in ([], ["--practice"]):
        said = regcourse(tmp_path, "build", *edition, expect=1).text
        assert words in said and "merge conflict" in said
    assert not list(tmp_path.rglob("*.zip"))


def test_the_courses_numbering_is_sound_until_an_exercise_is_dropped_or_moved():
    course = Course.open(ROOT)
    clearing = Clearing(course)
    sheets = {
        name: [parse(path, clearing.open(path), clearing).notebook for path in course.source_notebooks(name)]
        for name in course.assignments()
    }
    assert [warning for name in sheets for warning in numbering.warnings(name, sheets[name])] == []
    order, *citations = numbering.warnings("seance5", [sheets["seance5"][n - 1] for n in (1, 2, 6, 3, 7)])
    assert "run 1, 2, 6, 3, 7" in order and "ex7_ridge_lasso, cell rappels" in order
    assert citations[0] == "ex7_ridge_lasso, cell rappels: it cites exercice 4, which seance5 lacks."
    assert all("exercice 4" in each for each in citations)


@pytest.mark.thorough
def test_the_build_says_what_is_out_of_order_or_gone(tmp_path):
    cited = "See exercises 1 and 2, [this](n2.ipynb), and exercise 9 of last week's sheet."
    write_source(new_course(tmp_path), "hw", "n1", cell("title", "# Exercise 1: Means", "markdown"))
    texts = ["# Exercise 3: Slopes", "## b) One", "## a) Two", cited]
    write_source(tmp_path, "hw", "n3", *(cell(f"t{n}", text, "markdown") for n, text in enumerate(texts)))
    said = regcourse(tmp_path, "build").text
    for words in ("run 1, 3", "t3: it cites exercise 2", "t3: it links to n2.ipynb", "its parts run b, a"):
        assert words in said
    assert said.count("Warning") == 4


def test_cancel_takes_a_whole_exercise_in_one_change(tmp_path):
    cells = [answer("a", "x = 1"), check("t1", "assert x == 1", 2), check("t2", "assert x > 0", 3)]
    for name in ("one", "two"):
        write_source(new_course(tmp_path), "hw", name, *cells)
    regcourse(tmp_path, "build")
    copies = {name: Copy(tmp_path / "release" / "hw" / f"{name}.ipynb") for name in ("one", "two")}
    hand_in(tmp_path, "awa", [copies["one"].fill({"a": "x = 2"}), copies["two"].fill({"a": "x = 0"})], "hw")
    regcourse(tmp_path, "grade", "hw")

    def mark():
        row = exported(tmp_path, "hw")["awa"]
        return float(row["score"]), float(row["max_score"])

    regcourse(tmp_path, "cancel", "hw", "two")
    assert mark() == (8, 10)
    regcourse(tmp_path, "undo", "hw", "1")
    assert mark() == (3, 10)
    regcourse(tmp_path, "cancel", "hw", "two", "--drop")
    assert mark() == (3, 5)
    assert "no points" in regcourse(tmp_path, "cancel", "hw", "one", "--drop", expect=1).text
    assert mark() == (3, 5)


def test_a_long_list_of_options_takes_few_lines_above_its_name():
    forms = {"slope": Number("Slope"), "kept": Several("Kept", *(f"variable {rank}" for rank in range(10)))}
    first, *comments, last = _blank_lines("slope = 1\nkept = []", forms)
    assert (first, len(comments), last) == ("slope = ...", 2, "kept = ...")
    assert all(f'"variable {rank}"' in "".join(comments) for rank in range(10))
