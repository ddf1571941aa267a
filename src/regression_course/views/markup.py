"""Markdown and maths as HTML that needs no script and no network, and the pages' templates."""

import functools
import re
from collections.abc import Callable
from html import escape
from typing import Any, TypeVar

import jinja2
import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from regression_tutor.text import decimal_mark, french

from .points import points

Html = TypeVar("Html", bound=str)

LONGEST_FORMULA = 2000
WITH_SOLUTIONS = Markup("<body data-solutions>")  # How a feedback page that holds them opens.
_MATHML = """math mrow mi mn mo mtext mspace msub msup msubsup mfrac msqrt mroot
mover munder munderover mstyle mtable mtr mtd"""
_MATHML_ATTRIBUTES = {"display", "displaystyle", "scriptlevel", "stretchy", "accent", "mathvariant", "width"}
_MATHML_ATTRIBUTES |= {"columnalign"}
_CLEANER = nh3.Cleaner(tags=set(_MATHML.split()), attributes={"*": _MATHML_ATTRIBUTES})


# latex2mathml knows no `aligned`, and gives a matrix's exponent to its opening bracket.
_MATRIX = re.compile(r"\\begin\{([pbv]matrix)\}.*?\\end\{\1\}", re.DOTALL)
# Browsers space a minus as a subtraction, and put nothing between `ln` and its argument.
_NEGATIVE = re.compile(r"(<mo[^<>]*>[=≈<>≤≥×;,(\[]</mo>|<mo>&[lg]t;</mo>)<mo>−")
_FUNCTION = re.compile(r"(<mi>(?:ln|log|exp|sin|cos|tan)</mi>)(?=<m(?:i|n|su|over))")


def _mathml(latex: str, is_block: bool) -> str:
    latex = re.sub(r"(\d)\{,\}(\d)", r"\1.\2", latex).replace("{aligned}", "{split}")
    mathml = _CLEANER.clean(
        convert(_MATRIX.sub(r"{\g<0>}", latex), display="block" if is_block else "inline")
    )
    mathml = mathml.replace("<mi>±</mi>", "<mo>±</mo>").replace("<mo>|</mo>", "<mi>|</mi>")
    # The signs that latex2mathml picks give a bar that is hardly seen, and a hat as large as its letter.
    mathml = mathml.replace(">¯</mo></mover>", ">‾</mo></mover>")
    mathml = mathml.replace("</mi><mo>^</mo></mover>", "</mi><mo>ˆ</mo></mover>")
    mathml = _FUNCTION.sub(r'\1<mspace width="0.17em"></mspace>', mathml)
    return re.sub(r"(<mn>\d+)\.", rf"\1{decimal_mark()}", _NEGATIVE.sub(r'\1<mo form="prefix">−', mathml))


def maths(latex: str, options: dict[str, Any]) -> str:
    try:
        # A formula that looks like HTML is shown as it was typed.
        if len(latex) < LONGEST_FORMULA and not re.search(r"<[a-zA-Z/!].*>", latex, re.DOTALL):
            return _mathml(latex, options["display_mode"])
    except Exception:  # latex2mathml's errors share no base class.
        pass
    return escape(f"${latex}$")


def _parser(preset: str, breaks: bool = False) -> MarkdownIt:
    parser = MarkdownIt(preset, {"html": False, "breaks": breaks})
    return parser.use(dollarmath_plugin, renderer=maths, allow_labels=False, double_inline=True)


_LINKS = ["image", "link", "autolink", "reference"]
_MARKDOWN = _parser("commonmark").enable("table").disable(_LINKS)
_TEXT_WITH_MATHS = _parser("zero")
_STUDENTS_MARKDOWN = _parser("commonmark", breaks=True).enable(["table", "strikethrough"]).disable(_LINKS)
_STUDENTS_MARKDOWN.use(amsmath_plugin, renderer=lambda latex: maths(latex, {"display_mode": True}))


def cached(render: Callable[[str], Html]) -> Callable[[str], Html]:
    """For the written answers of a large class. A formula's decimal mark follows the students' language."""
    kept = functools.lru_cache(maxsize=16384)(lambda text, _mark: render(text))
    return functools.wraps(render)(lambda text: kept(text, decimal_mark()))


@cached
def markdown(text: str) -> Markup:
    """HTML in the text stays text. Also Formgrader's Markdown filter."""
    return Markup(_MARKDOWN.render(text))


@cached
def inline(text: str) -> Markup:
    return Markup(_MARKDOWN.renderInline(text))


@cached
def students_markdown(text: str) -> Markup:
    """Their lines are kept as lines."""
    return Markup(_STUDENTS_MARKDOWN.render(text))


def as_typed(text: str) -> Markup:
    """A person's words, unchanged but for their formulas."""
    return Markup(_TEXT_WITH_MATHS.renderInline(text))


def without_paths(text: str) -> str:
    """Errors and warnings name files of the grader's machine."""
    return re.sub(r"""(?:(?<![\w)\]<*])/|\b[A-Z]:\\+)(?:[^\s/\\'"<>]+[/\\]+)+[^\s'"<>:)]*""", "…", text)


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("regression_course.views"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)
TEMPLATES.tests.update(a=isinstance)
TEMPLATES.filters.update(
    markdown=markdown,
    inline=inline,
    as_typed=as_typed,
    students_markdown=students_markdown,
    without_paths=without_paths,
    french=french,
    points=points,
)
