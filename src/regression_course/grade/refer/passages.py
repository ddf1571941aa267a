"""All that a student wrote in a notebook: where each passage stands, and which answers it feeds."""

import re

from regression_tutor.reader.passages import Passage, feeding, passages, without_prompts
from regression_tutor.unread import prompts_of

from ...model.cells import Identity, Part, Provided
from ...running.runner import Run
from ...running.steps import Step, squeezed
from ...running.syntax import names_bound_in
from ..run.data_sets import retypes_data

LONGEST_CELL_READ = 50_000  # In characters. A longer one is for a person, like a picture.


def parts_of(steps: list[Step]) -> list[Part]:
    """An added cell is in the part of the course's cell above it."""
    parts = [Part()]
    for step in steps:
        parts.append(step.cell.part if step.cell else parts[-1])
    return parts[1:]


class StudentText:
    def __init__(self, run: Run) -> None:
        self.run, self.parts = run, parts_of(run.steps)
        self._prompts = prompts_of(run.session.forms.values())
        self.places = {each: place for place, step in enumerate(run.steps) for each in self._passages(step)}
        everything = list(self.places)
        self.own = [each for each in everything if not self._is_ours(each)]
        self.data = {name for cell in run.notebook.every(Provided) for name in names_bound_in(cell.source)}
        self.known_names = self.data.union(run.marked, *(each.sets for each in everything))
        self.giving = {  # the line that gave each answer its settled value
            name: passage
            for passage, position in self.places.items()
            for name in passage.sets & run.marked.keys()
            if position <= run.settled_at[name] or run.marked[name].reading.state == "missing"
        }
        self.chains = {name: feeding([line], everything) for name, line in self.giving.items()}
        self.feeders = set[Passage]().union(*self.chains.values())
        self.functions = {name for name, marked in run.marked.items() if marked.question.form.is_code}
        calls = [each for each in everything if each.kind == "code" and each.uses & self.functions]
        self.trials = feeding(calls, everything)  # of the student's own functions
        graded = [place for place, step in enumerate(run.steps) if step.cell and step.cell.graded]
        self.first, self.last = self.parts.index(self.parts[graded[0]]), graded[-1]

    def _handed_out(self, step: Step) -> str:
        return "\n".join([step.cell.released if step.cell else "", *self.run.notebook.earlier_text])

    def _passages(self, step: Step) -> list[Passage]:
        if not step.is_work or isinstance(step.cell, Identity) or step.is_untouched:
            return []
        if step.attachments or len(step.source) > LONGEST_CELL_READ:
            return [Passage("picture", step.source)]
        if not step.is_code:
            return [Passage("prose", step.source)]
        if step.cell and step.cell.by_hand:
            return []
        own = without_prompts(step.source, self._prompts + re.findall("#.*", self._handed_out(step)))
        return passages(own, self.run.session.forms)

    def _is_ours(self, passage: Passage) -> bool:
        """A statement or a description that was handed out, or the data typed again."""
        data, text = self.run.notebook.data_cell, passage.text
        if passage.kind == "answer" or text.startswith("#"):
            return False
        is_given = " " in text and squeezed(text) in squeezed(self._handed_out(self.step_of(passage)))
        return is_given or bool(data and passage.kind == "code" and retypes_data(text, data.source))

    def step_of(self, passage: Passage) -> Step:
        return self.run.steps[self.places[passage]]

    def part_of(self, name: str) -> Part:
        return self.parts[self.run.checked_at[name]]

    def has_failed(self, passage: Passage) -> bool:
        return self.places[passage] in self.run.ran and bool(self.run.ran[self.places[passage]].error)

    def is_another_try(self, passage: Passage, name: str) -> bool:
        """Its value was seen: a later one is weighed as a rival, and a checked one was replaced."""
        position, settled = self.places[passage], self.places[self.giving.get(name, passage)]
        *_, last = (each for each, place in self.places.items() if place == position and name in each.sets)
        return passage is last and any(
            self.run.session.forms[name].read(each.value).state == "recorded"
            for each in self.run.sightings[name]
            if each.position == position > settled or (each.checked and position <= each.position < settled)
        )
