"""Accounts for what a student wrote. A passage is unread, unless it cannot hide the points that were lost."""

import re

from regression_marking.question import JudgedAnswer
from regression_tutor.reader.passages import WORDS_OF_A_REMARK, Passage

from ...model.cells import Part, WrittenAnswer
from .clues import has_two_readings, ignores_its_arguments, mentions, shows_its_result
from .passages import StudentText

WORDS_OF_A_SENTENCE = 6  # Far from its question, fewer words are a title or a name.
MOST_VALUES_TRIED = 500  # In one passage. With more, it is unread.
_GIVES_UP = re.compile(
    r"[^.]*(\bpas (compris|eu le temps|réussi|fini)"
    r"|\bI (did|could)( not|n.t) (understand|finish|have time)|\bran out of time)\b[^.]*\W*$"
)


def _bears_the_label(passage: Passage, part: Part) -> bool:
    label = re.match(r"\w+\)", part.title)
    return bool(label and re.search(rf"(^|\s){re.escape(label[0])}", passage.text))


class LostAnswer:
    def __init__(self, marked: JudgedAnswer, text: StudentText) -> None:
        self.marked, self.text, self.run, self.question = marked, text, text.run, marked.question
        self.name, self.form, self.kind = self.question.name, self.question.form, self.question.kind
        self.is_blank, self.part = marked.verdict.status == "missing", text.part_of(self.name)
        # A function and a figure cannot be given in words. A teacher's own kind may well be.
        self.may_be_in_any_text = self.form.on_paper and not (self.form.is_code or self.kind.searches_text)

    def unread(self) -> list[Passage]:
        return list(filter(self._is_unread, self.text.own))

    def _is_unread(self, passage: Passage) -> bool:
        if passage in self.text.chains.get(self.name, ()):
            return self._is_misread(passage)
        position = self.text.places[passage]
        if isinstance(self.text.step_of(passage).cell, WrittenAnswer):
            return self._is_in_a_written_answer(passage, self.text.parts[position] == self.part)
        if self.text.parts[position] != self.part and self.name not in passage.sets:
            return self._is_pointed_to(passage, position > self.text.last)
        if passage.kind == "look" and passage.uses <= self.text.known_names:
            return self._earns_more([self.run.namespace.get(each) for each in passage.uses & self.text.data])
        if self.may_be_in_any_text:
            return passage not in self.text.feeders and passage not in self.text.giving.values()
        if passage.kind in ("look", "prose"):
            return self._may_be_in_words(passage)
        return passage.kind == "picture" or self._may_be_in_code(passage)

    def _earns_more(self, values: list[object]) -> bool:
        judged = (self.question.judge(self.form.read(value), self.run.marked) for value in values)
        return len(values) > MOST_VALUES_TRIED or any(each.points > self.marked.points for each in judged)

    def _shows_better(self, passage: Passage) -> bool:
        """In its words or, for code, in its value and in what its cell has shown."""
        if self.may_be_in_any_text:
            return passage not in self.text.feeders
        process, values, texts = self.run.process, [], [passage.text]
        if passage.kind == "code" and not self.form.is_code:
            values = [process.fetch(name) for name in sorted(passage.sets)]
            if passage.is_python and not (passage.sets or shows_its_result(passage)):
                values.append(process.evaluate(passage.text))
            outputs = (
                [] if passage in self.text.feeders else self.run.outputs.get(self.text.places[passage], [])
            )
            texts = texts * self.text.has_failed(passage)
            texts += [each.get("text") or each.get("data", {}).get("text/plain", "") for each in outputs]
        return self._earns_more(values + self.kind.values_in(" ".join(texts), self.question))

    def _is_misread(self, passage: Passage) -> bool:
        """Of the statements that gave the answer."""
        text, status, position = self.text, self.marked.verdict.status, self.text.places[passage]
        cannot_be_right = ignores_its_arguments(text.giving[self.name]) and not self.form.on_paper
        if cannot_be_right or self.kind.is_plainly_wrong(self.question, self.run.session.held[self.name]):
            return False
        if passage.kind == "code" and (text.has_failed(passage) or passage.sets & text.data):
            return True
        is_astray = (
            self.run.checked_at[self.name] < position < text.last and text.parts[position] != self.part
        )
        if passage.kind == "answer" and (is_astray or status in ("doubtful", "unreadable", "missing")):
            return True
        if self.form.is_code or status == "slip":  # A named slip confirms the reading.
            return False
        others = self.kind.other_readings(passage.text) if passage.kind == "answer" else []
        return has_two_readings(passage) or others is None or self._earns_more(others)

    def _may_be_in_words(self, passage: Passage) -> bool:
        said, value = passage.text.lstrip("# "), self.marked.reading.value
        if self.form.is_code:
            return passage.has_signs
        if not self.is_blank and re.fullmatch(rf"# *{self.name} *= *[^=]*", passage.text):
            return False  # A try that was taken back.
        if self.form.blank().options:
            is_another = any(each != value for each in self.kind.values_in(said, self.question))
            return is_another or (self.is_blank and not passage.is_idle)
        if passage.describes_a_calculation:
            return self.is_blank or self.form.read(said).state != "recorded" or self._earns_more([said])
        return (self.is_blank and not re.search(r"[^\W\d]", said)) or self._shows_better(passage)

    def _may_be_in_code(self, passage: Passage) -> bool:
        text, answers = self.text, passage.sets & self.run.marked.keys()
        if self.name in answers:
            return not text.is_another_try(passage, self.name)
        if self.form.is_code and answers and not answers & text.functions:
            return False
        is_astray = any(text.part_of(other) != self.part for other in answers)
        if passage in text.giving.values():
            is_doubtful = any(self.run.marked[other].verdict.status == "doubtful" for other in answers)
            return self.is_blank and (is_astray or is_doubtful)
        if answers and all(text.is_another_try(passage, other) for other in answers):
            return (is_astray and self.is_blank) or self._shows_better(passage)
        if self.form.is_code:
            return passage not in text.trials and (passage not in text.feeders or "def " in passage.text)
        if self.form.blank().options:
            quoted = self.kind.values_in(
                " ".join(re.findall(r"""["'].*?["']""", passage.text)), self.question
            )
            is_unused = passage not in text.feeders and (self.is_blank or text.has_failed(passage))
            return is_unused or any(each != self.marked.reading.value for each in quoted)
        # Other working is read if it ran, and if its value is still there to be judged.
        is_lost = answers or any(each.sets & passage.sets for each in text.own if each is not passage)
        is_unclear = text.has_failed(passage) or (
            not shows_its_result(passage) and (has_two_readings(passage) or is_lost)
        )
        if self.is_blank or not self.kind.numbers(self.question.expected):
            return True
        return bool(is_unclear and passage not in text.feeders | text.trials) or self._shows_better(passage)

    def _is_in_a_written_answer(self, passage: Passage, is_in_its_part: bool) -> bool:
        """A person reads that anyway, and a reason may cite any option."""
        if self.is_blank and not is_in_its_part and _bears_the_label(passage, self.part):
            return True
        is_near = is_in_its_part or "\n\n" in passage.text.strip()  # Two answers may share a cell.
        if not (mentions(passage, self.name) or (self.is_blank and is_near)):
            return False
        cited = self.kind.values_in(passage.text, self.question) if self.form.blank().options else []
        return passage.kind == "picture" or (
            self.marked.reading.value not in cited and self._shows_better(passage)
        )

    def _is_pointed_to(self, passage: Passage, is_at_the_end: bool) -> bool:
        """From another part, a passage must point to the answer: by its name, or by a better value."""
        if passage.kind in ("look", "answer", "picture"):
            return passage.kind == "picture" and (self.is_blank or is_at_the_end)
        is_named = passage.kind == "prose" and mentions(passage, self.name)
        if self.is_blank and passage not in self.text.feeders | self.text.trials:
            is_a_function = self.form.is_code and re.search(r"\b(def|return|lambda)\b", passage.text)
            if (
                is_a_function
                or (is_at_the_end and passage.kind == "code")
                or (is_named and passage.may_hold_a_number)
            ):
                return True
        is_added = self.text.step_of(passage).cell is None
        return (is_named or self.is_blank or is_added) and self._shows_better(passage)


def unread_for_written(cell: WrittenAnswer, text: StudentText) -> list[Passage]:
    """The words that may be meant for a written answer that is blank."""
    written = text.run.notebook.every(WrittenAnswer)
    read = {line for name, line in text.giving.items() if text.run.marked[name].reading.state == "recorded"}

    def is_unread(passage: Passage) -> bool:
        home, position = text.step_of(passage).cell, text.places[passage]
        if isinstance(home, WrittenAnswer):  # Two answers may share a cell.
            is_next = abs(written.index(home) - written.index(cell)) == 1
            return _bears_the_label(passage, cell.part) or (is_next and "\n\n" in passage.text.strip())
        if passage in read or (passage.kind != "prose" and passage.is_python):
            return False
        if text.parts[position] == cell.part:
            return passage.kind == "picture" or passage.says(
                2 if passage.kind == "prose" else WORDS_OF_A_REMARK + 1
            )
        is_long = passage.says(WORDS_OF_A_SENTENCE * (2 if position < text.first else 1))
        return home is None and (passage.kind == "picture" or (is_long and not _GIVES_UP.match(passage.text)))

    return list(filter(is_unread, text.own))
