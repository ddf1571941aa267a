"""Starts a course folder, or an exercise in one. Neither ever overwrites anything."""

import re
from pathlib import Path

from regression_language import ORIGINAL, students

from ..disk import files, windows
from ..model.course import Course
from ..model.errors import CourseError
from ..model.settings import CONFIG_FILE

_PACKAGE = Path(__file__).parents[1]
_GITIGNORE = (
    "# Only the material goes into git, and the repository must stay private.\n/*\n"
    + "".join(f"!/{name}\n" for name in (".gitignore", CONFIG_FILE, "source", "personal", "exams"))
    + ".ipynb_checkpoints/\n"
)


def init(folder: Path) -> tuple[int, int]:
    """Returns how many files were written, and how many were already there."""
    in_a_wheel, in_a_checkout = _PACKAGE / "bundled", _PACKAGE.parents[1]
    bundled = in_a_wheel if in_a_wheel.is_dir() else in_a_checkout
    paths = [bundled / CONFIG_FILE, bundled / "autograded" / "README.md", *bundled.glob("source/*/[!._]*")]
    content = {path.relative_to(bundled): path.read_bytes() for path in paths if path.is_file()}
    content[Path(".gitignore")] = _GITIGNORE.encode()
    # Classmates with accounts on the same machine must not read the solutions.
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    missing = {name: data for name, data in content.items() if not (folder / name).exists()}
    for name, data in missing.items():
        files.write(folder / name, data)
    return len(missing), len(content) - len(missing)


def _title(notebook: str) -> str:
    if numbered := re.fullmatch(r"ex(\d+)_(.+)", notebook):
        title = numbered[2].replace("_", " ").capitalize()
        return students.gettext("Exercise {number} · {title}", number=numbered[1], title=title)
    return notebook.replace("_", " ")


def new(course: Course, assignment: str, notebook: str) -> Path:
    notebook = notebook.removesuffix(".ipynb")
    for name in (assignment, notebook):
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,60}", name):
            raise CourseError(
                f"{name!r} will not do as a name: use letters without accents, digits, _ and -."
            )
        if windows.allowed_name(name) != name:
            raise CourseError(f"{name!r} will not do as a name: Windows keeps it for a device.")
    path = course.folder("source") / assignment / f"{notebook}.ipynb"
    if path.exists():
        raise CourseError(f"{path} exists already.")
    samples = (Path(__file__).with_name(f"exercise.{each}.ipynb") for each in (students.language, ORIGINAL))
    starter = next(filter(Path.is_file, samples)).read_text("utf-8")
    files.write(path, starter.replace("TITLE", _title(notebook)))
    return path
