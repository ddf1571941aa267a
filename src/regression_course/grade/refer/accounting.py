"""Accounts for all that a student wrote. What is left unread may hold the points that an answer lost.

A passage is unread unless a rule here shows that it cannot hide that answer.
"""

import re
from collections.abc import Iterator

from regression_marking.question import Marked
from regression_tutor.forms import Choice
from regression_tutor.reader.passages import WORDS_OF_A_REMARK, Passage, feeding, passages, without_prompts
from regression_tutor.reader.phrases import mentioned_options
from regression_tutor.reader.sentences import words_in
from regression_tutor.reader.statements import parsed

from ...model.cells import Identity, Part, Provided, WrittenAnswer
from ...running.runner import Run
from ...running.steps import Step, squeezed
from ...running.syntax import names_bound_in
from ..run.data_sets import retypes_data

WORDS_OF_A_SENTENCE = 6  # Far from its question, fewer words are a title or a name.
MOST_VALUES_TRIED, LONGEST_TEXT_READ = 200, 5000  # In one passage. A longer one is unread.
_NUMBERS = (re.compile(r"-?\d+(?:[.,]\d+)?"), re.compile(r"-?\d+(?:\.\d+)?"))  # A comma may be either.
_SHOWS = re.compile(r"\b(print|display)\(|^(plt|ax|axes|fig)\.")
_GIVES_UP = re.compile(r"[^.]*\bpas (compris|eu le temps|réussi|fini)\b[^.]*\W*$")
# Python reads these commas, bars and colons in one way, and a person may have meant another.
_TIGHT_COMMA = re.compile(r"(?<![\w.])\d+,\d+(?![\w.])")
_LOOSE_SEPARATOR = re.compile(r"\d, +-?\d|\d [-+*/] \d")
_LABEL_OR_BAR = re.compile(r"\d *[:|] *[-−]?\d")
_DIVISOR_BELOW = re.compile(r"\n\s*([/:÷—]|--|__)")
_OUT_OF = re.compile(r"\w+ *= *(\d+) */ *\d+\s*")


def parts_of(steps: list[Step]) -> list[Part]:
    """An added cell is in the part of the course's cell above it."""
    parts = [Part()]
    for step in steps:
        parts.append(step.cell.part if step.cell else parts[-1])
    return parts[1:]


def _names(text: str, name: str) -> bool:
    """`s_xy` may be written `Sxy` or `S_{xy}`. A name of a letter or two is also a word."""
    spelt = r"[_{ ]{0,2}".join(map(re.escape, name.split("_")))
    return bool(re.search(rf"(?<!\w){spelt}" + (r"\b" if name[2:] else r"[`$*\s]*[=≈]"), text, re.IGNORECASE))


class Account:
    def __init__(self, run: Run) -> None:
        self.run, self.parts = run, parts_of(run.steps)
        self.places: dict[Passage, int] = {}  # all of them, with the position of their cell
        self._ours: set[Passage] = set()
        self._prompts = [f"# {each}" for form in run.session.forms.values() if (each := form.prompt())]
        earlier = "\n".join(run.notebook.earlier_text)
        for position, step in enumerate(run.steps):
            released = f"{step.cell.released}\n{earlier}" if step.cell else earlier
            for passage in self._passages(step, released):
                self.places[passage] = position
                is_given = (
                    passage.kind != "answer"
                    and " " in passage.text
                    and squeezed(passage.text) in squeezed(released)
                )
                if (is_given and not passage.text.startswith("#")) or (
                    passage.kind == "code" and self._retypes_data(passage)
                ):
                    self._ours.add(passage)
        self._data = {name for cell in run.notebook.every(Provided) for name in names_bound_in(cell.source)}
        self._known = {*self._data, *run.marked, *(name for passage in self.places for name in passage.sets)}
        self.giving = {  # the line that gave each answer its settled value
            name: passage
            for passage, position in self.places.items()
            for name in passage.sets & run.marked.keys()
            if position <= run.settled_at[name] or run.marked[name].reading.state == "missing"
        }
        everything = list(self.places)
        self.chains = {name: feeding([line], everything) for name, line in self.giving.items()}
        functions = {name for name, marked in run.marked.items() if marked.question.form.is_code}
        self._trials = feeding(
            [each for each in everything if each.kind == "code" and each.uses & functions], everything
        )
        self._feeders = set[Passage]().union(*self.chains.values())
        graded = [place for place, step in enumerate(run.steps) if step.cell and step.cell.graded]
        self._first, self._last = self.parts.index(self.parts[graded[0]]), graded[-1]

    def _passages(self, step: Step, released: str) -> list[Passage]:
        if not step.is_work or isinstance(step.cell, Identity) or step.is_untouched:
            return []
        if not step.is_code or len(step.source) > LONGEST_TEXT_READ * 10:
            return [Passage("code" if step.is_code or step.attachments else "prose", step.source)]
        own = without_prompts(step.source, [*re.findall("#.*", released), *self._prompts])
        return [] if step.cell and step.cell.by_hand else passages(own, self.run.session.forms)

    def _retypes_data(self, passage: Passage) -> bool:
        data = self.run.notebook.data_cell
        return data is not None and retypes_data(passage.text, data.source)

    def step_of(self, passage: Passage) -> Step:
        return self.run.steps[self.places[passage]]

    def _has_failed(self, passage: Passage) -> bool:
        ran = self.run.ran.get(self.places[passage])
        return bool(ran and ran.error)

    def _earns_more(self, marked: Marked, value: object) -> bool:
        reading = marked.question.form.read(value)
        return marked.question.judge(reading, self.run.marked).points > marked.points

    def _values_in(self, text: str, marked: Marked) -> Iterator[object]:
        form, text = marked.question.form, text.replace("{,}", ",").replace("−", "-")
        if isinstance(form, Choice):
            yield from mentioned_options(text, form.spellings)
        elif size := len(marked.question.kind.numbers(marked.question.expected)):
            for pattern in _NUMBERS[: 1 + (size > 1)]:
                found = [float(each.replace(",", ".")) for each in pattern.findall(text)][:MOST_VALUES_TRIED]
                yield from (found[start : start + size] for start in range(len(found) - size + 1))

    def _shows_better(self, passage: Passage, marked: Marked) -> bool:
        """In its text, in its variables, or in what its cell has shown."""
        if marked.question.form.is_code:
            return False
        values, text = [], passage.text
        if passage.kind == "code":
            values = [self.run.process.fetch(name) for name in sorted(passage.sets - self.run.marked.keys())]
            if not passage.sets and parsed(passage.text, "eval") and not _SHOWS.search(passage.text):
                values.append(self.run.process.evaluate(passage.text))
            outputs = [] if passage in self._feeders else self.run.outputs.get(self.places[passage], [])
            shown = [each.get("text") or each.get("data", {}).get("text/plain", "") for each in outputs]
            text = " ".join([text * self._has_failed(passage), *shown])
        values += self._values_in(text[:LONGEST_TEXT_READ], marked)
        return len(text) > LONGEST_TEXT_READ or any(self._earns_more(marked, value) for value in values)

    def _has_two_readings(self, passage: Passage, marked: Marked) -> bool:
        form, code = marked.question.form, re.sub("#.*", "", passage.text)
        if form.is_code or marked.verdict.status == "slip":  # A named slip confirms the reading.
            return False
        if passage.kind == "code":
            return bool(_TIGHT_COMMA.search(code))
        is_mixed = (
            parsed(code)
            and not marked.reading.note
            and _TIGHT_COMMA.search(code)
            and _LOOSE_SEPARATOR.search(code)
        )
        out_of = _OUT_OF.fullmatch(code)
        if _DIVISOR_BELOW.search(code):
            return True
        return bool(
            is_mixed
            or (form.is_list and _LABEL_OR_BAR.search(code))
            or (out_of and self._earns_more(marked, out_of[1]))
        )

    def _is_no_function(self, marked: Marked) -> bool:
        """No mending makes a function right that uses none of its arguments, or gives a row of other numbers."""
        question = marked.question
        head = re.match(r"def \w+\((.+)\) *:((?s:.*))", self.giving[question.name].text)
        body = re.sub(r'""".*"""|#.*', "", head[2]) if head else ""
        uses_none = head and not set(words_in(head[1])) & set(words_in(body)) and not question.form.on_paper
        return bool(uses_none and "import " not in body) or question.kind.is_plainly_wrong(
            question, self.run.session.held[question.name]
        )

    def _is_misread(self, passage: Passage, marked: Marked, part: Part) -> bool:
        """Of the statements that gave the answer."""
        position = self.places[passage]
        if marked.question.form.is_code and self._is_no_function(marked):
            return False
        if passage.kind == "code":
            is_doubtful = self._has_failed(passage) or bool(passage.sets & self._data)
        else:
            is_astray = self._first <= position < self._last and self.parts[position] != part
            is_unread = marked.verdict.status in ("doubtful", "unreadable", "missing")
            is_doubtful = is_unread or (is_astray and position > self.run.checked_at[marked.question.name])
        return is_doubtful or self._has_two_readings(passage, marked)

    def _is_read_as_words(self, passage: Passage, marked: Marked) -> bool:
        form, is_blank = marked.question.form, marked.verdict.status == "missing"
        if form.is_code:
            return not passage.has_signs
        said = passage.text.lstrip("# ")
        if not is_blank and re.fullmatch(rf"# *{marked.question.name} *= *[^=]*", passage.text):
            return True  # A try that was taken back.
        if isinstance(form, Choice):
            others = mentioned_options(said, form.spellings) - {marked.reading.value}
            return not others and (passage.is_idle or not is_blank)
        if not passage.describes_a_calculation:  # Then its numbers are all that it can hold.
            is_a_bare_value = is_blank and passage.may_hold_a_number and not words_in(said)
            return not is_a_bare_value and not self._shows_better(passage, marked)
        return not is_blank and form.read(said).state == "recorded" and not self._earns_more(marked, said)

    def _was_seen(self, passage: Passage) -> bool:
        """Whether all that a statement worked out is known: it was shown, or can be asked for."""
        if self._has_failed(passage) or passage.text.startswith(
            ("+", "-")
        ):  # It may go on from the line above.
            return False
        if _SHOWS.search(passage.text):
            return True
        if _TIGHT_COMMA.search(passage.text):
            return False
        return not any(each.sets & passage.sets for each in self.places if each is not passage)

    def _is_another_try(self, passage: Passage, name: str) -> bool:
        """Its value was seen: a later one is weighed against the settled one, and a checked one was replaced."""
        position, form = self.places[passage], self.run.marked[name].question.form
        settled = self.places[self.giving.get(name, passage)]
        lines = [each for each, place in self.places.items() if place == position and name in each.sets]
        sightings = self.run.sightings[name]
        later = (each for each in sightings if each.position == position > settled)
        replaced = (each for each in sightings if each.checked and position <= each.position < settled)
        return passage is lines[-1] and any(
            form.read(each.value).state == "recorded" for each in (*later, *replaced)
        )

    def _is_unread_beside(self, passage: Passage, marked: Marked, part: Part) -> bool:
        """Of the other passages of the answer's part."""
        name, form, is_blank = marked.question.name, marked.question.form, marked.verdict.status == "missing"
        if passage.kind == "look" and passage.uses <= self._known:
            data = (self.run.namespace.get(each, ...) for each in passage.uses & self._data)
            return not form.is_code and any(self._earns_more(marked, value) for value in data)
        if passage.kind in ("look", "prose"):
            return not self._is_read_as_words(passage, marked)
        if name in passage.sets:
            return not self._is_another_try(passage, name)
        if others := [other for other, line in self.giving.items() if line is passage]:
            is_astray = self.parts[self.run.checked_at[others[0]]] != part
            return is_blank and (is_astray or self.run.marked[others[0]].verdict.status == "doubtful")
        tried = passage.sets & self.run.marked.keys()
        if tried and all(self._is_another_try(passage, other) for other in tried):
            is_astray = any(self.parts[self.run.checked_at[other]] != part for other in tried)
            return not form.is_code and ((is_astray and is_blank) or self._shows_better(passage, marked))
        if form.is_code:
            if passage.kind == "answer" and not any(
                self.run.marked[each].question.form.is_code for each in tried
            ):
                return False
            is_used = passage in self._trials or (passage in self._feeders and "def " not in passage.text)
            return not is_used
        if isinstance(form, Choice):
            options = mentioned_options(
                " ".join(re.findall(r"""["'].*?["']""", passage.text)), form.spellings
            )
            is_unused = passage not in self._feeders and (is_blank or self._has_failed(passage))
            return is_unused or not options <= {marked.reading.value}
        is_known = (
            passage in self._feeders
            or passage in self._trials
            or (passage.kind == "code" and self._was_seen(passage))
        )
        return (
            is_blank
            or not is_known
            or not marked.question.kind.numbers(marked.question.expected)
            or self._shows_better(passage, marked)
        )

    def _is_unread_elsewhere(self, passage: Passage, marked: Marked) -> bool:
        """Away from its part, a passage must point to the answer: by its name, or by a better value."""
        name, is_blank, step = marked.question.name, marked.verdict.status == "missing", self.step_of(passage)
        if passage.kind in ("look", "answer"):
            return False
        is_named = passage.kind == "prose" and _names(passage.text, name)
        if isinstance(
            step.cell, WrittenAnswer
        ):  # A person reads it anyway, and a reason may cite any option.
            form = marked.question.form
            cites_own = isinstance(form, Choice) and marked.reading.value in mentioned_options(
                passage.text, form.spellings
            )
            is_near = is_named or (is_blank and step.cell.part == self.parts[self.run.checked_at[name]])
            return is_near and not cites_own and self._shows_better(passage, marked)
        if is_blank and passage not in self._feeders | self._trials:
            is_a_function = marked.question.form.is_code and re.search(
                r"\b(def|return|lambda)\b", passage.text
            )
            is_at_the_end = self.places[passage] > self._last and passage.kind == "code"
            if is_a_function or is_at_the_end or (is_named and passage.may_hold_a_number):
                return True
        return (is_named or is_blank or step.cell is None) and self._shows_better(passage, marked)

    def unread_for(self, marked: Marked) -> list[Passage]:
        """What may hold the points that an answer lost."""
        name = marked.question.name
        part, chain = self.parts[self.run.checked_at[name]], self.chains.get(name, set())

        def is_unread(passage: Passage, position: int) -> bool:
            if passage in chain:
                return self._is_misread(passage, marked, part)
            is_here = self.parts[position] == part and not isinstance(
                self.step_of(passage).cell, WrittenAnswer
            )
            if is_here or name in passage.sets:
                return self._is_unread_beside(passage, marked, part)
            return self._is_unread_elsewhere(passage, marked)

        return [
            each for each, place in self.places.items() if each not in self._ours and is_unread(each, place)
        ]

    def unread_for_written(self, cell: WrittenAnswer) -> list[Passage]:
        """The words that may be meant for a written answer that is blank."""
        written = [each.id for each in self.run.notebook.every(WrittenAnswer)]
        read = {
            line for name, line in self.giving.items() if self.run.marked[name].reading.state == "recorded"
        }

        def is_unread(passage: Passage, position: int) -> bool:
            step = self.run.steps[position]
            if isinstance(step.cell, WrittenAnswer):  # Two answers may share a cell.
                is_neighbour = abs(written.index(step.cell.id) - written.index(cell.id)) == 1
                label = re.match(r"\w+\)", cell.part.title)
                is_labelled = label and re.search(rf"(^|\s){re.escape(label[0])}", passage.text)
                return bool(is_labelled or (is_neighbour and "\n\n" in passage.text.strip()))
            if passage in read:
                return False
            if step.attachments:
                return True
            are_words = passage.kind == "prose" or (passage.kind != "look" and not parsed(passage.text))
            if self.parts[position] == cell.part:
                return are_words and passage.says(2 if passage.kind == "prose" else WORDS_OF_A_REMARK + 1)
            fewest = WORDS_OF_A_SENTENCE * (2 if position < self._first else 1)
            return (
                are_words and step.cell is None and passage.says(fewest) and not _GIVES_UP.match(passage.text)
            )

        return [
            each for each, place in self.places.items() if each not in self._ours and is_unread(each, place)
        ]
