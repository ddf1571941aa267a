"""The `regcourse` command. Each grading worker imports this file again, so it loads nothing until it runs."""

import atexit
import gc
import io
import sys

from ..model.errors import CourseError

OBJECTS_BETWEEN_COLLECTIONS = 50_000  # Python's own 700 slows imports, and reading a large class.


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # Spares a last collection of every library's objects.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # The console may lack a letter of a student's name.
    from .common import printable
    from .menu import app

    try:
        app()
    except (CourseError, OSError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(1)
