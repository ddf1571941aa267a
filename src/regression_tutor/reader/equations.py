"""Lets the body of a function that stands for an equation be written as on paper."""

import re
from collections.abc import Callable, Collection

from .tokens import bare, depths, tokenize

_DEFINITION = re.compile(r"def +(\w+) *\((.*)\) *: *(#.*)?\s*")
_AS_IN_MATHS = re.compile(r"(\w+)(\(\w+\)) *=(?!=)(.*\S)\s*")  # `droite(x) = 2,5x + 12`
_LINE = re.compile(r"(\s+)([rR]eturn\b)?(?:\s*([^\W\d][\w\u0302^]*)(?:\(\w+\))?\s*=(?!=))?(.*\S)\s*")
_BLANK = re.compile(r"\s*(return\b)?\s*(\.\.\.|pass)?\s*(#.*)?\s*")
_DOCSTRING = re.compile(r'\s*""".*"""\s*')

Reader = Callable[[str, str], str]  # From a function's name and one side of an equation, to Python.


def _is_one_calculation(line: str) -> bool:
    """Loops, conditions and statements on several lines are Python's own business."""
    tokens = tokenize(line)
    is_whole = [*depths(tokens)][-1] == 0 and tokens[-1].text != ":" and not line.rstrip().endswith("\\")
    return is_whole and not re.search(r'"""|;|[-+*/]=|^\s*(import|from|if|for|global|assert)\b', line)


def _move_equation_in(lines: list[str], blank: int, name: str, variable: str) -> None:
    """`y = 2,5x + 12`, beside a function that was left blank."""
    left = rf"(?:[yYŷ](?:\u0302|_\w+)?|{name}|f)(?:\({variable}\))?"
    equation = re.compile(rf"{left} *=(?!=)([^#]*(?<![A-Za-z_]{{2}}){variable}\b.*)\s*")
    found = [(place, match) for place, line in enumerate(lines) if (match := equation.fullmatch(line))]
    if len(found) == 1:
        ((place, match),) = found
        indent = lines[blank].removesuffix(lines[blank].lstrip())
        lines[place], lines[blank] = "\n", f"{indent}return {match[1]}\n"


def _rewrite_body(lines: list[str], start: int, name: str, variable: str, reader: Reader) -> None:
    end = start
    while end < len(lines) and lines[end][:1] in " \t\r\n":
        end += 1
    body = [place for place in range(start, end) if not _DOCSTRING.fullmatch(lines[place])]
    filled = [place for place in body if lines[place].strip()]
    if filled and all(_BLANK.fullmatch(lines[place]) for place in filled) and variable.isidentifier():
        _move_equation_in(lines, filled[-1], name, variable)
    written = [place for place in body if not _BLANK.fullmatch(lines[place])]
    if not all(tokenize(lines[place]) and _is_one_calculation(lines[place]) for place in written):
        return
    for place in written:
        if match := _LINE.fullmatch(lines[place]):
            indent, returns, target, calculation = match.groups()
            if returns or place == written[-1]:
                lines[place] = f"{indent}return {reader(name, calculation.strip())}\n"
            elif target and target.isidentifier() and bare(calculation):
                lines[place] = f"{indent}{target} = {reader(name, calculation.strip())}\n"


def with_equations_read(cell: list[str], names: Collection[str], reader: Reader) -> list[str]:
    """The same number of lines, so that tracebacks keep their numbers."""
    lines = list(cell)
    for place, line in enumerate(cell):
        if (match := _DEFINITION.fullmatch(line)) and match[1] in names:
            _rewrite_body(lines, place + 1, match[1], match[2].strip(), reader)
    for place, line in enumerate(lines):
        if (match := _AS_IN_MATHS.fullmatch(line)) and match[1] in names:
            lines[place] = f"def {match[1]}{match[2]}: return {reader(match[1], match[3].strip())}\n"
    return lines
