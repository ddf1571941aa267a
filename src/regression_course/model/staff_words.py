"""Numbers and lists, punctuated as the staff's language has it."""

import functools
from collections.abc import Iterable

from regression_language import phrases, staff


def figure(number: float, style: str = "g") -> str:
    return format(number, style).replace(".", phrases.decimal_mark(staff.language))


def detailed(subject: str, detail: object) -> str:
    """Either may be empty."""
    if subject and detail:
        return staff.gettext("{subject}: {detail}", subject=subject, detail=detail)
    return subject or str(detail)


def listed(clauses: Iterable[object]) -> str:
    def joined(first: str, second: str) -> str:
        return staff.gettext("{first}; {second}", first=first, second=second) if first else second

    return functools.reduce(joined, map(str, clauses), "")
