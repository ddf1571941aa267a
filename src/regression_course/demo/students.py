"""Simulated students' notebooks, made from what the source notebooks say of each question."""

import ast
import random
import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from regression_marking.carrying import carried
from regression_marking.question import JudgedAnswer, Question
from regression_tutor.forms import Reading
from regression_tutor.variables import defined_names

from ..disk.files import NotebookJson
from ..editions.rehearsal import Rehearsal
from ..model.cells import AnswerCell, WrittenAnswer
from ..model.notebook import Notebook
from ..running.syntax import imported_modules, statements

AS_ON_PAPER = 0.6  # The share of typed answers that are not written in Python.
_VAGUE = ("Je ne sais pas.", "C'est ce que donne la formule du cours.", "Parce que le modèle est meilleur.")


def _can_be_typed(solved: Rehearsal) -> bool:
    """Not a lab, whose answers are data frames, figures or a library's results."""
    questions = [marked.question for marked in solved.marked.values()]
    code = (cell.released for cell in solved.notebook.cells if cell.is_code)
    imports = {module for source in code for module in imported_modules(source)}
    simple = all(question.form.is_code or question.kind.typed(question.expected) for question in questions)
    return bool(questions) and simple and imports <= {"numpy", "regression_tutor"}


@dataclass
class Simulated:
    """`skill` is the chance of getting a step right. With 1, the copy deserves every automatic point."""

    rng: random.Random
    skill: float = 1.0
    by_hand: bool = False
    numbers: dict[str, str] = field(default_factory=dict)  # the answers typed that are one number, as Python

    def _value(self, question: Question, solved: Rehearsal, own: dict[str, JudgedAnswer]) -> Any:
        """None for a blank."""
        slips = [slip for slip, _ in question.kind.slips(question, solved.right)]
        if self.rng.random() > self.skill ** (1 + len(slips) / 3):
            luck = self.rng.random()
            if luck < 0.25:
                return None
            if slips and luck < 0.85:
                return self.rng.choices(slips, [1 / rank**2 for rank in range(1, len(slips) + 1)])[0]
            return self.rng.choice(question.kind.wrong_samples(question) or [None])
        mistakes = any(marked.verdict.status in ("wrong", "slip") for marked in own.values())
        following = [
            value for value, _ in carried(question, own) if np.isfinite(question.kind.numbers(value)).all()
        ]
        return following[-1] if mistakes and following else question.expected

    def _spelling(self, question: Question, value: object) -> str:
        python, on_paper = str(question.kind.typed(value)), question.kind.as_on_paper(value)
        if re.fullmatch(r"-?[\d.]+", python):
            self.numbers[question.name] = python
        return self.rng.choice(on_paper) if on_paper and self.rng.random() < AS_ON_PAPER else python

    def _typed_cell(self, cell: AnswerCell, solved: Rehearsal, own: dict[str, JudgedAnswer]) -> str:
        lines = []
        for name in cell.names:
            question = solved.marked[name].question
            if question.form.is_code:
                (code,) = (line for line in statements(cell.solution) if name in defined_names(line))
                lines.append(ast.unparse(code) if self.rng.random() < self.skill else "")
                own[name] = question.judge(Reading("missing"), own)
                continue
            value = self._value(question, solved, own)
            if value is None:
                lines.append(f"{name} = ...")
                own[name] = question.judge(Reading("missing"), own)
            else:
                lines.append(f"{name} = {self._spelling(question, value)}")
                own[name] = question.judge_sample(value, own)
        return "\n".join(lines)

    def _written(self, model: str) -> str:
        sentences = re.split(r"(?<=[.:]) ", model)
        if self.rng.random() < self.skill:
            return " ".join(sentences[: self.rng.randint(1, len(sentences))]).rstrip(":\u00a0 ")
        return self.rng.choice(["", *_VAGUE])

    def answers(self, solved: Rehearsal) -> dict[str, str]:
        """The text of each cell that this student fills in."""
        can_type = _can_be_typed(solved)
        filled, gave_up = {}, False
        own: dict[str, JudgedAnswer] = {}
        for cell in solved.notebook.cells:
            if isinstance(cell, WrittenAnswer):
                filled[cell.id] = self._written(solved.model_answer(cell))
            elif isinstance(cell, AnswerCell) and self.by_hand and can_type:
                filled[cell.id] = self._typed_cell(cell, solved, own)
            elif isinstance(cell, AnswerCell) and not (
                gave_up := gave_up or self.rng.random() > self.skill**0.3
            ):
                filled[cell.id] = f"# Essai {self.rng.getrandbits(32)}\n{cell.solution}"
        return filled


def filled_in(notebook: Notebook, filled: dict[str, str]) -> list[NotebookJson]:
    return [cell.as_json(filled.get(cell.id) or cell.released) for cell in notebook.cells]
