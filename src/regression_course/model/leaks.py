"""What the source notebooks show and hide, and whether a file holds the latter, in any encoding."""

import contextlib
import json
import re
import string
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from ..disk.files import NotebookJson
from . import comments
from .course import Course
from .file_traffic import FileTraffic
from .mentions import without_comments
from .packages import code_of, imports_ours

SHORTEST_LINE = 12  # In letters and digits. A shorter one, such as `return x`, is in any module.
SEARCHED = 2_000_000  # Bytes. An export shows itself long before, and large data stay quick to check.
SHARED_BY_CHANCE = 2  # A module that students are told to use may have this many lines of a solution.

_ALL_BUT_LETTERS = bytes(set(range(256)) - set((string.ascii_letters + string.digits).encode()))
_MARKUP = re.compile(rb"</?(span|div|pre|code|p|br)\b[^<>]*>|&#?\w+;")
_MARKERS = (
    b"BEGINSOLUTION",
    b"BEGINHIDDENTESTS",
    b"BEGINMARKSCHEME",
    b"importregressionhelpers",
    b"nbgradergrade",
)
_DISPLAYED = re.compile(r"""(?:!\[[^\]]*\]\( *<?|\bsrc *= *["']?)(?:\./)?""")  # What precedes a picture.
_TEACHERS_TAGS = {"draw", "practice"}  # The graded edition leaves these cells out.
_REGIONS = (
    ("ClearSolutions", "solution", "SOLUTION"),
    ("ClearHiddenTests", "test", "HIDDEN TESTS"),
    ("ClearMarkScheme", "mark_scheme", "MARK SCHEME"),
)


def _letters(content: bytes) -> bytes:
    """ASCII letters and digits are the same bytes in every encoding, but for the zeros of UTF-16 and 32."""
    return _MARKUP.sub(b"", content.replace(b"\0", b"")).translate(None, _ALL_BUT_LETTERS)


def _lines(text: str) -> set[bytes]:
    lines = (line for line in text.splitlines() if not line.lstrip().startswith(("import ", "from ")))
    squeezed = (_letters(line.encode(errors="replace")) for line in lines)
    return {line for line in squeezed if len(line) >= SHORTEST_LINE and not line.isdigit()}


@dataclass
class _SourceText:
    traffic: FileTraffic
    is_guided: bool = False
    shown: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    solutions: list[str] = field(default_factory=list)  # their code
    tests: list[str] = field(default_factory=list)  # the rest of the code that is hidden
    given_data: set[str] = field(default_factory=set)  # written before any solution, so with no answer

    def add(self, cell: NotebookJson, region: re.Pattern[str]) -> None:
        source, metadata = "".join(cell["source"]), cell.get("metadata", {})
        role, is_code = metadata.get("nbgrader", {}), cell["cell_type"] == "code"
        if self.is_guided and _TEACHERS_TAGS & set(metadata.get("tags", [])):
            self.tests.append(source)
            return
        hidden, is_solution = region.findall(source), role.get("solution")
        if not hidden and is_solution:
            hidden = [source]
        else:
            shown = region.sub("", source)
            self.shown.append(shown if is_code else unquote(comments.removed(shown)))
        self.hidden += hidden
        if is_code:
            (self.solutions if is_solution else self.tests).extend(hidden)
            self.traffic.follow(source, is_test=bool(role.get("grade") and not is_solution))
            if not self.solutions:
                self.given_data |= self.traffic.written


def _read(course: Course, path: Path, modules: list[str]) -> _SourceText:
    regions = (
        [
            course.config[section].get(f"{end}_{name}_delimeter", f"{end.upper()} {default}")
            for end in ("begin", "end")
        ]
        for section, name, default in _REGIONS
    )
    region = re.compile(
        "|".join(f"{re.escape(begin)}.*?{re.escape(end)}" for begin, end in regions), re.DOTALL
    )
    text = _SourceText(FileTraffic(modules))
    # The build names any damage.
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        stored = json.loads(path.read_bytes())
        text.is_guided = imports_ours(code_of(stored))
        for cell in stored["cells"]:
            text.add(cell, region)
        text.traffic.finish()
    return text


class Sources:
    def __init__(self, course: Course, notebooks: list[Path], modules: list[str]) -> None:
        around = filter(None, map(course.config.IncludeHeaderFooter.get, ("header", "footer")))
        paths = [*notebooks, *(course.root / name for name in around)]
        texts = [_read(course, path, modules) for path in paths]
        self.are_guided = any(text.is_guided for text in texts)
        self._names = [path.stem.casefold() for path in notebooks]
        self.shown = "\n".join(source for text in texts for source in text.shown)
        # What only a model answer shows, or only a hidden comment names, is not for students.
        self.solutions = without_comments("\n".join(code for text in texts for code in text.solutions))
        self.tests = without_comments("\n".join(code for text in texts for code in text.tests))
        written = {name for text in texts for name in text.traffic.written - text.given_data}
        inputs = {name for text in texts for name in text.traffic.inputs}
        self.results = {name for name in written - inputs if not self._displays(name)}
        self._given_data = {name for text in texts for name in text.given_data}
        public = _lines(self.shown)
        self._secrets = [_lines("\n".join(text.hidden)) - public for text in texts]

    def _displays(self, name: str) -> bool:
        return any(self.shown.startswith(name, found.end()) for found in _DISPLAYED.finditer(self.shown))

    def may_be_a_result(self, name: str) -> bool:
        return name not in self._given_data and not self._displays(name)

    def is_named_after_one(self, file: str) -> bool:
        return any(re.match(rf"{re.escape(name)}(?![a-z0-9])", file.casefold()) for name in self._names)

    def is_given_away_by(self, content: bytes, is_used: bool, is_shown: bool) -> bool:
        """A file that the notebooks use may share a line with a solution. An export has most of them."""
        letters = _letters(content[:SEARCHED])
        if any(marker in letters for marker in _MARKERS):
            return True
        for secrets in self._secrets:
            found = sum(line in letters for line in secrets)
            allowed = max(len(secrets) // 2 if is_used else 0, SHARED_BY_CHANCE if is_shown else 0)
            if found > allowed:
                return True
        return False
