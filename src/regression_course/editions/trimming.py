"""Our packages without what no student reads. Every notebook carries them, often over paid data."""

import ast
import contextlib
import functools
import io
import re
import tokenize
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import PurePosixPath

from babel.messages import Catalog
from babel.messages.mofile import read_mo, write_mo

from ..model.packages import FOR_LESSONS

_UNDATED = datetime(2000, 1, 1, tzinfo=UTC)  # The same sources give the same toolbox.
_INDENT = re.compile("^ +")
_TRIPLE_QUOTE = re.compile("\"\"\"|'''")
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)
_WITH_HELP = ("checking.py", "commands.py")  # Jupyter shows these docstrings to a student who asks.


@functools.cache
def _nodes(source: bytes) -> list[ast.AST]:
    return list(ast.walk(ast.parse(source)))


def _rows(node: ast.expr | ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _without_comment(line: str) -> str:
    """One line at a time, since reading every token would be the slowest step of a build."""
    with contextlib.suppress(tokenize.TokenError):  # It leaves a bracket or a string open.
        for token in tokenize.generate_tokens(io.StringIO(line).readline) if "#" in line else ():
            if token.type == tokenize.COMMENT:
                return line[: token.start[1]].rstrip()
    return line


@functools.cache
def bare_code(source: bytes) -> bytes:
    """No comments, docstrings or blank lines, and a tab for each indent."""
    lines = dict(enumerate(source.decode().split("\n"), 1))
    docstrings, inside_strings = set[int](), set[int]()
    for node in _nodes(source):
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node) and len(node.body) > 1:
            docstrings.update(_rows(node.body[0]))
        elif isinstance(node, ast.Constant | ast.JoinedStr) and _TRIPLE_QUOTE.search(lines[node.lineno]):
            inside_strings.update(_rows(node)[1:])
    kept = []
    for row, line in lines.items():
        if row in docstrings:
            continue
        if row in inside_strings:
            kept.append(line)
        elif code := _without_comment(line):
            kept.append(_INDENT.sub(lambda spaces: "\t" * (len(spaces[0]) // 4), code))
    return "\n".join([*kept, ""]).encode()


def _catalogue(compiled: bytes, used: set[object]) -> bytes:
    catalogue = read_mo(io.BytesIO(compiled))
    kept = Catalog(creation_date=_UNDATED, revision_date=_UNDATED, fuzzy=False)
    kept.mime_headers = [each for each in catalogue.mime_headers if each[0] in ("Language", "Plural-Forms")]
    for message in (message for message in catalogue if message.id):
        if (message.id if isinstance(message.id, str) else message.id[0]) in used:
            kept[message.id] = message
    write_mo(written := io.BytesIO(), kept)
    return written.getvalue()


def trimmed(packages: Mapping[str, bytes]) -> dict[str, bytes]:
    """The catalogue keeps the messages that stand in the modules. The teacher's helpers stay as they are."""
    kept, used = dict(packages), set[object]()
    for path in map(PurePosixPath, packages):
        if path.suffix == ".py" and path.parts[0] in FOR_LESSONS:
            used.update(node.value for node in _nodes(kept[str(path)]) if isinstance(node, ast.Constant))
            if path.name not in _WITH_HELP:
                kept[str(path)] = bare_code(kept[str(path)])
    return kept | {name: _catalogue(kept[name], used) for name in kept if name.endswith(".mo")}
