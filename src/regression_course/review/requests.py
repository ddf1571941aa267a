"""What the page may send for each of the desk's actions. Any other error than theirs is ours."""

from typing import Annotated

import msgspec

from .cases import CaseOutcome
from .questions import Member

ActNumber = Annotated[int, msgspec.Meta(ge=0, le=10**9)]


class _Request(msgspec.Struct, forbid_unknown_fields=True):
    pass


class _Overview(_Request):
    opening: str | None = None


class _OfStudent(_Request):
    student: str


class _OfAnyone(_Request):
    student: str | None = None


class _News(_Request):
    page: str
    answer: str
    after: ActNumber


class _MarkToSave(_Request):
    notebook: str
    cell: str
    members: Annotated[list[Member], msgspec.Meta(min_length=1)]
    mark: str | None = None
    comment: str | None = None
    answer: str = ""
    ticks: list[bool] | None = None
    points: float | None = None
    reason: str = ""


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


REQUESTS: dict[str, type[_Request]] = {
    "overview": _Overview,
    "student": _OfStudent,
    "history": _OfAnyone,
    "news": _News,
    "mark": _MarkToSave,
    "settle": _Settling,
    "undo": _Undoing,
    "feedback": _NewFeedback,
}
