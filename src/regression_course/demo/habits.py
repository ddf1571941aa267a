"""How simulated students use a notebook: trials, late corrections, cells run out of order.

A cell's execution count says when it was run.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass

from regression_tutor.names import is_a_check

from ..disk.files import NotebookJson
from ..model.cells import Editable

RUN_FIRST, RUN_IN_ORDER, RUN_LAST = 1, 2, 3


@dataclass
class Draft:
    cells: list[NotebookJson]
    home: NotebookJson
    name: str
    code: str  # the answer, as Python

    def rewrite(self, line: str) -> None:
        lines = self.home["source"].splitlines()
        self.home["source"] = "\n".join(line if old.startswith(f"{self.name} = ") else old for old in lines)

    def add(self, source: str, position: int | None = None) -> NotebookJson:
        cell = Editable(id=f"ajout-{len(self.cells)}", source="", released="").as_json(source)
        self.cells.insert(len(self.cells) if position is None else position, cell)
        return cell


def _checks(cell: NotebookJson, name: str) -> bool:
    return bool(is_a_check(cell["source"]) and f'"{name}"' in cell["source"])


def _tries_another_value(draft: Draft) -> None:
    check = next(rank for rank, cell in enumerate(draft.cells) if _checks(cell, draft.name))
    draft.add(f"{draft.name} = 0", check + 1)["execution_count"] = RUN_LAST


def _corrects_at_the_end(draft: Draft) -> None:
    draft.rewrite(f"{draft.name} = 123")
    draft.add(f'{draft.name} = {draft.code}\nverifier("{draft.name}")')


def _defines_a_helper_last(draft: Draft) -> None:
    draft.rewrite(f"{draft.name} = arrondir({draft.code})")
    draft.add("def arrondir(valeur):\n    return round(valeur, 8)")["execution_count"] = RUN_FIRST


def _imports_in_the_set_up(draft: Draft) -> None:
    set_up = next(cell for cell in draft.cells if cell["cell_type"] == "code")
    set_up["source"] = f"import math\n{set_up['source']}"
    draft.rewrite(f"{draft.name} = math.fsum([{draft.code}])")


def _leaves_a_space(draft: Draft) -> None:
    draft.rewrite(f" {draft.name} = {draft.code}")


def _writes_a_sentence(draft: Draft) -> None:
    draft.rewrite(f"J'applique la formule du cours.\n{draft.name} = {draft.code}")


def _answers_in_a_comment(draft: Draft) -> None:
    draft.rewrite(f"{draft.name} = ...  # {draft.code}")


def _misspells_the_name(draft: Draft) -> None:
    draft.rewrite(f"{draft.name}_ = {draft.code}")


# With the chance of each in a notebook that is worked by hand.
HABITS: dict[Callable[[Draft], None], float] = {
    _tries_another_value: 0.03,
    _corrects_at_the_end: 0.03,
    _defines_a_helper_last: 0.02,
    _imports_in_the_set_up: 0.03,
    _leaves_a_space: 0.03,
    _writes_a_sentence: 0.03,
    _answers_in_a_comment: 0.01,
    _misspells_the_name: 0.01,
}


def apply_one(cells: list[NotebookJson], numbers: dict[str, str], rng: random.Random) -> None:
    """At most one habit a notebook. `numbers` are the answers typed that are one number, as Python."""
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        cell["execution_count"] = RUN_IN_ORDER
    (habit,) = rng.choices([*HABITS, None], [*HABITS.values(), 1 - sum(HABITS.values())])
    if habit and numbers:
        name = rng.choice(list(numbers))
        home = next(cell for cell in cells if f"\n{name} = " in f"\n{cell['source']}")
        habit(Draft(cells, home, name, numbers[name]))
    ran = sorted(
        (cell for cell in cells if cell["cell_type"] == "code"),
        key=lambda cell: cell["execution_count"] or RUN_IN_ORDER,
    )
    for count, cell in enumerate(ran, 1):
        cell["execution_count"] = count
