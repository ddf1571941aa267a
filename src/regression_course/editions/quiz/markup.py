"""Markdown as HTML for Moodle, whose own filter sets the maths. What is too wide for a phone is cut up."""

import math
import re
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from regression_tutor.text import decimal_mark

MOST_COLUMNS = 6  # Besides that of the labels. On a phone, a student might never see the others.
_PAIRS = (("{", "}"), (r"\left", r"\right"), (r"\begin", r"\end"))
_WRAPS = "display: flex; flex-wrap: wrap; align-items: center; gap: 0 2em"


def standing_alone(latex: str, separator: str) -> list[str]:
    """A browser breaks no formula, so it is cut at the separator, if each of the pieces can stand alone."""
    pieces = latex.split(separator)
    whole = all(each.count(opens) == each.count(closes) for each in pieces for opens, closes in _PAIRS)
    return pieces if whole else [latex]


def row_of(latex: str) -> tuple[list[str], str]:
    """A formula's values, if it lists some, and the text that goes between them."""
    if decimal_mark() == ".":
        return standing_alone(latex, r",\ "), ", "
    return standing_alone(latex, r"\ ;\ "), "\u00a0; "


def _maths(latex: str, options: dict[str, Any]) -> str:
    if not options["display_mode"]:
        values, between_values = row_of(latex)
        return between_values.join(rf"\({escape(each)}\)" for each in values)
    formulas = "".join(rf"<span>\[{escape(each)}\]</span>" for each in standing_alone(latex, r"\qquad"))
    return f'<span style="{_WRAPS}; justify-content: safe center">{formulas}</span>'


_MARKDOWN = MarkdownIt("commonmark").enable("table")  # The teacher's HTML passes, as in Jupyter.
_MARKDOWN.use(dollarmath_plugin, renderer=_maths, allow_labels=False, double_inline=True)


def _narrow_tables(table: re.Match[str]) -> str:
    """A Markdown table as one or more, each of which starts with its first column."""
    rows = [re.findall(r"<t[hd]\b.*</t[hd]>", row) for row in table[0].split("</tr>")[:-1]]
    columns = max(len(rows[0]) - 1, 1)
    width, tables = math.ceil(columns / math.ceil(columns / MOST_COLUMNS)), ""
    for start in range(1, columns + 1, width):
        lines = "".join(f"<tr>{row[0]}{''.join(row[start : start + width])}</tr>" for row in rows)
        tables += f'<table class="table table-sm table-bordered w-auto">{lines}</table>'
    return f'<div style="{_WRAPS}">{tables}</div>'


def _without_braces(html: str) -> str:
    """Moodle would take `{#1}` or `{1:NM:2}` in a formula for a field."""
    return html.replace("{", "&#123;").replace("}", "&#125;")


def block(markdown: str) -> str:
    html = re.sub(
        r"<table>\n<thead>\n<tr>\n.*?</table>", _narrow_tables, _MARKDOWN.render(markdown), flags=re.S
    )
    # Moodle's page has the first three levels of heading.
    html = re.sub(r"(</?h)([1-3])\b", lambda tag: f"{tag[1]}{int(tag[2]) + 3}", html)
    return f'<div style="overflow-x: auto; overflow-y: hidden">{_without_braces(html)}</div>'


def inline(markdown: str) -> str:
    return _without_braces(_MARKDOWN.renderInline(markdown))


def plain(text: str) -> str:
    return _without_braces(escape(text, quote=False))
