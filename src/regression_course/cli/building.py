"""What `regcourse build` does and says for each edition."""

from pathlib import Path

from ..editions.unchanged import LastBuild
from ..model.course import Course
from ..model.master import holds_lessons
from .common import say, shown


def build_practice(course: Course, name: str, unconfined: bool) -> Path:
    last = LastBuild(course, course.root / "practice" / name, unconfined)
    if last.still_true() is None:
        from ..editions import practice

        practice.build_practice(course, name, unconfined)
        last.keep([])
    holds = "the lessons" if holds_lessons(course, name) else "the solutions"
    say(f"{name}: {shown(last.archive)} (for practice: it holds {holds})")
    return last.archive


def _build_anew(
    course: Course, builds: dict[str, LastBuild], personal: bool | None, unconfined: bool
) -> dict[str, list[str]]:
    """Returns what to say of each assignment."""
    from ..editions import release

    said = {}
    for built in release.build(course, list(builds), personal, unconfined):
        master, name = built.master, built.master.assignment
        numbers = "personal numbers" if master.personal else "the same numbers for everyone"
        count = f"{len(master.notebooks)} notebooks" if len(master.notebooks) > 1 else "1 notebook"
        worth = f"{master.points:g} points, {numbers}" if built.is_graded else "lessons with no mark"
        lasting = [
            *(f"{name}: {note}" for note in built.notes),
            *(f"Warning: {warning}" for warning in built.warnings),
            f"{name}: {count}, {worth}.",
        ]
        builds[name].keep(lasting)
        said[name] = [*(f"{name}: {change}" for change in built.changes), *lasting]
    return said


def build_release(course: Course, names: list[str], personal: bool | None, unconfined: bool) -> list[Path]:
    builds = {
        name: LastBuild(course, course.folder("release") / name, personal, unconfined) for name in names
    }
    said = {name: lines for name, last in builds.items() if (lines := last.still_true())}
    if outdated := {name: last for name, last in builds.items() if name not in said}:
        said |= _build_anew(course, outdated, personal, unconfined)
    for name, last in builds.items():
        *remarks, summary = said[name]
        for remark in remarks:
            say(remark)
        say(f"{summary} Hand out {shown(last.archive)}")
    return [last.archive for last in builds.values()]
