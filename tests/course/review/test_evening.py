"""From a French Moodle's zip to marks and feedback for Moodle."""

import csv
import zipfile

import openpyxl
import pytest
from browsing import TOKEN, browser_page
from by_hand import ANSWERS
from desk_class import leave
from playwright.sync_api import expect
from support import Copy, copied, exported, hand_in, regcourse

from regression_course.demo.downloads import WORKSHEET_HEADER
from regression_course.model.course import Course
from regression_course.review.desk import Desk

FORMULA, MARKUP = '=SUM(1,2) "Ba"', "<img src=x onerror=alert(1)> Sow"
SCRIPT = "<script>alert(2)</script> =1+1, $e^2$"
NAMES = {
    11: "Aïssatou N'Diaye",
    12: FORMULA,
    13: MARKUP,
    14: "Deux Copies",
    15: "Absent Fall",
    16: "Fichier Coupé",
}


def moodle_files(course):
    def copies(text, **changes):
        ex2 = Copy.released(course, "ex2", {**ANSWERS["ex2"], "c-redaction": text, **changes})
        return {"ex2.ipynb": ex2.bytes(), "ex4.ipynb": Copy.released(course, "ex4", ANSWERS["ex4"]).bytes()}

    slip = ANSWERS["ex2"]["b-reponse"].replace("0,075", "0,3")
    printing = ANSWERS["ex2"]["a-reponse"] + "\nprint('<b id=printed>gras</b>', np.__file__)"
    work = {
        11: copies("B a la plus petite MSE."),
        12: copies(
            "b a la plus petite  MSE",
            **{"a-reponse": printing, "b-reponse": slip, "c-reponse": "meilleure = 'A'"},
        ),
        13: copies(SCRIPT),
        14: {**copies(""), "ancien.ipynb": copies("", **{"d-reponse": ""})["ex2.ipynb"]},
        16: {**copies(""), "ex4.ipynb": b'{"cells": ['},
    }
    with zipfile.ZipFile(course / "moodle.zip", "w") as archive:
        for number, own in work.items():
            for name, content in own.items():
                archive.writestr(f"Nom Inversé_{number}_assignsubmission_file/{name}", content)
    with (course / "worksheet.csv").open("w", encoding="utf-8-sig", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(WORKSHEET_HEADER.split(","))
        for number, name in NAMES.items():
            date = "-" if number == 15 else "vendredi 15 janvier 2027, 18:30"
            rows.writerow(
                [
                    f"Participant{number}",
                    name,
                    f"s{number}@example.org",
                    "Remis",
                    "",
                    "40,00",
                    "Oui",
                    date,
                    "-",
                    "Vu",
                ]
            )


def review(page, address):
    assert page.request.get(f"{address}review/seance5").status == 403
    assert page.request.get(f"{address}review/seance5/overview").status == 403
    assert page.request.post(f"{address}review/seance5/mark", data="{}").status == 403
    page.goto(f"{address}review/seance5?token={TOKEN}")
    twins, other = (
        page.locator(".row", has_text="B a la plus petite MSE."),
        page.locator(".row", has_text="=1+1"),
    )
    expect(twins).to_contain_text("2 students")
    expect(twins).to_contain_text("meilleure = A carried")
    expect(other).to_contain_text("<script>alert(2)</script>")
    expect(page.locator("#model")).to_contain_text("0,075")
    expect(page.locator("body")).not_to_contain_text("Aïssatou")
    page.get_by_label("Show names").check()
    expect(other).to_contain_text(MARKUP)
    twins.get_by_role("button", name="1").click()
    expect(page.locator("#mark")).to_have_value("0.5")
    page.keyboard.press("c")
    page.keyboard.type("Parlez des <i>écarts</i>.")
    page.keyboard.press("Enter")
    other.locator("kbd").click()
    page.locator("#mark").fill("1,5")
    page.get_by_role("button", name="Save, and next").click()
    expect(page.locator("#status")).to_contain_text("Not saved")
    page.locator("#mark").fill("0,25")
    page.get_by_role("button", name="Parlez des").click()
    page.keyboard.press("Enter")
    expect(page.locator("#progress-text")).to_contain_text("2 / 2")
    page.get_by_role("button", name="Need attention").click()
    expect(page.locator(".case")).to_have_count(2)
    page.get_by_role("button", name="Mark ex2.ipynb: 9 automatic points").click()
    expect(page.locator(".case.settled")).to_have_count(1)


@pytest.fixture(scope="module")
def page(server):
    with browser_page((server[1], "file://")) as page:
        yield page


@pytest.fixture(scope="module")
def evening(small, serve, server, page):
    course = serve(small)
    moodle_files(course)
    regcourse(course, "collect", "seance5", "moodle.zip", "--roster", "worksheet.csv")
    regcourse(course, "grade", "seance5", expect=3)
    review(page, server[1])
    leave(page, server[1])
    regcourse(course, "feedback", "seance5")
    return course


def test_spreadsheets(evening):
    rows = exported(evening)
    assert [row["status"] for row in rows.values()] == ["graded"] * 4 + ["not handed in", "needs attention"]
    assert (rows["s11@example.org"]["out_of_20"], rows["s12@example.org"]["name"]) == ("19.47", f"'{FORMULA}")
    regcourse(evening, "export", "seance5", "-o", "marks.xlsx")
    sheet = openpyxl.load_workbook(evening / "marks.xlsx").active
    assert (sheet["B3"].value, sheet["B3"].data_type, sheet["E3"].value) == (FORMULA, "s", 17.5)


def feedback_of(course, number):
    return course / "feedback" / f"s{number}@example.org" / "seance5" / "seance5.html"


def test_feedback_and_report_pages(evening, page):
    regcourse(evening, "report", "seance5")
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(feedback_of(evening, 12).as_uri())
    for words in (
        "18,42 / 20",
        FORMULA,
        "Erreur classique",
        "découle bien de votre valeur de mse_B",
        "<i>écarts</i>",
        "<b id=printed>",
    ):
        expect(page.locator("body")).to_contain_text(words)
    expect(page.locator("math").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.goto(feedback_of(evening, 13).as_uri())
    expect(page.locator("h1")).to_contain_text(MARKUP)
    expect(page.locator("script, img")).to_have_count(0)
    page.goto(feedback_of(evening, 16).as_uri())
    expect(page.locator(".total")).to_contain_text("pas encore définitive")
    page.goto((evening / "reports" / "seance5.html").as_uri())
    expect(page.locator(".again")).to_contain_text("Commonest slip, made by 1")


def test_feedback_holds_solutions_only_on_request(evening, tmp_path):
    page = feedback_of(evening, 12).read_text()
    for secret in ("0,075", "ref.mark", "Traceback", str(evening), "site-packages", "Réponse type"):
        assert secret not in page
    course = copied(evening, tmp_path)
    regcourse(course, "feedback", "seance5", "--solutions", "--force")
    page = feedback_of(course, 12).read_text()
    assert (
        "Réponse attendue&nbsp;: <b>0,075</b>" in page and "Réponse type" in page and "ref.mark" not in page
    )


@pytest.fixture(scope="module")
def written_class(small, tmp_path_factory):
    course = copied(small, tmp_path_factory.mktemp("written"))
    for rank, text in enumerate(["", "Pareil.", "Pareil.", "Pareil."]):
        hand_in(course, f"s{rank}", Copy.released(course, "ex2", {**ANSWERS["ex2"], "c-redaction": text}))
    regcourse(course, "grade", "seance5")
    return course


def written_answers(course):
    desk = Desk(Course.open(course), "seance5")

    def members():
        return [member for group in desk.overview()["questions"][0]["groups"] for member in group["members"]]

    return members, lambda *arguments: desk.mark("ex2_comparer_mse", "c-redaction", *arguments)


def test_marking_a_group_keeps_each_copys_own_comment(written_class, tmp_path):
    members, mark = written_answers(copied(written_class, tmp_path))
    mark(members()[:1], "", "Pour l'un.")
    mark(members()[1:2], "", "Pour l'autre.")
    mark(members(), "1", "Pour l'un.")
    assert [member["comment"] for member in members()] == ["Pour l'un.", "Pour l'autre.", "Pour l'un."]
    mark(members(), "1", "Pour tous.")
    assert {member["comment"] for member in members()} == {"Pour tous."}


def test_report_does_not_take_unmarked_answers_for_failures(written_class, tmp_path):
    members, mark = written_answers(course := copied(written_class, tmp_path))

    def report():
        regcourse(course, "report", "seance5")
        return (course / "reports" / "seance5.html").read_text()

    assert "(written)" not in report()
    mark(members()[:1], "1", "")
    assert "(written)</b> · 75% of the points; left blank by 1 of 4" in report()
