"""The files beside an assignment's notebooks, such as data and modules: for students, tests or nobody."""

import bz2
import contextlib
import gzip
import hashlib
import io
import lzma
import re
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ..disk import files
from ..disk.archives import CHECKPOINTS
from . import comments, conflicts
from .course import Course
from .errors import CourseError
from .leaks import SEARCHED, Sources
from .mentions import (
    NAMED,
    UNMENTIONED,
    Closeness,
    Mentions,
    is_named,
    is_reached,
    through_modules,
    without_comments,
)

# An ordinary nbgrader assignment counts on these going out, even if no notebook names them.
_DATA = re.compile(
    r"\.(csv|tsv|tab|dat|data|arff|jsonl?|geojson|ya?ml|toml|xml|xlsx?|ods|npy|npz|mat|parquet|feather|h5|hdf5|nc"
    r"|pkl|pickle|joblib|db|sqlite3?|rds|rdata|sav|dta|fasta|wav|py)(\.(gz|bz2|xz))?$",
    re.IGNORECASE,
)
_OPENERS: dict[str, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    ".gz": lambda packed: gzip.GzipFile(fileobj=packed),
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}
_INSTRUCTIONS = re.compile(r"(readme|lisez-?moi|licen[cs]e|requirements)(\.(md|txt|rst))?", re.IGNORECASE)
# We cannot see into these, or they are what a notebook is exported as. Only their own name lets them out.
_DOCUMENT = re.compile(
    r"\.(pdf|html?|tex|docx?|odt|rtf|pptx?|odp|epub|zip|rar|7z|tar|tgz)(\.\w+)?$", re.IGNORECASE
)
_BACKUP = re.compile(r"\.ipynb|\.(bak|backup|old|orig|save?d|swp|tmp)\d*$|~$|^#.*#$", re.IGNORECASE)
TELLING_NAME = re.compile(r"solution|corrig|correction|answer|r[ée]ponse|hidden|bar[èe]me", re.IGNORECASE)
_EXPORT = "it may be an export or a backup of a source notebook"


@dataclass
class Extras:
    """By path from the notebooks."""

    included: dict[str, bytes] = field(default_factory=dict)  # Students get these, and tests see them too.
    for_tests: dict[str, bytes] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)  # with the reason
    maybe_work: set[str] = field(default_factory=set)  # for tests, though students may be meant to make them
    maybe_results: set[str] = field(default_factory=set)  # included, unless the run shows that they are
    unsaved: list[str] = field(default_factory=list)  # wanted by hidden tests, and made only by a solution
    _needs: dict[str, dict[str, bytes]] = field(default_factory=dict, repr=False)

    @property
    def names(self) -> list[str]:
        return [*self.included, *self.for_tests]

    @property
    def digest(self) -> str:
        """With no file for tests, it is the one that earlier versions stored."""
        groups = [self.included, self.for_tests] if self.for_tests else [self.included]
        return files.digest(
            *({name: hashlib.sha256(data).hexdigest() for name, data in group.items()} for group in groups)
        )

    @property
    def withheld(self) -> list[str]:
        """What the teacher is told of each file that students do not get."""
        advice = "To hand it out, name it in a statement"
        kept = (name for name in self.for_tests if name not in self.left_out)
        return [
            *(f"Kept {name} for the hidden tests. {advice}" for name in kept),
            *(f"Left out {name}: {reason}" for name, reason in self.left_out.items()),
        ]

    def needed_by(self, code: str) -> dict[str, bytes]:
        """The tests' files that this code uses, itself or through their modules."""
        if self.for_tests and code not in self._needs:
            used = through_modules(
                without_comments(code), self.names, lambda name, _: self.for_tests.get(name)
            )
            self._needs[code] = {
                name: content
                for name, content in self.for_tests.items()
                if used.closeness(name) > UNMENTIONED
            }
        return self._needs.get(code, {})


def _unpacked(path: PurePosixPath, content: bytes) -> bytes:
    """As much as is searched. What does not unpack is searched as it is."""
    with contextlib.suppress(KeyError, OSError, EOFError, lzma.LZMAError, zlib.error):
        return _OPENERS[path.suffix.lower()](io.BytesIO(content)).read(SEARCHED)
    return content


def _why_not(path: PurePosixPath, content: bytes, sources: Sources, modules: str) -> str:
    """Why students must not have it, if so. `modules` is the code of those that go out."""
    everything, content = f"{sources.shown}\n{sources.solutions}\n{modules}", _unpacked(path, content)
    has_name, is_document = is_named(path, everything), _DOCUMENT.search(path.name) is not None
    if is_document and (sources.is_named_after_one(path.name) or b".ipynb" in content):
        return _EXPORT
    is_used = has_name or (not is_document and is_reached(path, everything))
    if (
        path.suffix == ".py"
        and not has_name
        and (sources.is_named_after_one(path.name) or b"# In[" in content.replace(b"\0", b""))
    ):
        return _EXPORT
    if str(path) in sources.results:
        return "a solution writes it"
    is_shown = has_name and is_named(path, f"{sources.shown}\n{modules}")
    if sources.is_given_away_by(
        content, is_used=has_name or (is_used and path.suffix != ".txt"), is_shown=is_shown
    ):
        return "it holds solutions or hidden tests"
    if not has_name and TELLING_NAME.search(str(path)) and not (is_used and path.suffix == ".py"):
        return "its name suggests solutions. To hand it out, name it in a notebook"
    is_nbgraders_data = _DATA.search(path.name) and not sources.are_guided
    if not (is_used or is_nbgraders_data or _INSTRUCTIONS.fullmatch(path.name)):
        return "no notebook uses it, and it may hold solutions. To hand it out, name it in a notebook"
    return ""


def _hand_out(extras: Extras, candidates: dict[str, bytes], sources: Sources) -> None:
    modules = ""
    while True:  # A module that goes out may use further files.
        reasons = {
            name: _why_not(PurePosixPath(name), candidates[name], sources, modules) for name in candidates
        }
        going = {name: candidates.pop(name) for name, reason in reasons.items() if not reason}
        extras.included |= going
        code = [content.decode(errors="replace") for name, content in going.items() if name.endswith(".py")]
        if not code:
            break
        modules = "\n".join([modules, *code])
    extras.included = dict(sorted(extras.included.items()))
    extras.left_out |= {name: reasons[name] for name in candidates}


def _users(
    paths: Mapping[str, Path], barred: Mapping[str, str], sources: Sources
) -> tuple[Mentions, Mentions]:
    """What students use, and what hidden tests do. A module that both import speaks for the students."""
    students_modules = set[str]()

    def for_students(name: str, closeness: Closeness) -> bytes | None:
        if closeness < NAMED or name in barred:
            return None
        if sources.is_given_away_by(code := paths[name].read_bytes(), is_used=True, is_shown=True):
            return None
        students_modules.add(name)
        return code

    def for_tests(name: str, closeness: Closeness) -> bytes | None:
        is_theirs = name not in students_modules and (closeness == NAMED or name not in barred)
        return paths[name].read_bytes() if is_theirs else None

    students = through_modules(f"{sources.shown}\n{sources.solutions}", paths, for_students)
    return students, through_modules(sources.tests, paths, for_tests)


def _why_barred(course: Course, name: str, path: Path) -> str:
    """Whatever it holds, and whoever names it."""
    parts = PurePosixPath(name).parts
    if any(_BACKUP.search(part) for part in parts):
        return "it may be a backup of a source notebook"
    if any(part.startswith(".") for part in parts):
        return "it is a hidden file"
    return "" if course.copies(parts, path.stat().st_size) else "nbgrader's settings leave it out"


def sort_out(course: Course, assignment: str, is_building: bool = False) -> Extras:
    """Unless `is_building`, the notebooks are not read if no file stands beside them."""
    folder, notebooks = course.folder("source") / assignment, course.source_notebooks(assignment)
    paths = {
        path.relative_to(folder).as_posix(): path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and path not in notebooks
        if not {"__pycache__", CHECKPOINTS} & set(path.relative_to(folder).parts)
    }
    if not (paths or is_building):
        return Extras()
    modules = [path.read_text("utf-8-sig", "replace") for path in paths.values() if path.suffix == ".py"]
    sources = Sources(course, notebooks, modules)
    for name in list(paths):  # Editors and systems leave hidden files, which are not worth a word.
        if any(part.startswith(".") and part not in sources.tests for part in name.split("/")):
            del paths[name]
    barred = {name: reason for name, path in paths.items() if (reason := _why_barred(course, name, path))}
    students, tests = _users(paths, barred, sources)
    # A result that the statement names is the student's to write: ours must not stand in for it.
    statement = Mentions(sources.shown, paths)
    asked_for = {name for name in sources.results if statement.closeness(name) == NAMED}
    tested = {
        name: how for name in paths if name not in asked_for if (how := tests.closeness(name)).precision
    }
    only_tested = {
        name for name in tested if name in sources.results or tested[name] > students.closeness(name)
    }

    extras = Extras(left_out=dict(barred))
    candidates = {
        name: paths[name].read_bytes() for name in paths if name not in barred and name not in only_tested
    }
    _hand_out(extras, candidates, sources)
    for name in (name for name in extras.included if name.lower().endswith(".md")):
        text = extras.included[name].decode(errors="surrogateescape")  # Its other bytes stay as they are.
        extras.included[name] = comments.removed(text).encode(errors="surrogateescape")
    for name in (f"{notebook.stem}.md" for notebook in notebooks):  # A notebook's own text is no news.
        extras.left_out.pop(name, None)
    for name, closeness in tested.items():
        if name not in extras.included and (closeness == NAMED or name not in barred):
            extras.for_tests[name] = paths[name].read_bytes()
    for name, content in (extras.included | extras.for_tests).items() if is_building else ():
        if line := conflicts.conflict_line(content):
            raise CourseError(
                f"{assignment}/{name}, line {line}: it holds a merge conflict. {conflicts.ADVICE}"
            )
    extras.maybe_work = {name for name in extras.for_tests if students.closeness(name) > UNMENTIONED}
    extras.maybe_results = set(filter(sources.may_be_a_result, extras.included))
    extras.unsaved = [
        name
        for name in sorted(sources.results - asked_for - paths.keys())
        if tests.closeness(name) == students.closeness(name) == NAMED
    ]
    return extras
