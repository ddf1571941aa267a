"""Statements that hold numbers, and tables. Both are Markdown, so they also go on paper."""

import sys
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

from regression_language import students

from .session import current
from .text import fill, french


def publish_markdown(markdown: str) -> Any:
    return current().shows and current().publish({"text/markdown": markdown, "text/plain": markdown})


def _publish_data(markdown: str) -> None:
    if output := publish_markdown(markdown):
        current().tables.append(output)


def show(template: str) -> None:
    """Show Markdown, with each `<<expression>>` replaced by its value."""
    _publish_data(french(fill(template, sys._getframe(1).f_globals)))


def table(rows: Mapping[str, Iterable[Any]], decimals: int = 3) -> None:
    """Show labelled rows. The first is the header."""
    lines = [[label, *(french(value, decimals) for value in values)] for label, values in rows.items()]
    lines.insert(1, [":--", *[":-:"] * (len(lines[0]) - 1)])
    _publish_data("\n".join(f"| {' | '.join(line)} |" for line in lines))


def labelled(name: str, text: str) -> str:
    return students.gettext("{name}: {text}", name=name, text=text)


def notice(colour: str, name: str, headline: str, detail: str = "") -> str:
    """One answer's line in a check, as HTML."""
    line = labelled(f"<code>{escape(name)}</code>", f"<b>{escape(headline)}</b> {escape(detail)}")
    return f'<div style="border-left: 4px solid {colour}; padding: 3px 10px; margin: 3px 0">{line}</div>'
