"""A seeded simulated class."""

import functools
import random
from collections.abc import Iterator

from regression_tutor.personal import draw_number

from ..disk import files
from ..editions.rehearsal import Rehearsal, Rehearser, rehearsing
from ..model.cells import AnswerCell
from ..model.course import Course
from ..model.master import Master
from ..model.notebook import IDENTIFIER, Notebook
from ..store.students.people import Person
from . import habits
from .students import Simulated, filled_in

WORKED_BY_HAND = 0.7  # The share of notebooks; the others are computed.
FilesByName = dict[str, bytes]


def _rehearse_on(rehearser: Rehearser, notebook: Notebook, number: int) -> Rehearsal:
    return rehearser.rehearse(notebook.with_data(notebook.pool[number]) if number else notebook)


def simulate(
    course: Course, master: Master, size: int, skill: float | None = None
) -> Iterator[tuple[Person, FilesByName]]:
    """Each student with their notebooks. Without `skill`, some are strong, some weak, and all have habits."""
    emails = {rank: f"simule{rank:04}@example.org" for rank in range(1, size + 1)}

    def numbers(notebook: Notebook) -> dict[int, int]:
        """The data set of each student, by rank."""
        pool_size = len(notebook.pool) if master.personal else 0
        return {
            rank: pool_size and draw_number(email, notebook.name, pool_size) for rank, email in emails.items()
        }

    solved: dict[tuple[str, int], Rehearsal] = {}
    with rehearsing(course, master.assignment) as rehearser:
        for notebook in master.notebooks:
            rehearse = functools.cache(functools.partial(_rehearse_on, rehearser, notebook))
            solved |= {(notebook.name, rank): rehearse(number) for rank, number in numbers(notebook).items()}
    for rank, email in emails.items():
        rng = random.Random(rank)
        person, work = Person(email, f"Étudiant simulé {rank:04}", email=email), {}
        ability = skill or rng.triangular(0.35, 1, 0.9)
        for notebook in master.notebooks:
            personal = master.personal and notebook.pool
            student = Simulated(rng, ability, by_hand=rng.random() < WORKED_BY_HAND)
            filled = student.answers(solved[notebook.name, rank])
            first = notebook.every(AnswerCell)[0]
            filled[first.id] = f"# {person.name}\n{filled.get(first.id) or first.released}"
            filled[IDENTIFIER] = f'{IDENTIFIER} = "{email.upper()}"'
            cells = filled_in(notebook.personal_edition() if personal else notebook, filled)
            if skill is None:
                habits.apply_one(cells, student.numbers, rng)
            work[f"{notebook.name}.ipynb"] = files.notebook_json(cells, notebook.metadata)
        yield person, work
