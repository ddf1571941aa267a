"""A small simulated class for the marking desk, on ex2 and ex4, and ways to mark it."""

import base64
import csv
import datetime
import html
import io
import re

from browsing import TOKEN
from by_hand import ANSWERS
from nbgrader.api import Gradebook
from PIL import Image
from support import Copy, configure, hand_in, read_csv, regcourse, source_of

from regression_course.model.course import Course
from regression_course.review.desk import Desk

EX2, EX4 = "ex2_comparer_mse", "ex4_equation_normale"
DUE = datetime.datetime(2026, 1, 15, 12)
UNREADABLE = ANSWERS["ex2"]["a-reponse"].replace("0,125", "0,125 ou 0,5")
LONG_FORMULA = "$" + " + ".join(f"(y_{rank} - x_{rank})^2" for rank in range(14)) + "$"


def picture(width=60):
    content = io.BytesIO()
    Image.new("RGB", (width, 40), "teal").save(content, "png")
    return base64.b64encode(content.getvalue()).decode()


def ex2(course, text="", **changes):
    return Copy.released(course, "ex2", {**ANSWERS["ex2"], "c-redaction": text, **changes})


def hand_in_class(course):
    """Only `awa` hands in ex4. Each ex2 earns its 9 automatic points, unless the name says otherwise."""
    pasted = ex2(course, f"**Voir** ma feuille : {LONG_FORMULA} ![photo](attachment:photo.png)")
    pasted.cell("c-redaction")["attachments"] = {"photo.png": {"image/png": picture(900)}}
    work = {
        "awa": [ex2(course, "B a la plus petite MSE."), Copy.released(course, "ex4", ANSWERS["ex4"])],
        "twin": ex2(course, "B a la plus petite MSE."),
        "late": ex2(course, "B passe plus près."),
        "0042": ex2(course, "Je ne sais pas.", **{"c-reponse": 'meilleure = "A"'}),
        "pasted": pasted,
        "doubt": ex2(course, **{"a-reponse": UNREADABLE}),
        "doubt2": ex2(course, **{"a-reponse": UNREADABLE}),
        "doubt3": ex2(course, **{"a-reponse": UNREADABLE.replace("ou 0,5", "ou 0,25")}),
        "two": {"ex2.ipynb": ex2(course).bytes(), "ancien.ipynb": ex2(course, **{"d-reponse": ""}).bytes()},
        "broken": {f"{EX2}.ipynb": b'{"cells": ['},
    }
    for student, files in work.items():
        hand_in(course, student, files)
    hand_in(course, "late", {"timestamp.txt": b"2026-01-16 14:05:00 UTC"})
    configure(course, 'c.LateSubmissionPlugin.penalty_method = "zero"')
    with Gradebook(f"sqlite:///{course}/gradebook.db", "regression") as gradebook:
        gradebook.update_or_create_assignment("seance5", duedate=DUE)
        gradebook.add_student("paper", first_name="Aïssatou", last_name="N'Diaye", email="and@example.org")
    regcourse(course, "grade", "seance5", expect=3)
    return course


def desk_of(course):
    return Desk(Course.open(course), "seance5")


def own_mark(course, student, cell, answer="", notebook=EX2):
    marks = (mark for each in desk_of(course).student(student)["notebooks"] for mark in each["marks"])
    wanted = notebook, cell, answer
    return next(mark for mark in marks if (mark["notebook"], mark["cell"], mark["answer"]) == wanted)


def formgrader_page(course, student):
    return f"formgrader/submissions/{own_mark(course, student, 'c-redaction')['member']['copy']}/"


def leave(page, address):
    """A page's own farewell may be lost, and the next test would then be steered around it."""
    name = page.evaluate("typeof PAGE === 'string' && PAGE")
    page.goto(f"{address}api")
    page.evaluate("sessionStorage.clear()")
    if name:
        farewell = {"page": name, "answers": [], "after": 10**9}
        assert page.request.post(f"{address}review/seance5/news?token={TOKEN}", data=farewell).ok


def in_formgrader(page, address):
    """Its boxes work once it has fetched the marks and the comments."""
    page.goto(address)
    page.wait_for_function("() => window.formgrader?.grades?.loaded && formgrader.comments?.loaded")
    return page


def give(course, student, cell, mark, answer="", **more):
    member = own_mark(course, student, cell, answer)["member"]
    return desk_of(course).mark(EX2, cell, [member], mark, answer=answer, **more)


def settle(course, student, **choice):
    desk = desk_of(course)
    (case,) = desk.student(student)["cases"]
    return desk.settle(student, EX2, case["evidence"], seen=case["outcome"], **choice)


def sheet(course, marks, name="sheet.csv"):
    """An export, with `marks` typed in by student and column."""
    regcourse(course, "export", "seance5", "-o", name)
    rows = [row | marks.get(row["student_id"], {}) for row in read_csv(course / name)]
    with (course / name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return course / name


def double_the_written_question(course):
    path = source_of("ex2", course)
    source = Copy(path).replace("c-redaction", "(0,5)", "(1)").replace("c-enonce", "2 points", "3 points")
    source.cell("c-redaction")["metadata"]["nbgrader"]["points"] = 2
    source.save(path)
    regcourse(course, "build")


def page_of(course, student):
    return course / "feedback" / student / "seance5" / "seance5.html"


def words(path):
    """What a page says, without its markup."""
    body = path.read_text("utf-8").partition("</head>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())
