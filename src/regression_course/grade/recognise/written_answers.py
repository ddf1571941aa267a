"""Gathers each written answer, with what stands around its cell."""

import re

from ...model.cells import Task, WrittenAnswer
from ...model.notices import Notice, notice
from ...running.steps import Step

_SENTENCE = re.compile(r"""#|print\(["']|["']|\w[\w'’,]* [^\W\d]\w*[ '’]""")
_KEYWORD = re.compile(r"(import|from|def|class|for|while|if|with|return|assert|del)\b")


def _is_prose(step: Step) -> bool:
    """Markdown, or a sentence typed into a code cell as it is, as a comment or as a string."""
    if step.cell is not None or not step.source.strip():
        return False
    lines = [line.strip() for line in step.source.splitlines() if line.strip()]
    return not step.is_code or all(_SENTENCE.match(line) and not _KEYWORD.match(line) for line in lines)


def added_below(steps: list[Step], position: int) -> list[Step]:
    """The student's own cells between this one and the course's next."""
    end = position + 1
    while end < len(steps) and steps[end].cell is None:
        end += 1
    return steps[position + 1 : end]


def _join(answer: Step, parts: list[Step], notes: list[Notice]) -> None:
    assert answer.cell is not None
    if any(part is not answer for part in parts):
        texts = (part.source.replace(answer.cell.released, "").strip() for part in parts)
        answer.source = "\n\n".join(dict.fromkeys(filter(None, texts)))
        answer.attachments = {
            f"{rank} {name}": picture
            for rank, part in enumerate(parts)
            for name, picture in part.attachments.items()
        }
        notes.append(notice("text_joined", answer.cell.id))


def gather_written(steps: list[Step], notes: list[Notice]) -> list[Step]:
    """A new cell beside a written question is part of its answer."""
    tasks = (position for position, step in enumerate(steps) if isinstance(step.cell, Task))
    for_tasks = {step for position in tasks for step in added_below(steps, position)}
    prose = [step for step in steps if _is_prose(step) and step not in for_tasks]
    answers = {position: step for position, step in enumerate(steps) if isinstance(step.cell, WrittenAnswer)}
    claimed: set[Step] = set()
    for position, answer in answers.items():
        above = added_below(steps[position::-1], 0)[::-1]
        near = [step for step in (*above, answer, *added_below(steps, position)) if step in (answer, *prose)]
        claimed.update(step for step in near if step is not answer)
        _join(answer, near, notes)
    return [step for step in steps if step not in claimed or step.is_code]
