"""nbgrader's three converters and its export, made to do what the command does.

A preprocessor would be too late: nbgrader has by then deleted the release, skipped a renamed file or failed
on a damaged one. The exporter is the one configurable part that a converter makes before its loop starts,
so each exporter here takes that loop over.
"""

import fnmatch
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import ExportPlugin
from traitlets.config import Config

from ..editions.release import build
from ..grade.command import grade
from ..model.course import Course
from ..model.errors import CourseError
from ..publish.export import export_totals
from ..publish.feedback import write_feedback


def _course(directory: CourseDirectory, config: Config) -> Course:
    """Formgrader's buttons choose a student on the directory itself, and not in the configuration."""
    settings = Config(
        {name: Config(value) if isinstance(value, Config) else value for name, value in config.items()}
    )
    settings.CourseDirectory.update(directory.trait_values(config=True))
    return Course(Path(directory.root), settings)


class _Stage(NotebookExporter):
    def __init__(self, parent: Any, **settings: Any) -> None:
        super().__init__(parent=parent, **settings)  # type: ignore[no-untyped-call]
        self.converter = parent
        parent.convert_notebooks = self._convert

    def _convert(self) -> None:
        wanted = self.converter.coursedir.assignment_id
        try:
            course = _course(self.converter.coursedir, self.converter.config)
            for assignment in fnmatch.filter(course.assignments(), wanted) or [wanted]:
                self.run(course, assignment)
        except CourseError as error:
            self.converter.log.error("%s", error)
            raise NbGraderException(str(error)) from None

    def run(self, course: Course, assignment: str) -> None:
        raise NotImplementedError


class Build(_Stage):
    def run(self, course: Course, assignment: str) -> None:
        (built,) = build(course, [assignment])
        for note in [*built.changes, *built.notes]:
            self.converter.log.info("%s", note)
        for warning in built.warnings:
            self.converter.log.warning("%s", warning)
        self.converter.log.info("Built %s", built.archive)


class Grade(_Stage):
    def run(self, course: Course, assignment: str) -> None:
        done = grade(course, assignment, force=self.converter.force)
        if not any(standing.work for standing in done.everyone):
            raise CourseError(f"Nothing in submitted/ matches the students wanted for {assignment}.")
        self.converter.log.info("Graded %d notebooks of %s", done.count, assignment)
        for change in done.changes:
            self.converter.log.warning("Total changed for %s", change)
        causes = [
            f"{standing.person.id}: {cause}"
            for standing in done.everyone
            for cause in standing.causes_in(course.wants_notebook)
        ]
        if causes:
            raise CourseError("\n".join(["Some copies need attention in `regcourse review`:", *causes]))


class Feedback(_Stage):
    def run(self, course: Course, assignment: str) -> None:
        # nbgrader's --force only means "write again", and Formgrader's buttons always set it.
        written = write_feedback(course, assignment)
        for warning in written.warnings:
            self.converter.log.warning("%s", warning)
        self.converter.log.info("Wrote %d feedback pages for %s", len(written.pages), assignment)


class Export(ExportPlugin):  # type: ignore[misc]
    """nbgrader's own export would write an unknown mark as 0."""

    def export(self, gradebook: object) -> None:
        try:
            course = _course(self.parent.coursedir, self.config)
            output = Path(self.to or "grades.csv")
            export_totals(course, list(map(str, self.assignment)), list(map(str, self.student)), output)
        except CourseError as error:
            self.parent.fail("%s", error)
