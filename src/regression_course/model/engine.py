"""What does the work: other code, ours or a library's, may give other handouts and other marks."""

import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import msgspec

from ..disk import files
from .course import Course
from .packages import OURS

DIGEST_KEPT = 30

_SUFFIXES = (".py", ".md", ".po")


def code_digest() -> str:
    """Of all our code, so that no module that can change a mark is ever left out."""
    folders = [Path(spec.origin).parent for name in OURS if (spec := find_spec(name)) and spec.origin]
    paths = [path for folder in folders for path in sorted(folder.rglob("*")) if path.suffix in _SUFFIXES]
    libraries = sorted(path.name for path in Path(sysconfig.get_path("purelib")).glob("*.dist-info"))
    return files.digest([path.read_text("utf-8") for path in paths], sys.version, libraries)


def settings_digest(course: Course) -> str:
    """Of the teacher's own settings that can change a mark."""
    chosen = [course.ignore, course.config.Autograde.get("exclude_overwriting")]
    return files.digest(msgspec.to_builtins(course.limits), repr(chosen))


class Engine(NamedTuple):
    """What a copy was graded by. Both halves fit one column of the gradebook."""

    code: str
    settings: str

    def __str__(self) -> str:
        return f"{self.code}:{self.settings}"

    @classmethod
    def of(cls, course: Course, code: str) -> "Engine":
        return cls(code[:DIGEST_KEPT], settings_digest(course)[:DIGEST_KEPT])

    @classmethod
    def stored(cls, text: str) -> "Engine":
        return cls(*text.partition(":")[::2])
