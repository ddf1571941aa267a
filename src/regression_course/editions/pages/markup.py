"""The teacher's Markdown for a page: the feedback's MathML, with links, pictures and coloured code."""

import re
from pathlib import Path
from typing import Any

import jinja2
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight  # type: ignore[import-untyped]
from pygments.formatters import HtmlFormatter  # type: ignore[import-untyped]
from pygments.lexers.python import PythonLexer  # type: ignore[import-untyped]

from regression_language import students

from ...views import markup
from ..quiz.markup import row_of, standing_alone

LONGEST_UNCUT = 36  # characters of LaTeX
_TEMPLATES = markup.TEMPLATES.overlay(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")), lstrip_blocks=True
)
# What may be wider than a phone scrolls, and must then be within a keyboard's reach.
_SCROLLS = '<div class="scrolls" tabindex="0">'


def code(source: str) -> str:
    """Each line is a block, so that what a phone wraps can be indented."""
    coloured = highlight(source, PythonLexer(), HtmlFormatter(nowrap=True))
    lines = re.sub(r'<span class="[nopw]">([^<]*)</span>', r"\1", coloured).splitlines()
    return "".join(f'<span class="row">{line}\n</span>' for line in lines)


def _cut(latex: str, signs: str = "=+") -> list[str]:
    """A long calculation in a sentence, in pieces between which a line may end."""
    if len(latex) < LONGEST_UNCUT or not signs:
        return [latex]
    first, *others = standing_alone(latex, f" {signs[0]} ")
    pieces = [first, *(f"{{}} {signs[0]} {each}" for each in others)]
    return [smaller for piece in pieces for smaller in _cut(piece, signs[1:])]


def _maths(latex: str, options: dict[str, Any]) -> str:
    if not options["display_mode"]:
        values, between_values = row_of(latex)
        return between_values.join(
            "<wbr>".join(markup.maths(each, options) for each in _cut(value)) for value in values
        )
    formulas = "".join(markup.maths(each, options) for each in standing_alone(latex, r"\qquad"))
    return f'<span class="formulas" tabindex="0">{formulas}</span>'


def _fenced(source: str, language: str, _attributes: str) -> str:
    return code(source) if language == "python" else ""


# The teacher's HTML passes, as in Jupyter.
_MARKDOWN = MarkdownIt("commonmark", {"highlight": _fenced}).enable(["table", "strikethrough"])
_MARKDOWN.use(dollarmath_plugin, renderer=_maths, allow_labels=False, double_inline=True)
_MARKDOWN.use(amsmath_plugin, renderer=lambda latex: _maths(latex, {"display_mode": True}))


def _unbroken(html: str) -> str:
    """A French sign, or a stop after a formula, must not start a line."""
    pieces = re.split(r"(<pre.*?</pre>|<code.*?</code>|<math.*?</math>)", html, flags=re.DOTALL)
    pieces[::2] = (re.sub(r" (?=[:;?!»%]|\d\.(?!\d))|(?<=«) ", "\u00a0", text) for text in pieces[::2])
    last_formula = r'(<math display="inline">(?:(?!</math>).)*</math>)</span>((?:[.,)]|\u00a0[:;?!])+)'
    return re.sub(last_formula, r'<span class="whole">\1\2</span></span>', "".join(pieces))


@markup.cached  # The versions of an exercise share most of their text.
def block(markdown: str) -> str:
    html = _MARKDOWN.render(markdown).replace("<th></th>", "<td></td>")
    return _unbroken(re.sub(r"<table\b.*?</table>", rf"{_SCROLLS}\g<0></div>", html, flags=re.DOTALL))


def inline(markdown: str) -> str:
    return _unbroken(_MARKDOWN.renderInline(markdown))


def words(text: str) -> str:
    """A verdict's message or a hint, which is plain text but for its formulas."""
    return _unbroken(markup.as_typed(text))


def render(template: str, **values: object) -> str:
    language = {"_": students.gettext, "ngettext": students.ngettext, "language": students.language}
    return _TEMPLATES.get_template(template).render(**language, **values)
