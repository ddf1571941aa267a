"""Every notebook goes out, so one that may be the teacher's own notes must not stand among the exercises."""

from ..disk.files import NotebookJson
from ..model.course import Course
from ..model.errors import CourseError
from ..model.extras import TELLING_NAME
from ..model.master import holds_lessons, read_source


def _asks(cell: NotebookJson) -> bool:
    role = cell["metadata"].get("nbgrader", {})
    return any(map(role.get, ("grade", "solution", "task"))) or "BEGIN SOLUTION" in cell["source"]


def refuse(course: Course, assignment: str) -> None:
    """One that asks nothing, and is named like a key or was converted along with the exercises."""
    cells = {path: read_source(path)["cells"] for path in course.source_notebooks(assignment)}
    exercises = [path for path in cells if any(map(_asks, cells[path]))]
    if not exercises or holds_lessons(course, assignment):
        return
    statements = "\n".join(cell["source"] for path in exercises for cell in cells[path])
    for path in cells:
        is_suspect = TELLING_NAME.search(path.stem) or path.with_suffix(".md").is_file()
        if is_suspect and path not in exercises and path.name not in statements:
            raise CourseError(
                f"{assignment}/{path.name} asks nothing, and may hold answers that students would get. "
                "Take it out of the folder or, to hand it out, name it in an exercise's statement."
            )
