"""The sample assignment of nbgrader's user guide, unedited."""

import base64
import shutil

import pytest
from browsing import TOKEN, browser_page, serving
from desk_class import picture
from ordinary import USER_GUIDE, answer, cell, check, new_course, with_ps1, write_source
from playwright.sync_api import expect
from support import Copy, contents, exported, hand_in, regcourse, stored_marks

from regression_course.model.course import Course
from regression_course.review.desk import Desk

TASK = "cell-938593c4a215c6cc"


@pytest.fixture(scope="module")
def ps1(tmp_path_factory):
    course = with_ps1(new_course(tmp_path_factory.mktemp("ps1")))
    assert "2 notebooks, 13 points" in regcourse(course, "build").text
    regcourse(course, "grade", "ps1")
    return course


def test_automatic_points_are_nbgraders(ps1):
    marks = stored_marks(ps1)
    totals = {
        who: sum(mark or 0 for key, mark in marks.items() if key[0] == who) for who in ("hacker", "bitdiddle")
    }
    assert totals == {"hacker": 3, "bitdiddle": 1.5}
    assert marks["bitdiddle", "problem1", "sum_of_squares_application"] == 0  # Left as it was handed out.
    assert marks["hacker", "problem1", "sum_of_squares_application"] is None
    assert {row["status"] for row in exported(ps1, "ps1").values()} == {"waiting for written marks"}


def test_the_handout_is_nbgraders(ps1):
    handout = Copy(ps1 / "release" / "ps1" / "problem1.ipynb")
    assert handout.cell("squares")["source"].endswith("    # YOUR CODE HERE\n    raise NotImplementedError()")
    assert handout.cell("sum_of_squares_equation")["source"] == "YOUR ANSWER HERE"
    assert (
        "nbgrader" not in next(cell for cell in handout.cells if cell["source"] == "squares(10)")["metadata"]
    )
    assert sorted(path.name for path in (ps1 / "release" / "ps1").iterdir()) == [
        "jupyter.png",
        "problem1.ipynb",
        "problem2.ipynb",
    ]


def test_code_and_tasks_are_marked_in_both_pages_and_reach_the_feedback(ps1):
    with serving(ps1, "regcourse", "review", "ps1") as address, browser_page(address) as page:
        page.goto(f"{address}review/ps1?token={TOKEN}")
        page.get_by_role("button", name="problem1 · Part D").click()
        expect(page.locator("#answers")).to_contain_text("def hypotenuse(n):")
        expect(page.locator("#answers")).to_contain_text("13.45362404707371")  # What their code printed.
        expect(page.locator("#model")).to_contain_text("def pyramidal_number")
        page.keyboard.press("Space")
        page.keyboard.press("Enter")
        expect(page.locator("#progress-text")).to_contain_text("1 / ")
        page.get_by_role("button", name="problem1 · Part E").click()
        expect(page.locator("#prompt")).to_contain_text("State the formulae")
        expect(page.locator("#answers math")).to_be_visible()
        page.locator("#mark").fill("1,5")
        page.locator("#comment").fill("Il manque la somme arithmétique.")
        page.keyboard.press("Tab")
        expect(page.get_by_role("button", name="Il manque la somme")).to_be_visible()
        page.get_by_role("button", name="Save, and next").click()
        page.evaluate("queue")

        copies = page.request.get(f"{address}formgrader/api/submitted_notebooks/ps1/problem1").json()
        page.goto(
            f"{address}formgrader/submissions/{next(c['id'] for c in copies if c['student'] == 'bitdiddle')}"
        )
        page.wait_for_load_state("networkidle")
        expect(page.locator(f"#{TASK}")).to_have_value("1.5")
        for box, mark in ((TASK, "3"), ("sum_of_squares_application", "0,5")):
            with page.expect_response(lambda response: response.url.endswith("/review-formgrader")):
                page.locator(f"#{box}").fill(mark)
                page.keyboard.press("Tab")
    regcourse(ps1, "feedback", "ps1")
    hacker, bitdiddle = (
        (ps1 / "feedback" / who / "ps1" / "ps1.html").read_text() for who in ("hacker", "bitdiddle")
    )
    for words in ("def hypotenuse", ">2 / 2<", ">1,5 / 4<", "Il manque la somme arithmétique."):
        assert words in hacker
    assert ">3 / 4<" in bitdiddle and ">0,5 / 2<" in bitdiddle
    assert "pyramidal_number" not in hacker + bitdiddle


def test_autotest_lines_and_a_header(tmp_path):
    course = new_course(tmp_path, 'c.IncludeHeaderFooter.header = "source/header.ipynb"')
    shutil.copytree(USER_GUIDE / "source" / "ps1_autotest", course / "source" / "auto")
    shutil.copy(USER_GUIDE / "source" / "header.ipynb", course / "source")
    shutil.copy(USER_GUIDE / "autotests.yml", course)
    (course / "source" / "auto" / "problem2.ipynb").unlink()
    regcourse(course, "build")
    for student, power in (("right", 2), ("wrong", 3)):
        copy = Copy(course / "release" / "auto" / "problem1.ipynb")
        assert copy.cells[0]["source"].startswith("Before you turn this problem in")
        copy.fill({"squares": f"def squares(n):\n    return [i**{power} for i in range(1, n + 1)]"})
        hand_in(course, student, copy, "auto")
    regcourse(course, "grade", "auto")
    marks = stored_marks(course)
    assert [marks[student, "problem1", "correct_squares"] for student in ("right", "wrong")] == [1, 0]


def test_a_statements_pictures_show_with_its_prompt(tmp_path):
    course, attached, beside, secret = new_course(tmp_path), picture(10), picture(20), picture(30)
    asked = cell("asked", "Lisez la pente.\n\n![a](attachment:a.png) <img src='la%20droite.png'>", "markdown")
    answer = cell("why", "Voici : ![s](attachment:s.png)", "markdown", grade=True, solution=True, points=1)
    asked.attachments, answer.attachments = (
        {"a.png": {"image/png": attached}},
        {"s.png": {"image/png": secret}},
    )
    folder = write_source(course, "a", "n", asked, answer).parent
    (folder / "la droite.png").write_bytes(base64.b64decode(beside))
    regcourse(course, "build")
    hand_in(course, "awa", Copy(course / "release" / "a" / "n.ipynb").fill({"why": "Deux."}), "a")
    regcourse(course, "grade", "a")
    regcourse(course, "feedback", "a")
    page = (course / "feedback" / "awa" / "a" / "a.html").read_text()
    assert "Lisez la pente." in page and attached in page and beside in page
    assert "attachment:" not in page and secret not in page
    (question,) = Desk(Course.open(course), "a").overview()["questions"]
    assert question["pictures"] == [f"data:image/png;base64,{data}" for data in (attached, beside)]


def test_a_teachers_module_with_a_name_like_ours_leaves_the_notebook_ordinary(tmp_path):
    course, solution = new_course(tmp_path), "### BEGIN SOLUTION\nx = one\n### END SOLUTION"
    given = cell("given", "from regression_utils import one")
    path = write_source(course, "ps", "p", given, answer("a", solution), check("t", "assert x == 1"))
    path.with_name("regression_utils.py").write_text("one = 1")
    regcourse(course, "build")
    assert sorted(contents(course / "release" / "ps")) == ["p.ipynb", "regression_utils.py"]
    assert "nbgrader" not in Copy(course / "release" / "ps" / "p.ipynb").cell("given")["metadata"]
