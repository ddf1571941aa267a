"""Our packages without what no student reads. Every notebook carries them, often over paid data."""

import ast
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
_WITH_HELP = ("checking.py", "commands.py")  # Jupyter shows these docstrings to a student who asks.


@functools.cache
def _bare(source: bytes) -> bytes:
    """No comments, docstrings or blank lines, and a tab for each indent."""
    lines = dict(enumerate(source.decode().split("\n"), 1))
    starts = {1}  # of lines of code, unlike the further lines of a string
    for token in tokenize.tokenize(io.BytesIO(source).readline):
        row, column = token.start
        if token.type in (tokenize.NL, tokenize.NEWLINE):
            starts.add(row + 1)
        if token.type == tokenize.COMMENT:
            lines[row] = lines[row][:column].rstrip()
        elif token.type == tokenize.NL and not lines[row].strip():
            del lines[row]
    for node in ast.walk(ast.parse(source)):
        has_docstring = isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(
            node
        )
        if has_docstring and len(body := vars(node)["body"]) > 1:
            for row in range(body[0].lineno, body[0].end_lineno + 1):
                del lines[row]
    for row in starts & lines.keys():
        lines[row] = _INDENT.sub(lambda spaces: "\t" * (len(spaces[0]) // 4), lines[row])
    return "\n".join(lines.values()).encode()


@functools.cache
def _constants(source: bytes) -> frozenset[object]:
    return frozenset(node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant))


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
            used |= _constants(kept[str(path)])
            if path.name not in _WITH_HELP:
                kept[str(path)] = _bare(kept[str(path)])
    return kept | {name: _catalogue(kept[name], used) for name in kept if name.endswith(".mo")}
