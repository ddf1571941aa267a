"""`<<values>>` in a statement: every edition shows the numbers that its answers are marked on."""

import json
import re

import pypdf
import pytest
from alone import taken_from
from as_text import edited, labelled, with_few_sets
from ordinary import cell, new_course, write_source
from support import Copy, copied, exported, graded_copies, hand_in, regcourse

from regression_tutor.personal import draw_number

STATED = r"Un logement de (\d+) m² se loue (\d+) mille"
LINE = r"(\d+(?:\{?,\}?\d)?)(?:\\,|\s)*[x𝑥]\s*\+\s*(\d+)"


def residuals(text):
    """Worked out from each statement alone, as a student does."""
    lines, flats = re.findall(LINE, text), re.findall(STATED, text)
    return [
        round(int(rent) - float(re.sub(r"\D+", ".", a)) * int(area) - int(b), 1)
        for (a, b), (area, rent) in zip(lines, flats, strict=True)
    ]


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("values"))
    labelled(course)
    with with_few_sets():
        yield course


@pytest.mark.thorough
def test_the_common_handout_has_the_sheets_numbers(sheet):
    regcourse(sheet, "build", "--common")
    text = "\n".join(each["source"] for each in Copy.released(sheet, "ex1").cells)
    assert residuals(text) == [9] and "<<" not in text


def test_a_personal_statement_has_the_numbers_that_are_marked(sheet, alone, tmp_path):
    course = copied(sheet, tmp_path)
    regcourse(course, "build", "--personal")
    copy = taken_from(course / "release" / "seance6.zip", "ex1").fill({"identifiant": 'identifiant = "awa"'})
    assert not re.search("30 m²|<<", "".join(each["source"] for each in copy.cells))
    (residual,) = residuals(shown := alone(copy))
    own = json.loads((course / "personal" / "seance6.json").read_bytes())["pools"]["ex1_loyers"]
    assert re.search(STATED, shown)[1] == str(own[draw_number("awa", "ex1_loyers", 4)]["surface"]) != "30"
    rent = int(re.search(STATED, shown)[2])
    hand_in(
        course,
        "awa",
        copy.fill({"prevu-answer": f"prevu = {rent - residual}\nresidu = {residual}"}),
        "seance6",
    )
    regcourse(course, "grade", "seance6")
    assert exported(course, "seance6")["awa"]["score"] == "2.0"
    assert not graded_copies(course, "seance6")["awa", "ex1"].record.notes
    regcourse(course, "feedback", "seance6")
    (page,) = course.glob("feedback/awa/seance6/*.html")
    assert "Ce logement de … m²" in page.read_text("utf-8") and "30 m²" not in page.read_text("utf-8")


@pytest.mark.thorough
def test_practice_follows_its_new_numbers(sheet, alone, tmp_path):
    regcourse(sheet, "build", "--practice")
    copy = taken_from(sheet / "practice" / "seance6.zip", "ex1")
    assert residuals(alone(copy, tmp_path)) == [9]
    alone(copy.add("interpreter-written", "nouveaux_nombres()"), tmp_path)
    copy = taken_from(sheet / "practice" / "seance6.zip", "ex1")
    (residual,) = residuals(shown := alone(copy, tmp_path))
    assert "30 m² se loue 124" not in shown
    answers = f"residu = {residual}\nprevu = {int(re.search(STATED, shown)[2]) - residual}"
    assert "Réponses acquises : 2 sur 2" in alone(copy.fill({"prevu-answer": answers}), tmp_path)


@pytest.mark.thorough
def test_each_version_of_the_quiz_and_of_paper_has_its_own_numbers(sheet):
    regcourse(sheet, "quiz", "seance6", "-o", "quiz.xml", "--versions", "2", "--solutions")
    quiz = (sheet / "quiz.xml").read_text("utf-8")
    clozes = re.findall(r'(?s)<question type="cloze">.*?</question>', quiz)
    assert len({re.search(STATED, each).groups() for each in clozes}) == 2
    for cloze in clozes:
        assert f"e = {re.search(STATED, cloze)[2]} -" in cloze  # in its worked solution
    # Moodle draws the essay apart from the version that the student got.
    (essay,) = re.findall(r'(?s)<question type="essay">.*?</questiontext>', quiz)
    assert "est-il cher" in essay and not re.search(r"\d+ m²", essay)
    regcourse(sheet, "print", "seance6", "--versions", "2")
    stated = set()
    for path in sheet.glob("paper/seance6-v?-corrige.pdf"):
        key = " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(path).pages).split())
        stated.add(flat := re.search(STATED, key).groups())
        assert f"={flat[1]}−" in key.replace(" ", "") and f"Ce logement de {flat[0]} m²" in key
    assert len(stated) == 2


@pytest.mark.parametrize(
    ("cell_id", "old", "new", "words"),
    [
        pytest.param(
            "interpreter-text",
            "<<surface>>",
            "<<residu>>",
            "sees the variables of the provided cells",
            marks=pytest.mark.thorough,
        ),
        ("interpreter-text", "<<surface>>", "<<right>>", "sees the variables of the provided cells"),
        ("predire-text", "Prédire", "Prédire <<surface>>", "a heading is the same for everyone"),
        pytest.param(
            "prevu-test",
            "Remplacez x par la surface",
            "Prenez <<surface>>",
            "would read <<surface>>",
            marks=pytest.mark.thorough,
        ),
        pytest.param(
            "interpreter-written",
            "le logement est",
            "<<loyer>> est",
            "would read <<loyer>>",
            marks=pytest.mark.thorough,
        ),
        pytest.param(
            "predire-text",
            "mille francs.",
            "mille francs. ![](plan.png)",
            "with no picture or link",
            marks=pytest.mark.thorough,
        ),
    ],
    ids=["an answer", "a test's variable", "a heading", "a hint", "a rubric", "beside a picture"],
)
def test_a_value_that_cannot_be_filled_is_refused_by_cell(sheet, tmp_path, cell_id, old, new, words):
    path = copied(sheet, tmp_path) / "source" / "seance6" / "ex1_loyers.ipynb"
    Copy(path).replace(cell_id, old, new).save(path)
    said = regcourse(path.parents[2], "build", "--personal", expect=1).text
    assert f"ex1_loyers, cell {cell_id}:" in said and words in said


def test_a_value_computed_from_an_answer_is_refused(tmp_path):
    relay = "```python\ndouble = 2 * prevu\n```"
    labelled(
        new_course(tmp_path), edited("## b)", f"{relay}\n\n## b)", "de <<surface>> m² est", "<<double>> est")
    )
    assert "would give them away" in regcourse(tmp_path, "build", expect=1).text


@pytest.mark.thorough
def test_an_ordinary_notebook_keeps_its_text_and_is_warned(tmp_path):
    text = "Try `a <<b>> c`, then 1 << 2 >> 3, for <<size>> items."
    write_source(new_course(tmp_path), "hw", "n", cell("text", text, "markdown"))
    assert "Warning: n, cell text: students would read <<size>>" in regcourse(tmp_path, "build").text
    assert Copy(tmp_path / "release" / "hw" / "n.ipynb").cell("text")["source"] == text
