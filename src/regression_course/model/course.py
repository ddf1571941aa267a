"""A course folder: its layout and its settings, read from nbgrader's configuration.

Importing nbgrader takes seconds, so only the commands that need it do so.
"""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from traitlets.config.loader import Config, PyFileConfigLoader

import regression_language as language

from ..disk import windows
from ..disk.modules import importable
from . import settings
from .errors import CourseError
from .settings import CONFIG_FILE

# nbgrader's own defaults.
_IGNORED = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]
_LARGEST_FILE_KB = 100_000


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)


def _is_a_duplicate(notebook: Path) -> bool:
    """What Jupyter's *Duplicate* leaves beside a notebook is a backup, and not one more exercise."""
    original = notebook.with_stem(re.sub(r"(-Copy\d+)+$", "", notebook.stem) or notebook.stem)
    return original != notebook and original.exists()


def by_number(path: Path) -> list[str | int]:
    """A sort key under which c10 comes after c9."""
    pieces = re.split(r"([0-9]+)", path.as_posix())
    return [int(piece) if rank % 2 else piece for rank, piece in enumerate(pieces)]


class Course:
    def __init__(self, root: Path, config: Config) -> None:
        settings.refuse_unsupported(config)
        self.config, self._directory = config, config.CourseDirectory
        self.root = (root / str(self._directory.get("root", ""))).resolve()
        self.course_id: str = self._directory.get("course_id") or "default_course"
        self.db_url: str = self._directory.get("db_url") or f"sqlite:///{self.root / 'gradebook.db'}"
        self.limits = settings.limits(config)
        self.language = settings.section(config, "Language", settings.LanguageSettings)
        language.students.usual_language = self.language.students
        language.staff.usual_language = self.language.staff or language.ORIGINAL
        self.ignore = settings.patterns(config, "ignore", _IGNORED)
        self.include = settings.patterns(config, "include", ["*"])

    @classmethod
    def open(cls, root: Path) -> "Course":
        if not (root / CONFIG_FILE).is_file():
            raise CourseError(
                f"{root} is not a course folder: it has no {CONFIG_FILE}. "
                "Go to one, or make one with `regcourse init DIR`."
            )
        config = Config()
        for folder in [*map(Path, reversed(jupyter_config_path())), root]:
            if (folder / CONFIG_FILE).is_file():
                try:
                    with importable(root):
                        config.merge(PyFileConfigLoader(CONFIG_FILE, str(folder)).load_config())
                except Exception as error:
                    raise CourseError(f"{folder / CONFIG_FILE} does not load: {error!r}") from error
        return cls(root, config)

    def folder(self, step: str) -> Path:
        """The folder of a step, such as `source`, under the name that nbgrader's settings give it."""
        return self.root / str(self._directory.get(f"{step}_directory", step))

    def of_student(self, step: str, student: str, assignment: str) -> Path:
        """Students choose the paths under it, which can be longer than Windows takes by default."""
        return windows.extended(self.folder(step) / student / assignment)

    def grading_stamp(self, assignment: str) -> Path:
        """Touched when copies have been graded, so that an open review page knows to load them."""
        return self.root / ".regcourse" / f"{assignment}.graded"

    def refuse_if_handed_out(self, path: Path) -> None:
        """For a file of answers or of marks."""
        public = (self.folder("source"), self.folder("release"), self.root / "practice", self.root / "site")
        for folder in public:
            if path.resolve().is_relative_to(folder.resolve()):
                raise CourseError(f"{path.name} is private, and files in {folder.name}/ go out to students.")

    def wants_student(self, student: str) -> bool:
        """By nbgrader's `--student` and `student_id_exclude`."""
        excluded = [name.strip() for name in self._directory.get("student_id_exclude", "").split(",")]
        return _matches(student, [str(self._directory.get("student_id", "*"))]) and student not in excluded

    def wants_notebook(self, name: str) -> bool:
        """By nbgrader's `--notebook`."""
        return _matches(name, [str(self._directory.get("notebook_id", "*"))])

    def ignores(self, parts: Iterable[str]) -> bool:
        """Whether a relative path is, or lies under, something in `CourseDirectory.ignore`."""
        return any(_matches(part, self.ignore) for part in parts)

    def copies(self, parts: tuple[str, ...], size: int) -> bool:
        """Whether a file beside a notebook goes along with it, by nbgrader's settings."""
        fits = size <= 1000 * int(self._directory.get("max_file_size", _LARGEST_FILE_KB))
        return fits and not self.ignores(parts) and _matches(parts[-1], self.include)

    def _notebooks(self, pattern: str) -> list[Path]:
        paths = self.folder("source").glob(pattern)
        kept = sorted(path for path in paths if not self.ignores([path.name]) and not _is_a_duplicate(path))
        return sorted(kept, key=by_number)  # Stable: ex01 stays ahead of ex1.

    def assignments(self) -> list[str]:
        return sorted({path.parent.name for path in self._notebooks("[!.]*/[!.]*.ipynb")})

    def source_notebooks(self, assignment: str) -> list[Path]:
        paths = [path for path in self._notebooks("[!.]*/[!.]*.ipynb") if path.parent.name == assignment]
        if not paths:
            known = ", ".join(self.assignments()) or "none"
            raise CourseError(
                f"There is no assignment {assignment!r} in source/. The assignments are: {known}."
            )
        return paths

    def students_with_work(self, assignment: str) -> list[str]:
        folder = self.folder("submitted")
        students = folder.iterdir() if folder.is_dir() else ()
        return sorted(student.name for student in students if (student / assignment).is_dir())
