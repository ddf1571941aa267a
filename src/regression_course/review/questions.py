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
from ..disk.files import fenced
from ..model.cells import Cell, HandMarked, RubricPoint, WrittenAnswer
from ..model.findings import NO_WORK, Answer, Record, Referral
from ..model.master import Master
from ..model.notebook import Notebook
from ..store.final.copies import MarkedCopy
from ..store.final.standing import Standing
from ..store.judgements.slots import Given, points_met
from ..views.markup import inline, markdown, students_markdown
from ..views.statement import statement

STEM = 6  # Letters of a word that count when answers are compared, so that endings do not.
MOST_STEMS = 1000  # The commonest ones tell enough of which answers are alike.
MOST_RELATED = 5  # Of a group's other answers, the commonest sets are shown.
KEY_LENGTH = 12  # Enough of a digest to tell one question's answers apart.
NO_WORK_FOUND = "Nothing was added below this task. The work may be elsewhere: open the copy in Formgrader."

Marked = list[tuple[Standing, MarkedCopy]]
Referred = tuple[Standing, MarkedCopy, Referral]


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


class OpenStep(msgspec.Struct):
    """Of a part that is to be read, the answer that is being ruled on."""

    key: str
    cell: str
    answer: str
    prompt: str
    points: float
    rubric: list[RubricPoint]
    found: float = 0  # the grader's points


class Group(msgspec.Struct):
    key: str
    html: str
    model: str
    members: list[Member]
    note: str = ""
    pictures: list[str] = []  # addresses, relative to the page's own
    related: list[Related] = []
    earlier: list[float] = []  # marks set aside when the answer changed
    part: str = ""  # shared by the groups that are one look at a part
    asked: OpenStep | None = None


class ReviewQuestion(msgspec.Struct, kw_only=True):
    key: str
    notebook: str
    cell: str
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


def member_of(standing: Standing, copy: MarkedCopy | None, cell: Cell, answer: str = "") -> Member:
    if copy is None:
        return Member(standing.name, standing.person.id, "", NO_WORK)
    member = Member(standing.name, standing.person.id, copy.id, copy.slot(cell.id, answer).basis)
    return member.holding(copy.given(cell.id, answer), rubric_of(cell))


def picture_addresses(standing: Standing, names: list[str]) -> list[str]:
    return [f"picture/{quote(standing.person.id)}/{name}" for name in names]


def _set_aside(marked: Marked, cell: str, answer: str = "") -> list[float]:
    return [round(score, 4) for _, copy in marked if (score := copy.set_aside(cell, answer)) is not None]


def _rubric_lines(cell: HandMarked) -> list[RubricPoint]:
    lines = [RubricPoint(point.points, str(inline(point.text))) for point in cell.rubric]
    return lines or [RubricPoint(cell.points, "Full marks")]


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
        group = Group(
            key=files.digest(key)[:KEY_LENGTH],
            html=str(students_markdown(record.texts[cell.id])),
            model=str(markdown(record.models[cell.id])),
            members=[member_of(standing, copy, cell) for standing, copy in members],
            note="" if record.texts[cell.id] else NO_WORK_FOUND,
            pictures=picture_addresses(members[0][0], record.pictures.get(cell.id, [])),
            related=_related(same_part | quoted, members),
            earlier=_set_aside(members, cell.id),
        )
        groups.append(group)
    return groups


def _hand_marked(notebook: Notebook, cell: HandMarked, marked: Marked, source: Path) -> Listed:
    alike: dict[tuple[str, ...], Marked] = defaultdict(list)
    for standing, copy in marked:
        is_in_a_part = any((cell.id, "") in referral.questions for referral in copy.record.referrals)
        if copy.record.scores[cell.id] is None and not is_in_a_part:
            alike[_likeness(cell, copy)].append((standing, copy))
    asked = statement(notebook, cell, source)
    question = ReviewQuestion(
        key=f"{notebook.name}/{cell.id}",
        notebook=notebook.name,
        cell=cell.id,
        title=str(inline(f"{notebook.short_name} · {cell.part.title or cell.id}")),
        prompt=str(inline(asked.prompt)),
        pictures=asked.pictures,
        points=cell.points,
        rubric=_rubric_lines(cell),
        count=len(alike),
        done=sum(all(copy.marks[cell.id].by_hand is not None for _, copy in own) for own in alike.values()),
    )
    return Listed(question, partial(_written_groups, notebook, cell, alike))


def _open(copy: MarkedCopy, referral: Referral) -> list[tuple[str, str]]:
    """A mark for a whole cell stands for the rulings on its answers."""
    return [
        (cell, name)
        for cell, name in referral.questions
        if cell not in copy.cancelled and not (name and copy.marks[cell].by_hand is not None)
    ]


def _step(notebook: Notebook, cell: Cell, record: Record, name: str) -> tuple[OpenStep, str]:
    """One of a part's open answers, and what it should have been."""
    key = "/".join(filter(None, [notebook.name, cell.id, name]))
    if answer := record.answer(name):
        prompt = str(inline(f"{notebook.labels[name]} (`{name}`)"))
        return OpenStep(key, cell.id, name, prompt, answer.out_of, [], answer.points), right_answer(
            notebook, answer
        )
    assert isinstance(cell, HandMarked)
    asked = OpenStep(key, cell.id, "", str(inline(cell.prompt)), cell.points, _rubric_lines(cell))
    return asked, str(markdown(record.models[cell.id]))


def _referred_groups(notebook: Notebook, alike: dict[str, list[Referred]]) -> list[Group]:
    """A part stays on screen while each of its open answers is ruled on."""
    cells, groups = {cell.id: cell for cell in notebook.cells}, []
    for part, members in sorted(alike.items(), key=lambda pair: -len(pair[1])):
        (first, copy, referral), marked = members[0], [member[:2] for member in members]
        html, related = str(students_markdown(referral.text)), _related(set(notebook.labels), marked)
        for cell, name in _open(copy, referral):
            asked, model = _step(notebook, cells[cell], copy.record, name)
            group = Group(
                key=f"{part[:KEY_LENGTH]} {name or cell}",
                part=part[:KEY_LENGTH],
                asked=asked,
                html=html,
                model=model,
                members=[member_of(*each, cells[cell], name) for each in marked],
                note="\n".join(map(str, referral.reasons)),
                pictures=picture_addresses(first, referral.pictures),
                related=related,
                earlier=_set_aside(marked, cell, name),
            )
            groups.append(group)
    return groups


def _to_read(notebook: Notebook, cell: Cell, referred: list[Referred], source: Path) -> Listed:
    """A part is a question here only if something in it was not read, for some student."""
    alike: dict[str, list[Referred]] = defaultdict(list)
    for standing, copy, referral in referred:
        asked = [
            (copy.slot(*each).basis, getattr(copy.record.answer(each[1]), "right", ""))
            for each in _open(copy, referral)
        ]
        alike[files.digest(referral.text, asked)].append((standing, copy, referral))
    question = ReviewQuestion(
        key=f"{notebook.name}/{cell.id}/to read",
        notebook=notebook.name,
        cell=cell.id,
        title=str(inline(f"{notebook.short_name} · {cell.part.title or cell.id} (to read)")),
        prompt=str(inline(cell.part.title or cell.id)),
        pictures=statement(notebook, cell, source).pictures,
        points=cell.points,
        count=len(alike),
        done=sum(
            all(
                copy.given(*each).score is not None
                for _, copy, referral in same
                for each in _open(copy, referral)
            )
            for same in alike.values()
        ),
    )
    return Listed(question, partial(_referred_groups, notebook, alike))


def questions(master: Master, everyone: list[Standing], source: Path) -> Iterator[Listed]:
    """`source` is the assignment's folder, for the pictures of its statements."""
    cancelled = everyone[0].cancelled if everyone else {}
    for notebook in master.notebooks:
        copies = ((standing, standing.current_copies.get(notebook.name)) for standing in everyone)
        marked = [(standing, copy) for standing, copy in copies if copy and not copy.record.is_unsettled]
        part_of, by_part = {cell.id: cell.part for cell in notebook.cells}, defaultdict(list)
        for standing, copy in marked:
            for referral in copy.record.referrals:
                if still_open := _open(copy, referral):
                    by_part[part_of[still_open[0][0]]].append((standing, copy, referral))
        for cell in (cell for cell in notebook.graded_cells if (notebook.name, cell.id) not in cancelled):
            if cell.part in by_part:
                yield _to_read(notebook, cell, by_part.pop(cell.part), source)
            if isinstance(cell, HandMarked):
                yield _hand_marked(notebook, cell, marked, source)
