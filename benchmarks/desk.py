"""The review page for a large class, in a real browser."""

import contextlib
import random
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from copy import deepcopy
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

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
# From Enter to the server's answer.
TIMED_SAVE = """async () => {
    await new Promise((resume) => setTimeout(resume, 150));  // A glance at the answers.
    give(allOrNothing(true));
    const start = performance.now();
    next();
    await queue;
    if ($("status").className) throw new Error($("status").textContent);
    return performance.now() - start;
}"""
SHOW_LARGEST_GROUPS = """() => {
    const asked = overview.questions.find((each) => each.rubric.length && !doneIn(each));
    show(asked, asked.groups.toSorted((one, other) => other.members.length - one.members.length).slice(0, 8));
    return onScreen.reduce((sum, answers) => sum + answers.members.length, 0);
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


@contextlib.contextmanager
def review_page(folder: Path, assignment: str) -> Iterator[Callable[[], tuple[Page, float]]]:
    """Yields a function that opens the page on a laptop's screen, and says how many seconds that took."""
    command = ["regcourse", "review", assignment, "--no-browser", "--ip=127.0.0.1", "--port=0"]
    with (folder / "server.log").open("w") as log, sync_playwright() as playwright:
        server = subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=log, stderr=log)
        try:
            address = _address(server, Path(log.name))
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

            def open_page() -> tuple[Page, float]:
                page = browser.new_page(bypass_csp=True, viewport={"width": 1366, "height": 650})
                page.goto(address)
                seconds = (
                    page.wait_for_function("() => onScreen.length && performance.now()").json_value() / 1000
                )
                page.wait_for_function("() => isWhole")
                return page, seconds

            yield open_page
        finally:
            server.terminate()
            server.wait()


def measure(folder: Path) -> None:
    with review_page(folder, ASSIGNMENT) as open_page:
        openings = [open_page() for _ in range(OPENINGS)]
        page = openings[-1][0]
        print(f"{STUDENTS} students, {page.inner_text('#progress-text').splitlines()[0]}")
        print(f"the page opens in {', then '.join(f'{seconds:.2f} s' for _, seconds in openings)}")
        saves = [page.evaluate(TIMED_SAVE) for _ in range(SAVES)]
        print(f"a screen saves in {statistics.median(saves):.0f} ms as a median, {max(saves):.0f} ms at most")
        size = page.evaluate(SHOW_LARGEST_GROUPS)
        print(f"one of the largest groups, of {size} students in all: {page.evaluate(TIMED_SAVE):.0f} ms")
        print(f"after those saves, the page opens in {open_page()[1]:.2f} s")


def desk(scratch: Path) -> None:
    fill(scratch)
    measure(scratch)
