"""The students' guide, which goes into every handout."""

from pathlib import Path

from regression_language import students


def files() -> dict[str, bytes]:
    """A language with no guide of its own gets the English one."""
    name = students.gettext("GUIDE.md")
    path = Path(__file__).with_name(name)
    return {name: (path if path.is_file() else path.with_name("GUIDE.md")).read_bytes()}
