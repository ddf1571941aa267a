"""The subcommands, by who needs them. Each imports its stage when it runs, so that all start quickly."""

from collections.abc import Callable
from typing import Annotated

import typer

from . import exam, marking, moodle, quiz, teaching, term

app = typer.Typer(
    help="Build, grade and give feedback on the regression course. Run it in a course folder.",
    epilog="Try it: regcourse demo\n\nStart a course: regcourse init my-course",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
_PASSES_OPTIONS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}
_PANELS: dict[str, tuple[Callable[..., None], ...]] = {
    "For anyone: try it": (teaching.demo, teaching.lab),
    "For the teacher: prepare": (
        teaching.init,
        teaching.new,
        teaching.label,
        teaching.build,
        teaching.print_,
        exam.exam,
        quiz.quiz,
    ),
    "For assistants: mark": (
        moodle.collect,
        marking.grade,
        marking.status,
        marking.review,
        marking.feedback,
        moodle.export,
        marking.report,
    ),
    "For both: through the term": (
        term.extend,
        term.cancel,
        term.import_,
        term.history,
        term.undo,
        term.term,
    ),
}
for panel, commands in _PANELS.items():
    for command in commands:
        settings = _PASSES_OPTIONS_ON if command in (teaching.lab, marking.review) else None
        app.command(command.__name__.rstrip("_"), rich_help_panel=panel, context_settings=settings)(command)


def _say_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"regcourse {version('regression-course')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_say_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    pass
