"""The questions of the review page: written ones, parts to read, and wrong values that no slip explains."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from regression_language import N_, staff

from ..disk import files
from ..model.cells import Cell, HandMarked, Part, WrittenAnswer
from ..model.findings import Record, Referral
from ..model.master import Master
from ..model.notebook import Notebook
from ..store.final.copies import MarkedCopy
from ..store.final.standing import Standing
from ..store.judgements.slots import Slot
from ..views.markup import inline, markdown, students_markdown
from ..views.statement import statement
from . import groups
from .groups import KEY_LENGTH, Group, LazyQuestion, OpenStep, ReviewQuestion, StudentCopies, member_of

MOST_WRONG_VALUES = 200  # The commonest. With personal numbers, nearly every value is another.
NO_WORK_FOUND = N_(
    "Nothing was added below this task. The work may be elsewhere: open the copy in Formgrader."
)

Referred = tuple[Standing, MarkedCopy, Referral]


def _likeness(cell: HandMarked, copy: MarkedCopy) -> tuple[str, ...]:
    """Equal for answers that must get the same mark. Personal numbers give different model answers."""
    record = copy.record
    text = record.texts[cell.id]
    if isinstance(cell, WrittenAnswer):
        text = " ".join(text.casefold().split()).rstrip(". ")
    return text or record.fingerprints[cell.id], record.models[cell.id], *record.pictures.get(cell.id, [])


def _open(copy: MarkedCopy, referral: Referral) -> list[tuple[str, str]]:
    """A mark for a whole cell stands for the rulings on its answers."""
    return [
        (cell, name)
        for cell, name in referral.questions
        if cell not in copy.cancelled and not (name and copy.marks[cell].by_hand is not None)
    ]


def _step(notebook: Notebook, cell: Cell, record: Record, name: str) -> tuple[OpenStep, str]:
    """One answer to rule on, and what it should have been."""
    place = groups.question_key(notebook.name, cell.id, name), notebook.name, cell.id, name
    if answer := record.answer(name):
        given = answer.given if answer.right else ""
        step = OpenStep(
            *place, str(inline(f"`{name}`")), answer.out_of, [], answer.points, given, answer.right
        )
        return step, f"<p>{inline(notebook.labels[name])}</p>{groups.right_answer(notebook, answer)}"
    assert isinstance(cell, HandMarked)
    step = OpenStep(*place, staff.gettext("Written answer"), cell.points, groups.rubric_lines(cell))
    return step, f"<p>{inline(cell.prompt)}</p>{markdown(record.models[cell.id])}"


class _NotebookQuestions:
    def __init__(self, notebook: Notebook, copies: StudentCopies, source: Path, alone: set[Slot]) -> None:
        self.notebook, self.copies, self.source, self.alone = notebook, copies, source, alone
        self.cells = {cell.id: cell for cell in notebook.cells}

    def _owner(self, copy: MarkedCopy, questions: list[tuple[str, str]]) -> str:
        """The student, if what they were given must not pass to those who wrote the same."""
        return (
            copy.student if self.alone and any(copy.slot(*each) in self.alone for each in questions) else ""
        )

    def _in_order(self, texts: list[str]) -> list[int]:
        from .ordering import like_together  # Its libraries take a second to load.

        return like_together(tuple(texts), bool(self.notebook.pool))

    def _written_groups(
        self, cell: HandMarked, alike: dict[tuple[str, ...], StudentCopies]
    ) -> Iterator[Group]:
        names = {name for other in self.notebook.cells if other.part == cell.part for name in other.names}
        names |= set(re.findall(r"\w+", " ".join(re.findall(r"<<(.+?)>>", cell.model))))
        keys, is_personal = list(alike), len({key[2] for key in alike}) > 1
        for key in (keys[rank] for rank in self._in_order([key[1] for key in keys])):
            (first, copy), members = alike[key][0], alike[key]
            record = copy.record
            values = (
                f"{each.name} = {each.right}" for each in record.answers if each.name in names and each.right
            )
            yield Group(
                key=files.digest(key)[:KEY_LENGTH],
                html=str(students_markdown(record.texts[cell.id])),
                model=str(markdown(record.models[cell.id])),
                members=[member_of(*each, cell) for each in members],
                note="" if record.texts[cell.id] else staff.gettext(NO_WORK_FOUND),
                pictures=groups.picture_addresses(first, record.pictures.get(cell.id, [])),
                related=groups.related(names, members),
                earlier=groups.set_aside(members, cell.id),
                own_values=" · ".join(values) if is_personal else "",
                is_alone=bool(key[0]),
            )

    def _hand_marked(self, cell: HandMarked) -> LazyQuestion:
        alike: dict[tuple[str, ...], StudentCopies] = defaultdict(list)
        for standing, copy in self.copies:
            is_in_a_part = any((cell.id, "") in referral.questions for referral in copy.record.referrals)
            if copy.record.scores[cell.id] is None and not is_in_a_part:
                alike[self._owner(copy, [(cell.id, "")]), *_likeness(cell, copy)].append((standing, copy))
        asked = statement(self.notebook, cell, self.source)
        question = ReviewQuestion(
            key=groups.question_key(self.notebook.name, cell.id),
            notebook=self.notebook.name,
            cell=cell.id,
            title=str(inline(f"{self.notebook.short_name} · {cell.part.title or cell.id}")),
            prompt=str(inline(asked.prompt)),
            pictures=asked.pictures,
            points=cell.points,
            rubric=groups.rubric_lines(cell),
            count=len(alike),
        )
        is_to_mark = any(copy.marks[cell.id].by_hand is None for own in alike.values() for _, copy in own)
        return LazyQuestion(question, partial(self._written_groups, cell, alike), is_to_mark)

    def _referred_groups(self, alike: dict[str, list[Referred]]) -> Iterator[Group]:
        """A part is shown once, with a group for each of its open answers."""
        keys = sorted(alike, key=lambda key: -len(alike[key]))
        texts = ["\n".join(map(str, alike[key][0][2].reasons)) for key in keys]
        for key in (keys[rank] for rank in self._in_order(texts)):
            (first, copy, referral), members = alike[key][0], [member[:2] for member in alike[key]]
            html = str(students_markdown(referral.text))
            related = groups.related(set(self.notebook.labels), members)
            for cell, name in _open(copy, referral):
                asked, model = _step(self.notebook, self.cells[cell], copy.record, name)
                yield Group(
                    key=f"{key[:KEY_LENGTH]} {name or cell}",
                    part=key[:KEY_LENGTH],
                    asked=asked,
                    html=html,
                    model=model,
                    members=[member_of(*each, self.cells[cell], name) for each in members],
                    note="\n".join(map(str, referral.reasons)),
                    pictures=groups.picture_addresses(first, referral.pictures),
                    related=related,
                    earlier=groups.set_aside(members, cell, name),
                    is_alone=bool(self._owner(copy, [(cell, name)])),
                )

    def _to_read(self, cell: Cell, referred: list[Referred]) -> LazyQuestion:
        alike: dict[str, list[Referred]] = defaultdict(list)
        for standing, copy, referral in referred:
            still_open, record = _open(copy, referral), copy.record
            asked = [
                (record.basis(*each), getattr(record.answer(each[1]), "right", "")) for each in still_open
            ]
            alike[files.digest(referral.text, asked, self._owner(copy, still_open))].append(
                (standing, copy, referral)
            )
        title = f"{self.notebook.short_name} · {cell.part.title or cell.id}"
        question = ReviewQuestion(
            key=f"{self.notebook.name}/{cell.id}/to read",
            notebook=self.notebook.name,
            cell=cell.id,
            title=str(inline(staff.gettext("{title} (to read)", title=title))),
            prompt=str(inline(title)),
            pictures=statement(self.notebook, cell, self.source).pictures,
            points=cell.points,
            count=len(alike),
        )
        scores = (copy.given(*each).score for _, copy, own in referred for each in _open(copy, own))
        return LazyQuestion(question, partial(self._referred_groups, alike), None in scores)

    def listed(self, cancelled: set[str]) -> Iterator[LazyQuestion]:
        """A part is a question only if something in it was not read, for some student."""
        by_part: dict[Part, list[Referred]] = defaultdict(list)
        for standing, copy in self.copies:
            for referral in copy.record.referrals:
                if still_open := _open(copy, referral):
                    by_part[self.cells[still_open[0][0]].part].append((standing, copy, referral))
        for cell in (cell for cell in self.notebook.graded_cells if cell.id not in cancelled):
            if cell.part in by_part:
                yield self._to_read(cell, by_part.pop(cell.part))
            if isinstance(cell, HandMarked):
                yield self._hand_marked(cell)

    def wrong_values(self) -> dict[tuple[str, ...], StudentCopies]:
        alike: dict[tuple[str, ...], StudentCopies] = defaultdict(list)
        for standing, copy in self.copies:
            for answer in (each for each in copy.record.answers if each.status == "wrong" and each.right):
                if not (
                    answer.is_doubtful or answer.cell in copy.cancelled or copy.marks[answer.cell].is_touched
                ):
                    value = answer.given, answer.right, str(answer.points)
                    owner = self._owner(copy, [(answer.cell, answer.name)])
                    alike[answer.cell, answer.name, owner, *value].append((standing, copy))
        return alike

    def wrong_value(self, key: tuple[str, ...], members: StudentCopies) -> Group:
        (cell, name, owner, *_), notebook = key, self.notebook
        asked, model = _step(notebook, self.cells[cell], members[0][1].record, name)
        asked.prompt = str(inline(f"{notebook.short_name} · `{name}`"))
        return Group(
            key=files.digest(notebook.name, key)[:KEY_LENGTH],
            asked=asked,
            html="",
            model=model,
            members=[member_of(*each, self.cells[cell], name) for each in members],
            related=groups.related(set(notebook.labels), members),
            is_alone=bool(owner),
        )


def _wrong_values(notebooks: list[_NotebookQuestions]) -> Iterator[LazyQuestion]:
    found = [(each, *pair) for each in notebooks for pair in each.wrong_values().items()]
    commonest = sorted(found, key=lambda entry: -len(entry[2]))[:MOST_WRONG_VALUES]
    prompt = staff.gettext(
        "Wrong values that no slip explains. They hold up no mark: raise any that earn more."
    )
    if len(found) > len(commonest):
        only = N_("These are the commonest {shown} of {total}.")
        prompt += " " + staff.gettext(only, shown=len(commonest), total=len(found))
    question = ReviewQuestion(
        key="wrong values",
        notebook="",
        cell="",
        title=staff.gettext("Wrong values (optional)"),
        prompt=prompt,
        pictures=[],
        points=0,
        count=len(commonest),
        is_optional=True,
    )
    if commonest:
        yield LazyQuestion(
            question, lambda: (each.wrong_value(key, members) for each, key, members in commonest)
        )


def questions(
    master: Master, everyone: list[Standing], source: Path, alone: set[Slot]
) -> Iterator[LazyQuestion]:
    """`source` is the assignment's folder, for the pictures of its statements."""
    cancelled, notebooks = everyone[0].cancelled if everyone else {}, []
    for notebook in master.notebooks:
        copies = ((standing, standing.current_copies.get(notebook.name)) for standing in everyone)
        graded = [(standing, copy) for standing, copy in copies if copy and not copy.record.is_unsettled]
        notebooks.append(_NotebookQuestions(notebook, graded, source, alone))
        yield from notebooks[-1].listed({cell for name, cell in cancelled if name == notebook.name})
    yield from _wrong_values(notebooks)
