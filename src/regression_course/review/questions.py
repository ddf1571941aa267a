"""What the review page shows: each question that a person marks, with identical answers in one group."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import quote

import msgspec
import numpy as np

from regression_tutor.text import simplified

from ..disk import files
from ..grade.record.handwork import fenced
from ..model.cells import Cell, HandMarked, RubricPoint, WrittenAnswer
from ..model.master import Master
from ..model.notebook import Notebook
from ..store.final.copies import MarkedCopy
from ..store.final.standing import Standing
from ..store.findings.records import NO_WORK, Answer, points_met
from ..store.judgements.history import Given
from ..views.markup import inline, markdown, students_markdown
from ..views.statement import statement

STEM = 6  # Letters of a word that count when answers are compared, so that endings do not.
MOST_STEMS = 1000  # The commonest ones tell enough of which answers are alike.
MOST_RELATED = 5  # Of a group's other answers, the commonest sets are shown.
KEY_LENGTH = 12  # Enough of a digest to tell one question's answers apart.
NO_WORK_FOUND = "Nothing was added below this task. The work may be elsewhere: open the copy in Formgrader."

Marked = list[tuple[Standing, MarkedCopy]]
Doubtful = tuple[Standing, MarkedCopy, Answer]


class Member(msgspec.Struct):
    """One student's answer and its mark. The page sends it back with a save, to say what it had seen."""

    name: str
    student: str
    copy: str
    fingerprint: str
    score: float | None = None
    comment: str = ""
    ticks: list[bool] | None = None

    def holding(self, given: Given, rubric: list[RubricPoint]) -> "Member":
        ticks = points_met(rubric, given.ticks, given.score)
        return msgspec.structs.replace(self, score=given.score, comment=given.comment, ticks=ticks)


class Related(msgspec.Struct):
    answers: tuple[tuple[str, str, str], ...]  # name, value and status
    count: int


class Group(msgspec.Struct):
    key: str
    html: str
    model: str
    members: list[Member]
    note: str = ""
    pictures: list[str] = []  # addresses, relative to the page's own
    related: list[Related] = []
    earlier: list[float] = []  # marks set aside when the answer changed


class ReviewQuestion(msgspec.Struct, kw_only=True):
    key: str
    notebook: str
    cell: str
    answer: str = ""  # the name of an automatic answer that could not be read
    title: str
    prompt: str
    pictures: list[str]  # of the statement
    points: float
    rubric: list[RubricPoint] = []  # with HTML for text
    count: int  # of different answers
    done: int
    groups: list[Group] | None = None


@dataclass
class Listed:
    """A question, whose answers are sorted and typeset only when they are asked for."""

    question: ReviewQuestion
    groups: Callable[[], list[Group]]


def rubric_of(cell: Cell | None) -> list[RubricPoint]:
    return cell.rubric if isinstance(cell, HandMarked) else []


def marked_member(standing: Standing, copy: MarkedCopy | None, cell: Cell) -> Member:
    if copy is None:
        return Member(standing.name, standing.person.id, "", NO_WORK)
    score, record = copy.marks[cell.id].by_hand, copy.record
    ticks = points_met(rubric_of(cell), record.ticks.get(cell.id, ()), score)
    who = standing.name, standing.person.id, copy.id
    return Member(*who, record.fingerprints[cell.id], score, copy.comment(cell.id), ticks)


def ruled_member(standing: Standing, copy: MarkedCopy, answer: Answer) -> Member:
    who = standing.name, standing.person.id, copy.id
    return Member(*who, answer.fingerprint, copy.record.points(answer), copy.record.ruling(answer).comment)


def picture_addresses(standing: Standing, copy: MarkedCopy, cell: Cell) -> list[str]:
    return [f"picture/{quote(standing.person.id)}/{name}" for name in copy.record.pictures.get(cell.id, [])]


def right_answer(notebook: Notebook, answer: Answer) -> str:
    """As HTML."""
    text = (
        f"**{answer.right}**\n\n{answer.worked}" if answer.right else fenced(notebook.solution(answer.name))
    )
    return str(markdown(text))


def similar_together(texts: list[str]) -> list[int]:
    """An order in which each text is followed by the remaining one that shares most words with it."""
    if not texts:
        return []
    words = [set(re.findall(r"\w{3,}", text)) for text in texts]
    stem_of = {word: simplified(word)[:STEM] for word in set().union(*words)}
    stems = [{stem_of[word] for word in own} for own in words]
    commonest = Counter(stem for own in stems for stem in sorted(own)).most_common(MOST_STEMS)
    columns = {stem: column for column, (stem, _) in enumerate(commonest)}
    uses = np.zeros((len(texts), len(columns)), np.float32)
    for row, own in enumerate(stems):
        uses[row, [columns[stem] for stem in own if stem in columns]] = 1
    shared, sizes = uses @ uses.T, np.array([len(own) for own in stems])
    order, is_left = [int(sizes.argmax())], np.ones(len(texts), bool)
    while len(order) < len(texts):
        last = order[-1]
        is_left[last] = False
        likeness = shared[last] / np.maximum(sizes + sizes[last] - shared[last], 1)
        order.append(int(np.where(is_left, likeness, -1).argmax()))
    return order


def _related(names: set[str], marked: Marked) -> list[Related]:
    counts = Counter(
        tuple(
            (answer.name, answer.given, answer.status)
            for answer in copy.record.answers
            if answer.name in names
        )
        for _, copy in marked
    )
    return [Related(answers, count) for answers, count in counts.most_common(MOST_RELATED) if answers]


def _likeness(cell: HandMarked, copy: MarkedCopy) -> tuple[str, ...]:
    """Equal for answers that must get the same mark. Personal numbers give different model answers."""
    record = copy.record
    text = record.texts[cell.id]
    if isinstance(cell, WrittenAnswer):
        text = " ".join(text.casefold().split()).rstrip(". ")
    return text or record.fingerprints[cell.id], record.models[cell.id], *record.pictures.get(cell.id, [])


def _written_groups(
    notebook: Notebook, cell: HandMarked, alike: dict[tuple[str, ...], Marked]
) -> list[Group]:
    same_part = {name for other in notebook.cells if other.part == cell.part for name in other.names}
    quoted = set(re.findall(r"\w+", " ".join(re.findall(r"<<(.+?)>>", cell.model))))
    keys, groups = list(alike), []
    for key in (keys[rank] for rank in similar_together([key[0] for key in keys])):
        members = alike[key]
        record = members[0][1].record
        aside = [mark for _, copy in members for mark in copy.record.set_aside.get(cell.id, [])[-1:]]
        group = Group(
            key=files.digest(key)[:KEY_LENGTH],
            html=str(students_markdown(record.texts[cell.id])),
            model=str(markdown(record.models[cell.id])),
            members=[marked_member(standing, copy, cell) for standing, copy in members],
            note="" if record.texts[cell.id] else NO_WORK_FOUND,
            pictures=picture_addresses(*members[0], cell),
            related=_related(same_part | quoted, members),
            earlier=[round(mark.score, 4) for mark in aside if mark.score is not None],
        )
        groups.append(group)
    return groups


def _hand_marked(notebook: Notebook, cell: HandMarked, marked: Marked, source: Path) -> Listed:
    alike: dict[tuple[str, ...], Marked] = defaultdict(list)
    for standing, copy in marked:
        if copy.record.scores[cell.id] is None:
            alike[_likeness(cell, copy)].append((standing, copy))
    asked = statement(notebook, cell, source)
    rubric = [RubricPoint(point.points, str(inline(point.text))) for point in cell.rubric]
    question = ReviewQuestion(
        key=f"{notebook.name}/{cell.id}",
        notebook=notebook.name,
        cell=cell.id,
        title=str(inline(f"{notebook.short_name} · {cell.part.title or cell.id}")),
        prompt=str(inline(asked.prompt)),
        pictures=asked.pictures,
        points=cell.points,
        rubric=rubric or [RubricPoint(cell.points, "Full marks")],
        count=len(alike),
        done=sum(all(copy.marks[cell.id].by_hand is not None for _, copy in own) for own in alike.values()),
    )
    return Listed(question, partial(_written_groups, notebook, cell, alike))


def _doubtful_groups(notebook: Notebook, alike: dict[str, list[Doubtful]]) -> list[Group]:
    groups = []
    for fingerprint, members in sorted(alike.items(), key=lambda pair: -len(pair[1])):
        answer = members[0][2]
        group = Group(
            key=fingerprint[:KEY_LENGTH],
            html=str(students_markdown(fenced(answer.typed))),
            model=right_answer(notebook, answer),
            members=[ruled_member(*member) for member in members],
            note=answer.message,
            related=_related(set(notebook.labels) - {answer.name}, [member[:2] for member in members]),
        )
        groups.append(group)
    return groups


def _to_read(notebook: Notebook, cell: Cell, doubts: list[Doubtful], source: Path) -> Listed:
    """An automatic answer is a question here only if some student's could not be read."""
    alike: dict[str, list[Doubtful]] = defaultdict(list)
    for standing, copy, answer in doubts:
        alike[answer.fingerprint].append((standing, copy, answer))
    name = answer.name
    question = ReviewQuestion(
        key=f"{notebook.name}/{cell.id}/{name}",
        notebook=notebook.name,
        cell=cell.id,
        answer=name,
        title=str(inline(f"{notebook.short_name} · `{name}` (to read)")),
        prompt=str(inline(notebook.labels[name])),
        pictures=statement(notebook, cell, source).pictures,
        points=answer.out_of,
        count=len(alike),
        done=sum(
            all(copy.record.points(own) is not None for _, copy, own in same) for same in alike.values()
        ),
    )
    return Listed(question, partial(_doubtful_groups, notebook, alike))


def questions(master: Master, everyone: list[Standing], source: Path) -> Iterator[Listed]:
    """`source` is the assignment's folder, for the pictures of its statements."""
    cancelled = everyone[0].cancelled if everyone else {}
    for notebook in master.notebooks:
        copies = ((standing, standing.current_copies.get(notebook.name)) for standing in everyone)
        marked = [(standing, copy) for standing, copy in copies if copy and not copy.record.problem]
        doubts: dict[tuple[str, str], list[Doubtful]] = defaultdict(list)
        for standing, copy in marked:
            for answer in copy.record.answers:
                if answer.is_doubtful and copy.marks[answer.cell].by_hand is None:
                    doubts[answer.cell, answer.name].append((standing, copy, answer))
        for cell in (cell for cell in notebook.graded_cells if (notebook.name, cell.id) not in cancelled):
            if isinstance(cell, HandMarked):
                yield _hand_marked(notebook, cell, marked, source)
            for name in (name for name in cell.names if (cell.id, name) in doubts):
                yield _to_read(notebook, cell, doubts[cell.id, name], source)
