"""How a text or a piece of code points to the files beside a notebook. Nothing is run to find out."""

import functools
import re
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

_IMPORT = re.compile(
    r"(?m)(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?(?:import|%run|%load)[ \t]+(\([^)]*\)|[\w., \t]+)"
)
_COMMENT = re.compile(r"(?m)(?:^|[ \t])#(?!.*AUTOTEST).*")  # nbgrader makes tests of AUTOTEST lines.
_STRING = re.compile(r"""["']([^\s"']+)["']""")
_JOINED = re.compile(r"""["'] *\+[^"'\n]+\+ *["']""")
_PLACEHOLDER = re.compile(r"(?:\{[^{}]*\}|%\d*[sd]|\*)+")
_LIKE_A_PATH = re.compile(r"\.\w+$|\w/")
_LOOSELY, _BY_NAME = 1, 1000  # A pattern stands between the two, by how much of the name it spells.


class Closeness(NamedTuple):
    """The greater, the surer it is that a text means this very file."""

    knows_folder: bool = False
    precision: int = 0


UNMENTIONED, NAMED = Closeness(), Closeness(True, _BY_NAME)


def without_comments(code: str) -> str:
    return _COMMENT.sub("", code)


def module_names(path: PurePosixPath) -> list[str]:
    """What a file may be imported as: from the notebook's folder, then from each folder below."""
    parts = path.parent.parts if path.name == "__init__.py" else (*path.parent.parts, path.stem)
    return [".".join(parts[start:]) for start in range(len(parts))] if path.suffix == ".py" else []


@functools.lru_cache(maxsize=16)
def _imported(text: str) -> set[str]:
    """With the packages that hold them. A name taken from a module may be a module too."""
    found = set()
    for package, names in _IMPORT.findall(text):
        for words in filter(None, map(str.split, names.strip("()").split(","))):
            parts = f"{package}.{words[0]}".strip(".").split(".")
            found |= {".".join(parts[: length + 1]) for length in range(len(parts))}
    return found


def _whole(name: str) -> str:
    return rf"(?<![\w.-]){re.escape(name)}(?!\.?\w)"


def is_named(path: PurePosixPath, text: str) -> bool:
    """By its own name, or as a module that is imported."""
    if path.name in text and re.search(_whole(path.name), text):
        return True
    return any(module in _imported(text) for module in module_names(path))


def _names_folder(folder: str, text: str) -> bool:
    return re.search(rf"""(["'/(]|import |from ){re.escape(folder)}["'/. \n]""", text) is not None


def is_reached(path: PurePosixPath, text: str) -> bool:
    """Through its folder, or by a name that the code puts together."""
    if any(_names_folder(folder, text) for folder in path.parts[:-1]):
        return True
    patterns = rf"""([*}}"']|%[sd]){re.escape(path.suffix)}\b""", rf"""["']{re.escape(path.stem)}["']"""
    return bool(path.suffix) and any(re.search(pattern, text) for pattern in patterns)


class Mentions:
    """Tells files apart: `data/a.csv` is no mention of `data/b.csv`, nor `f"a{i}.csv"` of `b.csv`."""

    def __init__(self, text: str, every_file: Iterable[str]) -> None:
        self._spelt_out, self._patterns = set[str](), set[str]()
        for name in sorted((name for name in every_file if "/" in name), key=len, reverse=True):
            if name in text and re.search(_whole(name), text):
                self._spelt_out.add(name)
                text = re.sub(_whole(name), "", text)
        self._text = f"{text}\n"
        self._without_patterns = _STRING.sub(self._take_pattern, _JOINED.sub("*", self._text))

    def _take_pattern(self, string: re.Match[str]) -> str:
        pattern = _PLACEHOLDER.sub("*", string[1])
        if "*" not in pattern or not _LIKE_A_PATH.search(pattern):
            return string[0]
        self._patterns.add(re.sub(r"^([*.]/)+", "", pattern))
        return ""

    def _precision(self, path: PurePosixPath) -> int:
        if is_named(path, self._text):
            return _BY_NAME
        if stems := [PurePosixPath(pattern).stem for pattern in self._patterns if path.match(pattern)]:
            return _LOOSELY + max(len(stem.replace("*", "")) for stem in stems)
        return _LOOSELY if is_reached(path, self._without_patterns) else 0

    def closeness(self, name: str) -> Closeness:
        if name in self._spelt_out:
            return NAMED
        if not (precision := self._precision(path := PurePosixPath(name))):
            return UNMENTIONED
        return Closeness(all(_names_folder(folder, self._text) for folder in path.parts[:-1]), precision)


def through_modules(
    text: str, every_file: Iterable[str], code_of: Callable[[str, Closeness], bytes | None]
) -> Mentions:
    """Those of the text and of the modules that it leads to. `code_of` gives None for one not to follow."""
    names = list(every_file)
    modules = [name for name in names if name.endswith(".py")]
    while True:
        mentions = Mentions(text, names)
        reached = {name: how for name in modules if (how := mentions.closeness(name)) > UNMENTIONED}
        followed = {name: code for name in reached if (code := code_of(name, reached[name])) is not None}
        if not followed:
            return mentions
        modules = [name for name in modules if name not in followed]
        text += "".join(f"\n{without_comments(code.decode(errors='replace'))}" for code in followed.values())
