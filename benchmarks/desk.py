"""The review page for a large class, in a real browser."""

import random
import shutil
import statistics
import subprocess
import time
from copy import deepcopy
from pathlib import Path

from playwright.sync_api import sync_playwright

from regression_course.disk import files
from regression_course.grade.command import grade
from regression_course.model.course import Course
from regression_course.model.findings import Record
from regression_course.model.master import Master
from regression_course.store.final.standing import Standing
from regression_course.store.findings import FindingsWriter
from regression_course.store.gradebook import Gradebook
from regression_course.store.students.people import Person

from .measuring import ENVIRONMENT, collected_class

ASSIGNMENT, STUDENTS, GRADED = "seance5", 1000, 10
REWORDED = 0.7  # The share of written answers that are like no other.
OPENINGS, SAVES = 3, 20
WORDS = "donc ainsi modèle droite erreur pente valeur patient moyenne écart points séjour calcul".split()  # noqa: SIM905
# From the click on a rubric line to the server's answer.
TIMED_SAVE = """async () => {
    await new Promise((resume) => setTimeout(resume, 150));  // A glance at the answer.
    const start = performance.now();
    document.querySelector("#rubric input").click();
    await queue;
    if ($("status").className) throw new Error($("status").textContent);
    return performance.now() - start;
}"""
SHOW_LARGEST_GROUP = """() => {
    const all = overview.questions.flatMap((asked) => asked.groups.map((answers) => [asked, answers]));
    show(...all.sort(([, one], [, other]) => other.members.length - one.members.length)[0]);
    return group.members.length;
}"""


def _reworded(graded: Record, rng: random.Random) -> Record:
    record = deepcopy(graded)
    for cell in record.models:
        if record.texts[cell] and rng.random() < REWORDED:
            record.texts[cell] += " " + " ".join(rng.choices(WORDS, k=8))
            record.fingerprints[cell] = files.digest(record.texts[cell])
    return record


def fill(folder: Path) -> None:
    """A few students are graded. The rest get copies of their files and marks, with other written answers."""
    collected_class(folder, ASSIGNMENT, GRADED)
    course, rng = Course.open(folder), random.Random(0)
    master, graded = Master.load(course, ASSIGNMENT), grade(course, ASSIGNMENT).everyone
    with Gradebook(course).transaction(writing=True) as transaction:
        writer = FindingsWriter(transaction, ASSIGNMENT, engine="")
        for rank in range(GRADED, STUDENTS):
            model, standing = graded[rank % GRADED], Standing(Person(f"copie{rank:04}"), master.points)
            shutil.copytree(
                *(course.of_student("submitted", each.person.id, ASSIGNMENT) for each in (model, standing))
            )
            standing.read_inputs(course, master)
            records = {name: _reworded(copy.record, rng) for name, copy in model.copies.items()}
            writer.write(transaction, standing, None, records)


def _address(server: subprocess.Popen[bytes], log: Path) -> str:
    while server.poll() is None:
        lines = log.read_text().partition("running at:")[2].split()
        if address := next((word for word in lines if word.startswith("http://127.0.0.1:")), None):
            return address
        time.sleep(0.1)
    raise SystemExit(log.read_text())


def measure(folder: Path) -> None:
    command = ["regcourse", "review", ASSIGNMENT, "--no-browser", "--ip=127.0.0.1", "--port=0"]
    with (folder / "server.log").open("w") as log, sync_playwright() as playwright:
        server = subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=log, stderr=log)
        try:
            address = _address(server, Path(log.name))
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            openings = []
            for _ in range(OPENINGS):
                page = browser.new_page(bypass_csp=True)
                with page.expect_response(lambda response: response.url.endswith("/overview")):
                    page.goto(address)
                    openings.append(
                        page.wait_for_function("() => group && performance.now()").json_value() / 1000
                    )
                page.wait_for_function("() => overview.questions.every((asked) => asked.groups)")
            print(f"{STUDENTS} students, {page.inner_text('#progress-text')}")
            print(f"the page opens in {', then '.join(f'{seconds:.2f} s' for seconds in openings)}")
            saves = []
            for _ in range(SAVES):
                saves.append(page.evaluate(TIMED_SAVE))
                page.keyboard.press("Enter")
            print(f"a save: median {statistics.median(saves):.0f} ms, slowest {max(saves):.0f} ms")
            size = page.evaluate(SHOW_LARGEST_GROUP)
            print(f"a save for the largest group, of {size}: {page.evaluate(TIMED_SAVE):.0f} ms")
        finally:
            server.terminate()
            server.wait()


def desk(scratch: Path) -> None:
    fill(scratch)
    measure(scratch)
