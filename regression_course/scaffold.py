"""Starts a course folder, or an exercise in one. Neither ever overwrites anything."""

import re
from pathlib import Path

from . import files
from .course import CONFIG_FILE, Course
from .errors import CourseError

_PACKAGE = Path(__file__).parent
_GITIGNORE = (
    "# Only the material goes into git, and the repository must stay private.\n/*\n"
    + "".join(f"!/{name}\n" for name in (".gitignore", CONFIG_FILE, "source", "personal"))
    + ".ipynb_checkpoints/\n"
)


def init(folder: Path) -> tuple[int, int]:
    """Returns how many files were written, and how many were already there."""
    bundled = (
        _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
    )  # A wheel, or a checkout.
    paths = [bundled / CONFIG_FILE, bundled / "autograded" / "README.md", *bundled.glob("source/*/[!._]*")]
    content = {path.relative_to(bundled): path.read_bytes() for path in paths if path.is_file()}
    content[Path(".gitignore")] = _GITIGNORE.encode()
    # Classmates with accounts on the same machine must not read the solutions.
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    missing = {name: data for name, data in content.items() if not (folder / name).exists()}
    for name, data in missing.items():
        files.write(folder / name, data)
    return len(missing), len(content) - len(missing)


def new(course: Course, assignment: str, notebook: str) -> Path:
    notebook = notebook.removesuffix(".ipynb")
    for name in (assignment, notebook):
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,60}", name):
            raise CourseError(
                f"{name!r} will not do as a name: use letters without accents, digits, _ and -."
            )
    path = course.folder("source") / assignment / f"{notebook}.ipynb"
    if path.exists():
        raise CourseError(f"{path} exists already.")
    starter = (_PACKAGE / "templates" / "exercise.ipynb").read_text("utf-8")
    files.write(path, starter.replace("TITRE", notebook.replace("_", " ")))
    return path
