"""The `regcourse` command. Each grading worker imports this file again, so it loads nothing until it runs."""

import atexit
import gc
import io
import sys

from ..model.errors import CourseError

INTERRUPTED = 130
OBJECTS_BETWEEN_COLLECTIONS = 50_000  # Python's own 700 slows imports, and reading a large class.


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # Spares a last collection of every library's objects.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # The console may lack a letter of a student's name.
    try:
        from .menu import app

        app()
    except KeyboardInterrupt:  # Once it runs, typer does the same.
        sys.exit(INTERRUPTED)
    except (CourseError, OSError) as error:
        from .common import printable

        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(1)
