"""python -m benchmarks.keys ANSWERS.csv: the keys that marking these answers perfectly takes, in Chromium.

The file has the columns question, answer and mark. A question is worth its highest mark, and has no rubric.
"""

import csv
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import nbformat
from playwright.sync_api import Page

from regression_course.model.course import Course
from regression_course.model.master import Master
from regression_course.store.final.standing import standings

from .desk import review_page
from .measuring import ENVIRONMENT

ASSIGNMENT, MOST_STUDENTS = "reponses", 250
ONE_KEY = {digit: str(digit) for digit in range(10)} | {rank + 0.5: key for rank, key in enumerate(",qwert")}
ON_SCREEN = "() => [question.cell, onScreen.map((answers) => answers.members[0].student)]"

Answers = dict[str, list[tuple[str, float]]]  # By question: each student's text and mark.


def read_answers(path: Path) -> Answers:
    found: Answers = defaultdict(list)
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            found["q" + re.sub(r"\W", "_", row["question"])].append((row["answer"], float(row["mark"])))
    return {question: answers[:MOST_STUDENTS] for question, answers in found.items()}


def _notebook(cells: dict[str, str], worth: dict[str, float]) -> nbformat.NotebookNode:
    notebook = nbformat.v4.new_notebook(
        metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    )
    for question, text in cells.items():
        settings = {"grade": True, "solution": True, "locked": False, "schema_version": 3}
        settings |= {"grade_id": question, "points": worth[question]}
        notebook.cells.append(nbformat.v4.new_markdown_cell(f"## Question {question}", id=f"t{question}"))
        notebook.cells.append(
            nbformat.v4.new_markdown_cell(text, id=question, metadata={"nbgrader": settings})
        )
    return notebook


def make_course(folder: Path, answers: Answers, worth: dict[str, float]) -> None:
    def write(path: Path, cells: dict[str, str]) -> None:
        path.mkdir(parents=True)
        nbformat.write(_notebook(cells, worth), path / "questions.ipynb")

    (folder / "nbgrader_config.py").write_text((Path(__file__).parents[1] / "nbgrader_config.py").read_text())
    write(folder / "source" / ASSIGNMENT, dict.fromkeys(answers, "The model answer."))
    for rank in range(max(map(len, answers.values()))):
        cells = {question: own[rank][0] if rank < len(own) else "" for question, own in answers.items()}
        write(folder / "submitted" / str(rank) / ASSIGNMENT, cells)
    for command in ("build", "grade"):
        subprocess.run(
            ["regcourse", command, ASSIGNMENT], cwd=folder, env=ENVIRONMENT, check=True, capture_output=True
        )


def _keys_for(mark: float, worth: float) -> list[str]:
    if mark == worth:
        return ["Space"]
    if mark in ONE_KEY:
        return [ONE_KEY[mark]]
    return ["m", *f"{mark:g}", "Escape"]


def _keys_for_screen(marks: list[float], worth: float) -> list[str]:
    """The fewest, over each mark that could be given to all."""

    def keys(common: float) -> list[str]:
        opposite, pressed = 0 if common == worth else worth, _keys_for(common, worth)
        for letter, mark in zip("sdfghjkl", marks, strict=False):
            if mark != common:
                pressed = [*pressed, letter, *([] if mark == opposite else _keys_for(mark, worth))]
        return [*pressed, "Enter"]

    return min(map(keys, set(marks)), key=len)


def mark_all(
    page: Page, answers: Answers, worth: dict[str, float]
) -> tuple[Counter[str], dict[tuple[str, str], float]]:
    counts, given = Counter[str](), {}
    while page.evaluate("() => onScreen.some((answers) => !isDone(question, answers))"):
        question, students = page.evaluate(ON_SCREEN)
        marks = [answers[question][int(student)][1] for student in students]
        given |= {(question, student): mark for student, mark in zip(students, marks, strict=True)}
        for key in (keys := _keys_for_screen(marks, worth[question])):
            page.keyboard.press(key)
        counts.update(keys=len(keys), screens=1, answers=len(marks))
    page.evaluate("queue")
    return counts, given


def main() -> None:
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    answers = read_answers(Path(sys.argv[1]))
    worth = {question: max(1, *(mark for _, mark in own)) for question, own in answers.items()}
    with tempfile.TemporaryDirectory() as scratch:
        make_course(folder := Path(scratch), answers, worth)
        with review_page(folder, ASSIGNMENT) as open_page:
            counts, given = mark_all(open_page()[0], answers, worth)
        course = Course.open(folder)
        copies = {
            each.person.id: each.copies["questions"]
            for each in standings(course, Master.load(course, ASSIGNMENT))
        }
    wrong = sum(copies[student].marks[question].points != mark for (question, student), mark in given.items())
    print(f"{counts['answers']} different answers on {counts['screens']} screens: {counts['keys']} keys")
    unfinished = sum(not copy.complete for copy in copies.values())
    print(f"{wrong} marks are not as meant, and {unfinished} students have no total")


if __name__ == "__main__":
    main()
