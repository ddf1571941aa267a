"""It is an ordinary nbgrader course: nbgrader's own commands, kernels and Formgrader agree with ours."""

from collections import Counter

import pytest
from browsing import TOKEN, browser_page, serving
from by_hand import ANSWERS
from playwright.sync_api import expect
from support import (
    EACH_ASSIGNMENT,
    Copy,
    configure,
    copied,
    exported,
    graded_copies,
    hand_in,
    read_csv,
    regcourse,
    run,
    stored_marks,
)

from regression_course.demo.classroom import simulate
from regression_course.model.course import Course
from regression_course.model.master import Master

EX2 = "ex2_comparer_mse"
HOSTILE = "$x^2$ <script>alert(1)</script> <img src='http://127.0.0.1:9/x' onerror='alert(2)'>"


@pytest.mark.parametrize("assignment", EACH_ASSIGNMENT)
def test_same_marks_as_plain_nbgraders_kernel(built, tmp_path, assignment):
    ours = copied(built, tmp_path / "ours")
    opened = Course.open(ours)
    # The sheet is also worked by hand, with slips; a lab needs every cell run.
    skill = 0.75 if assignment == "seance5" else 1
    for person, work in simulate(opened, Master.load(opened, assignment), 1, skill):
        hand_in(ours, person.id, work, assignment)
    plain = copied(ours, tmp_path / "plain")
    (plain / "nbgrader_config.py").write_text('c.CourseDirectory.course_id = "regression"')
    regcourse(ours, "grade", assignment)
    run(plain, "nbgrader", "autograde", assignment)
    theirs = {key: score for key, score in stored_marks(plain).items() if key[2].endswith("-test")}
    assert {key[1] for key, score in theirs.items() if score} == {
        path.stem for path in opened.source_notebooks(assignment)
    }
    found = Counter()  # With the answers that wait for a person, which plain nbgrader cannot do.
    for copy in graded_copies(ours, assignment).values():
        for answer in copy.record.answers:
            found[copy.student, copy.notebook, answer.cell] += answer.points
    assert dict(found) == pytest.approx(theirs)
    assert all(stored_marks(ours)[key] in (None, score) for key, score in theirs.items())
    regcourse(ours, "feedback", assignment, "--solutions", "--force")
    (page,) = ours.glob(f"feedback/*/{assignment}/*.html")
    answers = sum(len(notebook.labels) for notebook in Master.load(opened, assignment).notebooks)
    assert page.read_text().count('<span class="verdict">') == answers


@pytest.mark.thorough
def test_nbgraders_own_cycle(course, tmp_path):
    exchange, home = tmp_path / "exchange", tmp_path / "student"
    exchange.mkdir(mode=0o777)
    home.mkdir()
    shared = [f"c.Exchange.root = {str(exchange)!r}", f"c.Exchange.cache = {str(tmp_path / 'cache')!r}"]
    configure(course, *shared)
    configure(home, *shared, 'c.CourseDirectory.course_id = "regression"')
    run(course, "nbgrader", "generate_assignment", "seance5", "--force")
    run(course, "nbgrader", "release_assignment", "seance5")
    run(home, "nbgrader", "fetch_assignment", "seance5")
    path = home / "seance5" / f"{EX2}.ipynb"
    printing = "from IPython.display import HTML\ndisplay(HTML('<script>alert(3)</script>'))\nmeilleure = 'A'"
    Copy(path).fill({**ANSWERS["ex2"], "c-redaction": HOSTILE, "c-reponse": printing}).save(path)
    assert "Success" in run(home, "nbgrader", "validate", path)
    run(home, "nbgrader", "submit", "seance5")
    run(course, "nbgrader", "collect", "seance5")
    run(course, "nbgrader", "autograde", "seance5")
    (student,) = exported(course)
    by_command = stored_marks(course)
    assert sum(filter(None, by_command.values())) == 8
    run(course, "nbgrader", "export")
    (row,) = read_csv(course / "grades.csv")
    assert (row["assignment"], row["status"], row["score"]) == ("seance5", "waiting for written marks", "")

    hand_in(course, "button", Copy(path))
    with serving(course, "regcourse", "review", "seance5") as address, browser_page(address) as page:
        page.goto(f"{address}review/seance5?token={TOKEN}")
        page.goto(f"{address}formgrader/manage_submissions/seance5")
        page.locator("tr", has_text="button").locator(".autograde a").click()
        expect(page.locator(".modal")).to_contain_text("Successfully autograded")
        assert {key[1:]: score for key, score in stored_marks(course).items() if key[0] == "button"} == {
            key[1:]: score for key, score in by_command.items()
        }
        copies = page.request.get(f"{address}formgrader/api/submitted_notebooks/seance5/{EX2}").json()
        page.goto(
            f"{address}formgrader/submissions/{next(c['id'] for c in copies if c['student'] == student)}"
        )
        expect(page.locator("math mfrac").first).to_be_visible()
        expect(page.locator("img[src^='data:image/png']").first).to_be_visible()
        expect(page.get_by_text("<script>alert(1)</script>")).to_be_visible()
        page.wait_for_load_state("networkidle")
        with page.expect_response(lambda response: response.url.endswith("/review-formgrader")):
            page.locator("#c-redaction").fill("0,5")
            page.keyboard.press("Tab")
    assert exported(course)[student]["score"] == "8.5"

    run(course, "nbgrader", "generate_feedback", "seance5")
    run(course, "nbgrader", "release_feedback", "seance5")
    run(home, "nbgrader", "fetch_feedback", "seance5")
    (returned,) = home.glob(f"seance5/feedback/*/{EX2}.html")
    assert "8,5 points sur 19" in returned.read_text()
    assert "ref.mark" not in returned.read_text()
