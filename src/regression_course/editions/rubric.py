"""Reads the rubric and the hints that follow a model answer, in French or in English."""

import re

from ..model.cells import NUMBER, SAME_POINTS, UNIT_OF_POINTS, HandMarked, RubricPoint

_RUBRIC, _HINTS = r"bar[èeê]me|rubric|mark(?:ing)? scheme", r"indices?|hints?"
_WORTH = rf"[(\[]\s*({NUMBER})\s*(?:{UNIT_OF_POINTS})?\s*[)\]]"
_BULLET = r"(?:[-*+]|\d+[.)])[ \t]+"
_AFTER = r"(?:[^\S\n]|[*_:])*"


def _heading(words: str) -> str:
    return rf"^[#*_ ]*(?:{words}){_AFTER}(?:\([^()\n]*\){_AFTER})?$"


_FLAGS = re.IGNORECASE | re.MULTILINE
HEADING = re.compile(rf"({_heading(f'{_RUBRIC}|{_HINTS}')})", _FLAGS)
_POINTS_FIRST = re.compile(rf"\**{_WORTH}\**[\s:]+(?P<text>.+)", re.IGNORECASE)
_POINTS_LAST = re.compile(rf"(?P<text>.+?)\s*[(\[]\s*({NUMBER})\s*{UNIT_OF_POINTS}\s*[)\]]\.?", re.IGNORECASE)
# What shows that a text is for the marker. A statement may well have a heading "Hints".
RUBRIC = re.compile(rf"\*\*(?:Barème|Rubric)\s?:?\*\*|{_heading(_RUBRIC)}(?=\s+{_BULLET}{_WORTH})", _FLAGS)


def _items(text: str) -> list[str]:
    """Those of a list, or else its paragraphs. Each may run over several lines."""
    items = re.split(rf"^[ \t]*{_BULLET}|\n[ \t]*\n(?=\S)", text, flags=re.MULTILINE)
    return [re.sub(r"\s*\n\s*", " ", item.strip()) for item in items if item.strip()]


def _rubric_point(item: str) -> RubricPoint:
    if first := _POINTS_FIRST.fullmatch(item):
        return RubricPoint(float(first[1].replace(",", ".")), first["text"])
    if last := _POINTS_LAST.fullmatch(item):
        return RubricPoint(float(last[2].replace(",", ".")), last["text"])
    raise ValueError(f"its rubric has no points for {item!r}. Write each line as `- (0.5) What earns them.`")


def split(text: str) -> tuple[str, list[RubricPoint], list[str]]:
    """The model answer, the rubric and the hints. Raises ValueError for a rubric that cannot be read."""
    model, *sections = HEADING.split(text)
    rubric, hints = list[RubricPoint](), list[str]()
    for heading, section in zip(sections[::2], sections[1::2], strict=True):
        if not re.search(_RUBRIC, heading, re.IGNORECASE):
            hints += _items(section)
        elif not (items := _items(section)):
            raise ValueError("its rubric is empty. Write each line as `- (0.5) What earns them.`")
        else:
            rubric += map(_rubric_point, items)
    if not rubric and (stray := RUBRIC.search(text)):
        raise ValueError(f"{stray[0]} must stand alone on its line, above lines such as `- (0.5) …`.")
    return model.strip(), rubric, hints


def read_into(cell: HandMarked, text: str) -> None:
    cell.model, cell.rubric, cell.hints = split(text)
    total = sum(point.points for point in cell.rubric)
    if cell.rubric and abs(total - cell.points) > SAME_POINTS:
        raise ValueError(f"its rubric adds up to {total:g}, and must add up to its {cell.points:g} points.")
    listed = re.findall(rf"^{_BULLET}{_WORTH}", cell.model, _FLAGS)
    if not cell.rubric and len(listed) > 1 and sum(float(n.replace(",", ".")) for n in listed) == cell.points:
        raise ValueError("its lines with points need the heading **Rubric** or **Barème** above them.")
