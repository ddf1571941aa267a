"""What grading found in one student's notebook.

Our own words in it are phrases: they are stored in no language, and are in the students' once it is read.
"""

import msgspec

from regression_language import phrases, staff

from .notices import Notice
from .staff_words import listed

PICTURES = "pictures"  # A folder beside each student's graded copies.
NO_WORK = "absent"  # The fingerprint of each cell of a notebook that was not handed in.
WHOLE = ""  # In place of a cell: the notebook as a whole.
SAME_MARK = 1e-5  # Shares of a mark are kept to six decimals, and added up as binary floats.


class Answer(msgspec.Struct, omit_defaults=True, gc=False):
    name: str
    cell: str
    status: str  # a verdict's
    points: float
    out_of: float
    given: str
    message: str  # the verdict's own, by which the report counts slips
    explanation: str
    right: str
    worked: str
    fingerprint: str = ""  # of the student's own input
    is_doubtful: bool = False  # Its points do not count until a person has seen it.
    typed: str = ""  # If so, the student's lines that concern it.

    def __post_init__(self) -> None:
        texts = self.given, self.message, self.explanation, self.right, self.worked
        self.given, self.message, self.explanation, self.right, self.worked = map(phrases.worded, texts)


class Referral(msgspec.Struct, omit_defaults=True):
    """One look by a person: a part, with any other that hangs on the same doubt."""

    questions: list[tuple[str, str]]  # Each a cell, with its answer's name unless it is a written one.
    text: str  # as Markdown
    reasons: list[Notice]
    pictures: list[str] = []

    def __post_init__(self) -> None:
        self.text = phrases.worded(self.text)
        self.reasons = [Notice(each.code, tuple(map(phrases.worded, each.values))) for each in self.reasons]


class Option(msgspec.Struct, frozen=True):
    """A way to settle a copy that needs attention. Without a file, it counts as not handed in."""

    file: str = ""
    data: Notice | None = None
    points: float = 0  # the automatic ones

    @property
    def key(self) -> tuple[str, str]:
        return self.file, self.data.code if self.data else ""

    def __str__(self) -> str:
        if not self.file:
            return staff.gettext("Count it as not handed in")
        if self.data:
            return staff.gettext("Mark {file} on {data}", file=self.file, data=self.data)
        return staff.gettext("Mark {file}", file=self.file)


class Record(msgspec.Struct, omit_defaults=True):
    scores: dict[str, float | None] = {}  # by graded cell; None if a person must decide
    fingerprints: dict[str, str] = {}  # of the student's own input to each cell
    answers: list[Answer] = []
    referrals: list[Referral] = []
    texts: dict[str, str] = {}  # the student's Markdown by cell, and their functions' code by name
    pictures: dict[str, list[str]] = {}  # by cell: file names
    texts_alone: dict[str, str] = {}  # for feedback, where the code's output could show a hidden test
    printed: dict[str, str] = {}
    models: dict[str, str] = {}  # model answers, in this student's numbers
    notes: list[Notice] = []  # repairs and incidents
    handed_in: bool = True
    problems: list[Notice] = []  # why the copy needs attention, or did
    evidence: str = ""  # what a decision on them holds for
    options: list[Option] = []
    differences: str = ""  # between its first version and each other, as a diff
    chosen: Option | None = None  # the one that it was graded on
    worth_retrying: bool = False  # the cause may lie with the grader's machine

    def __post_init__(self) -> None:
        for texts in (self.texts, self.texts_alone, self.printed, self.models):
            texts.update({key: phrases.worded(text) for key, text in texts.items()})

    @property
    def is_unsettled(self) -> bool:
        return bool(self.problems) and self.chosen is None

    @property
    def cause(self) -> str:
        return listed(self.problems)

    def has_problem(self, code: str) -> bool:
        return any(problem.code == code for problem in self.problems)

    def answer(self, name: str) -> Answer | None:
        return next((answer for answer in self.answers if answer.name == name), None)

    def basis(self, cell: str, name: str = "") -> str | None:
        """What a judgement on a cell, or on one of its answers, must be for if it is to count."""
        if name:
            return answer.fingerprint if (answer := self.answer(name)) else None
        return self.evidence if cell == WHOLE else self.fingerprints.get(cell)

    def to_json(self) -> str:
        return msgspec.json.encode(self, enc_hook=phrases.stored).decode()


class Decision(msgspec.Struct):
    """An assistant's choice among a record's options."""

    evidence: str
    choice: int
    settled: Record | None  # The last findings, if they are of the same files.

    def option_in(self, record: Record) -> Option | None:
        if record.evidence == self.evidence:
            return record.options[self.choice]
        last = self.settled  # Another version may have put the same trouble in another digest.
        if not (last and last.chosen and all(last.has_problem(each.code) for each in record.problems)):
            return None
        return next((option for option in record.options if option.key == last.chosen.key), None)
