"""Comments in a cell's Markdown. Jupyter does not show them, so teachers keep notes and answers there."""

import re

_CODE = r"^[ \t]*(?P<fence>```+|~~~+)[^`\n]*\n.*?^[ \t]*(?P=fence)|(?P<ticks>`+)[^`\n]+(?P=ticks)"
_HTML = r"<!--(?:(?!-->).)*(?:-->|\Z)"
_LINK_TO_NOWHERE = r"""\[[^\]\n]*\]: *(?:#|<>) +[("'][^\n]*"""  # As in `[//]: # (a note)`.
# One that stands alone takes its line with it, or it would cut a table or a list in two.
_CODE_OR_COMMENT = re.compile(
    rf"{_CODE}|(?P<comment>^[ \t]*(?:{_HTML}|{_LINK_TO_NOWHERE})[ \t]*$\n?|{_HTML})",
    re.MULTILINE | re.DOTALL,
)


def spans(markdown: str) -> list[tuple[int, int]]:
    return [found.span() for found in _CODE_OR_COMMENT.finditer(markdown) if found["comment"]]


def is_left_open(markdown: str) -> bool:
    texts = (markdown[start:end] for start, end in spans(markdown))
    return any(text.lstrip().startswith("<!--") and "-->" not in text for text in texts)


def removed(markdown: str) -> str:
    """What looks like one in code is shown, and stays."""
    shown = _CODE_OR_COMMENT.sub(lambda found: "" if found["comment"] else found[0], markdown)
    return markdown if shown == markdown else shown.lstrip("\n").rstrip()
