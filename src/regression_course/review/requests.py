"""What the page may send for each of the desk's actions. Any other error than theirs is ours."""

from typing import Annotated, Literal

import msgspec

from .cases import CaseOutcome
from .desk import RECENT_ACTS
from .edits import Edit

ActNumber = Annotated[int, msgspec.Meta(ge=0, le=10**9)]


class _Request(msgspec.Struct, forbid_unknown_fields=True):
    pass


class _Opening(_Request):
    question: str = ""


class _OfStudent(_Request):
    student: str


class _OfAnyone(_Request):
    student: str | None = None
    last: Annotated[int, msgspec.Meta(ge=0, le=10**9)] = RECENT_ACTS  # 0 for all


class _News(_Request):
    page: str
    answers: list[str]
    after: ActNumber


class _OneEdit(Edit):
    reason: str = ""


class _Edits(_Request):
    edits: list[Edit]


class _Settling(_OfStudent):
    notebook: str
    evidence: str
    option: int | None = None
    mark: str = ""
    comment: str | None = None
    seen: CaseOutcome | None = None
    points: float | None = None
    reason: str = ""


class _Undoing(_Request):
    act: ActNumber
    student: str | None = None


class _NewFeedback(_OfStudent):
    solutions: bool = False


class FormgraderSave(_Request):
    row_id: str
    changes: dict[Literal["manual_score", "extra_credit", "manual_comment"], float | str | None]
    seen: dict[str, float | str | None]


REQUESTS: dict[str, type[msgspec.Struct]] = {
    "opening": _Opening,
    "overview": _Request,
    "student": _OfStudent,
    "history": _OfAnyone,
    "news": _News,
    "mark": _OneEdit,
    "save": _Edits,
    "settle": _Settling,
    "undo": _Undoing,
    "feedback": _NewFeedback,
}
