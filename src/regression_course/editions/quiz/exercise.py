"""One exercise as Moodle's questions: a cloze for each version, and an essay for each written answer."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from regression_language import N_, students
from regression_tutor.text import french

from ...model.cells import AnyCell, Cell, HandMarked, Provided, Task, TextCell, WrittenAnswer
from ...views.points import points
from .. import statement_values
from ..versions import Section, Variant
from . import markup
from .embedded_pictures import EmbeddedPictures
from .marking import Asked, ask, weight_of_a_point

HOW_TO_TYPE = N_("In each box, a number alone, with no working or unit, and with a decimal point: 12.5.")
SAME_NUMBERS = N_("This question follows on from the exercise, and is about the same data.")
# On a phone, Moodle's message opens over the cross that was tapped, takes the tap, and closes at once.
_MESSAGES_STAY_OPEN = "<style>.popover:has(.feedbackspan) { pointer-events: none }</style>"
_BOX = "display: inline-block; width: 6.2em; margin-right: 0.3em"
_LINE = "display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 0.4em"


@dataclass(frozen=True)
class Cloze:
    name: str
    text: str
    solution: str
    note: str  # on how to read Moodle's marks


@dataclass(frozen=True)
class Essay:
    name: str
    text: str
    solution: str  # for students, who never get the rubric
    points: float
    for_the_marker: str


def _aside(markdown: str) -> str:
    return f'<p class="text-muted small mb-3">{markup.inline(markdown)}</p>'


def _not_here(what: str) -> str:
    return _aside(students.gettext("{question}: to do in the notebook, not in this quiz.", question=what))


def _label(asked: Asked) -> str:
    return students.gettext("{label}:", label=markup.inline(asked.question.form.label))


def _gaps(asked: Asked, scale: int) -> str:
    """The answer's label, then its options, its box, or its lines of boxes."""
    label, blank = _label(asked), asked.question.form.blank()
    codes = [gap.code(int(asked.points_a_gap * scale)) for gap in asked.gaps]
    if not all(gap.is_number for gap in asked.gaps):
        return f'<div class="mb-3">{label} {"".join(codes)}</div>'
    boxes = [
        f'<span style="{_BOX}">{code}</span> {markup.plain(gap.note)}'
        for code, gap in zip(codes, asked.gaps, strict=True)
    ]
    if len(boxes) == 1:
        return f'<p style="{_LINE}"><span>{label}</span>{boxes[0]}</p>'
    if blank.lines > 1:  # A matrix must keep its shape, so it scrolls.
        width = len(boxes) // blank.lines
        lines = "<br>".join("".join(boxes[start : start + width]) for start in range(0, len(boxes), width))
        return f'<div class="mb-3 text-nowrap" style="overflow-x: auto">{label}<br>{lines}</div>'
    places = (students.gettext("no. {place}", place=place + 1) for place in range(len(boxes)))
    numbered = "".join(
        f'<span class="d-inline-block"><small class="d-block text-muted">{place}</small>{box}</span> '
        for place, box in zip(places, boxes, strict=True)
    )
    return f"<p>{label}<br>{numbered}</p>"


def _worked(asked: Asked) -> str:
    question = asked.question
    value = markup.plain(question.kind.write_expected(question))
    headline = f"{_label(asked)} <strong>{value}</strong>"
    return f'<p class="mb-1">{headline} ({points(question.points)})</p>{markup.block(question.worked)}'


class QuizExercise:
    """An answer is asked only if every version can ask it, so that all are worth the same."""

    def __init__(self, versions: list[Variant], pictures: EmbeddedPictures) -> None:
        self.notebook, self._pictures = versions[0].solved.notebook, pictures
        found = [ask(version) for version in versions]
        self.names = [name for name in found[0] if all(name in asked for asked in found)]
        self.versions = versions if self.names else versions[:1]
        self._asked = {
            version.number: {name: asked[name] for name in self.names}
            for version, asked in zip(versions, found, strict=True)
        }
        self._data_to_add = {each.number: each.data_to_add(self._sections(each)) for each in self.versions}

    @property
    def answers(self) -> list[Asked]:
        """Those of the first version."""
        return list(self._asked[self.versions[0].number].values())

    @property
    def points(self) -> float:
        return sum(asked.question.points for asked in self.answers)

    def left_out(self) -> list[str]:
        """The answers that are not asked, by name, and the other cells whose points are lost, by id."""
        essays, names = [cell.id for cell in self._written()], list[str]()
        for cell in self.notebook.graded_cells:
            if cell.points and cell.id not in essays:
                names += [name for name in cell.names or [cell.id] if name not in self.names]
        return names

    def typed_words(self) -> list[str]:
        return [asked.question.name for asked in self.answers if any(gap.is_text for gap in asked.gaps)]

    def _written(self) -> list[HandMarked]:
        sections = (section for section in self._sections(self.versions[0]) if not section.left_out)
        return [cell for each in sections for cell in each.cells if isinstance(cell, WrittenAnswer | Task)]

    def _sections(self, version: Variant) -> list[Section]:
        return list(version.sections(lambda question: question.name in self.names))

    def _markdown(self, text: str, cell: Cell) -> str:
        return self._pictures.text(markup.block(text), self.notebook.name, cell)

    def _given(self, version: Variant, section: Section, cell: AnyCell) -> str:
        """What the cell tells the student."""
        if isinstance(cell, TextCell | Task):
            return self._markdown(section.text(cell), cell)
        outputs = version.untouched.shown(cell) if isinstance(cell, Provided) else []
        return "".join(self._pictures.shown(outputs, self.notebook.name))

    def _data(self, version: Variant, cell: AnyCell) -> str:
        """Those that go before this cell, since nothing else shows them."""
        place, data = self._data_to_add[version.number]
        return markup.block(data) if data and cell.id == place else ""

    def _statement(self, version: Variant) -> Iterator[str]:
        asked = self._asked[version.number]
        scale, explained = weight_of_a_point(list(asked.values())), False
        for section in self._sections(version):
            if section.left_out:
                yield _not_here(section.part.title or students.gettext("One question"))
                continue
            for cell in section.cells:
                yield self._data(version, cell) + self._given(version, section, cell)
                if isinstance(cell, WrittenAnswer | Task):
                    later = N_("To write further on, in a question of its own ({points}).")
                    yield _aside(students.gettext(later, points=points(cell.points)))
                for question in version.questions(cell):
                    if question.name not in asked:
                        yield _not_here(question.form.label)
                        continue
                    if not explained and asked[question.name].gaps[0].is_number:
                        explained = True
                        yield _aside(students.gettext(HOW_TO_TYPE))
                    yield _gaps(asked[question.name], scale)
        for cell in self.notebook.every(TextCell):
            if cell.is_footer:
                yield _aside(cell.released.removeprefix("---").strip())
        yield _MESSAGES_STAY_OPEN

    def clozes(self) -> Iterator[Cloze]:
        for version in self.versions if self.names else ():
            answers = list(self._asked[version.number].values())
            solution = self._pictures.text("".join(map(_worked, answers)), self.notebook.name)
            weights = N_("In the mark that Moodle shows for each box, {scale} is worth 1 point.")
            scale = weight_of_a_point(answers)
            note = _aside(students.gettext(weights, scale=scale)) if scale > 1 else ""
            title = self.notebook.title
            numbered = students.gettext("{title}, version {number}", title=title, number=version.number)
            statement = "\n".join(self._statement(version))
            yield Cloze(numbered if version.number else title, statement, solution, note)

    def _essay_text(self, answer: HandMarked) -> str:
        """Moodle draws each question apart, so where the numbers vary an essay shows none."""
        version, above, own = self.versions[0], list[str](), list[str]()
        fixed = len(self.versions) == 1
        changing = statement_values.changing_paragraphs([each.solved for each in self.versions])
        for earlier in (each for each in self._sections(version) if not each.left_out):
            for cell in earlier.cells:
                if fixed:
                    own.append(self._data(version, cell))
                if fixed or not isinstance(cell, Provided):
                    shown = replace(cell, released=statement_values.for_everyone(cell, changing))
                    own.append(self._given(version, earlier, shown))
                if cell.id == answer.id:
                    return self._with_context("".join(above) if fixed else "", "".join(own))
                if cell.graded or cell is earlier.cells[-1]:
                    above, own = above + own, []
        raise AssertionError(answer.id)

    def _with_context(self, above: str, question: str) -> str:
        if not self.names:
            return above + question
        summary = students.gettext("See the statement again")
        reminder = f'<details class="mb-3"><summary>{summary}</summary>{above}</details>'
        opening = markup.block(f"# {self.notebook.title}") + _aside(students.gettext(SAME_NUMBERS))
        return opening + (reminder if above else "") + question

    def _essay(self, name: str, text: str, cell: HandMarked) -> Essay:
        rubric = "\n".join(f"- **{french(point.points)}** · {point.text}" for point in cell.rubric)
        heading = students.gettext("Rubric")
        rubric = self._markdown(f"**{heading}**\n\n{rubric}", cell) if rubric else ""
        models = {each.number: each.solved.model_answer(cell) for each in self.versions}
        if len(set(models.values())) == 1:
            model = self._markdown(models[self.versions[0].number], cell)
            return Essay(name, text, model, cell.points, model + rubric)
        each_model = (
            students.gettext("**Version {number}.** {model}", number=number, model=model)
            for number, model in models.items()
        )
        return Essay(name, text, "", cell.points, rubric + self._markdown("\n\n".join(each_model), cell))

    def essays(self) -> Iterator[Essay]:
        for rank, cell in enumerate(self._written(), start=1):
            name = students.gettext("{notebook}, essay {rank}", notebook=self.notebook.name, rank=rank)
            yield self._essay(name, self._essay_text(cell), cell)
