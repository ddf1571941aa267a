"""Dates as people and Moodle write them, in French or English. One that reads two ways is refused."""

import contextlib
import datetime
import functools
import re
import zoneinfo

_TIME_OF_DAY = re.compile(r"\d\s*(:|h|[ap]\.?m\b)|noon|midi\b", re.IGNORECASE)


@functools.lru_cache(maxsize=1024)  # Many rows of a worksheet bear the same minute.
def as_written(text: str, french: bool = False) -> datetime.datetime:
    """With a zone only if it names one. Raises ValueError if it is unreadable or ambiguous."""
    with contextlib.suppress(ValueError):  # Importing dateparser is slow.
        return datetime.datetime.fromisoformat(text)
    import dateparser

    whole_dates_only = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    readings = {
        dateparser.parse(text, languages=["fr", "en"], settings=whole_dates_only | {"DATE_ORDER": order})
        for order in (["DMY"] if french else ["DMY", "MDY"])
    }
    if len(readings) > 1:
        raise ValueError("ambiguous date")
    moment: datetime.datetime | None = readings.pop()
    if moment is None:
        raise ValueError("unreadable date")
    return moment


def parse_date(text: str, french: bool, zone: str) -> datetime.datetime:
    """In UTC. `zone` is that of a date that names none."""
    moment = as_written(text, french)
    return moment.replace(tzinfo=moment.tzinfo or zoneinfo.ZoneInfo(zone)).astimezone(datetime.UTC)


def parse_deadline(text: str, french: bool, zone: str) -> datetime.datetime:
    """A day without a time runs to its end."""
    return parse_date(text if _TIME_OF_DAY.search(text) else f"{text} 23:59:59", french, zone)
