import re
from pathlib import Path

import pytest
from exams import PARTIEL
from support import SOURCES, prepared, regcourse, source_of

from regression_course.editions.exam import exam_file
from regression_course.editions.exam.exam_file import FileLine, ListedExercise
from regression_course.editions.exam.selection import select
from regression_course.editions.versions import Variant
from regression_course.model.course import Course
from regression_course.model.errors import CourseError

ON_LINES = """\
title = "Partiel"  # "seance5/ex9"
total = 20
parts = [
    "seance5/ex4",  # "mais/m3"
    "mais/m3:a",
]
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"Partiel"', "“Partiel”", "line 1: .*straight quotes"),
        ('"Partiel"', '" "', "line 1: title cannot be"),
        ("total", "totale", "line 2: totale is no setting.*mean total"),
        ("20", "20,5", "line 2: .*has a point"),
        ("20", '"20"', "line 2: total cannot be '20'"),
        ("20", "nan", "line 2: total cannot be"),
        ("20", "-1", "line 2: total cannot be"),
        ("20", "20\ntotal = 10", "line 3: "),
        ("20", '20\nreminders = "non"', "line 3: reminders cannot be"),
        ('ex4",', 'ex4"', "line 5: .*commas"),
        ("]\n", "", "line 5: "),
        ("mais/m3:a", "mais/m9", "line 5: m9 is not in mais, which has: m3_"),
        ("mais/m3:a", "maïs/m3", "line 5: There is no assignment 'maïs'"),
        ("mais/m3:a", "m3", "line 5: write 'm3' like"),
        ("mais/m3:a", "../source/mais/m3", "line 5: write"),
        ("m3:a", "m3:", "line 5: write"),
        ("m3:a", "m3:a,a", "line 5: .* a twice"),
        ("mais/m3:a", "seance5/ex4:a", "line 5: .* is there twice"),
        ("title", "# title", "line 6: the file ends with no title"),
    ],
)
def test_a_mistake_is_named_with_its_line(sat, old, new, message):
    (sat / "exams" / "partiel.toml").write_text(ON_LINES.replace(old, new, 1), "utf-8")
    with pytest.raises(CourseError, match=f"exams/partiel.toml, {message}"):
        exam_file.read(Course.open(sat), "partiel")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_the_file_may_be_saved_by_any_editor(sat, encoding):
    clean = exam_file.read(Course.open(sat), "partiel")
    typed = (
        PARTIEL.replace("\n", "\r\n")
        .replace("a,b,c", " A, b ; c)")
        .replace("m3", "m3_analyse_variance.ipynb")
    )
    (sat / "exams" / "partiel.toml").write_bytes(typed.encode(encoding))
    assert exam_file.read(Course.open(sat), "exams/partiel.toml") == clean


def selected(path, letters=""):
    solved = prepared(path)[1]
    return select(
        ListedExercise(Path(path), list(letters), FileLine("x.toml", 4)), Variant(0, solved, solved)
    )


@pytest.mark.parametrize(
    ("letters", "message"),
    [
        ("ac", "part c of seance5/ex4_equation_normale needs part b, which is left out: it uses a"),
        ("b", "part b .* needs part a"),
        ("ad", "part d .* needs a computer. On paper, it has a, b, c"),
        ("az", "part z .* does not exist"),
    ],
)
def test_a_part_that_cannot_stand_is_refused_by_name(letters, message):
    with pytest.raises(CourseError, match=f"x.toml, line 4: {message}"):
        selected(source_of("ex4"), letters)


@pytest.mark.thorough
def test_every_exercise_on_paper_can_be_set_whole_and_independent_parts_alone():
    for path in (path for path in SOURCES if path.parent.name != "tp"):
        assert selected(path).asked
    assert selected(source_of("r1"), "d").new_letters == {"d": "a"}
    assert selected(source_of("ex7"), "cd").new_letters == {"c": "a", "d": "b"}
    with pytest.raises(CourseError, match="part d .* needs part c"):
        selected(source_of("r2"), "abd")


def test_an_exam_and_an_assignment_do_not_mix(sat):
    for command in (["grade", "partiel"], ["collect", "partiel", "exams"]):
        assert "is an exam on paper" in regcourse(sat, *command, expect=1).text
    for command in (["quiz", "partiel", "-o", "q.xml"], ["build", "partiel"], ["print", "partiel"]):
        assert "no assignment 'partiel'" in regcourse(sat, *command, expect=1).text
    (sat / "source" / "mais").rename(sat / "source" / "partiel")
    assert "Rename exams/partiel.toml" in regcourse(sat, "exam", "partiel", expect=1).text
    assert "cannot both be called partiel" in regcourse(sat, "build", "partiel", expect=1).text


def test_mistakes_are_told_together_and_a_notebook_behind_its_text_is_one(sat):
    toml = sat / "exams" / "partiel.toml"
    toml.write_text(ON_LINES.replace("total", "totale").replace("ex4", "ex44").replace("m3:a", "m9"), "utf-8")
    assert re.findall(r"line (\d)", regcourse(sat, "exam", "partiel", expect=1).text) == ["2", "4", "5"]
    toml.write_text(ON_LINES.replace("m3:a", "m3:z"), "utf-8")
    source_of("ex4", sat).with_suffix(".md").write_text("```python\nimport regression_tutor\n```")
    said = regcourse(sat, "exam", "partiel", expect=1).text
    assert "line 4: ex4_equation_normale.md has changed" in said and "line 5: part z" in said
