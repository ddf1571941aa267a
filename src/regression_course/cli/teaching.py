"""The teacher's subcommands."""

from pathlib import Path
from typing import Annotated

import typer

from ..disk import files
from ..editions import scaffold, text_sources
from ..model.course import Course
from ..model.errors import CourseError
from ..model.master import holds_lessons
from . import jupyter
from .common import Assignment, here, say, say_students, shown

Practice = Annotated[
    bool, typer.Option("--practice", help="The practice edition, which holds the solutions.")
]


def warn_of_texts_left_out(course: Course, assignment: str | None) -> None:
    for problem in text_sources.not_converted(course, assignment):
        say(f"Warning: {problem}")


def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="A new folder to work in.")] = Path("demo"),
    students: Annotated[int, typer.Option(min=1, max=5000, help="The size of the class.")] = 20,
    replace: Annotated[bool, typer.Option("--replace", help="Delete an earlier demo in DIR first.")] = False,
) -> None:
    """Take a simulated class from Moodle's zip to marks, feedback and a report.

    Example: regcourse demo /tmp/try --students 50
    """
    from ..demo.cycle import run

    say(f"Simulating {students} students in {folder}…")
    result = run(folder, students, replace)
    say_students(result.everyone, result.master.points, repairs=True)
    say("\nThe students, and the assistant who marked their written answers, are simulated.\n")
    say(f"Mark the rest:       cd {folder} && regcourse review {result.master.assignment}")
    say(f"Moodle's worksheet:  {shown(result.worksheet)}")
    say(f"Teacher's report:    {shown(result.report)}")
    say(f"A feedback page:     {shown(result.feedback_page)}")


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="The course folder to make.")]) -> None:
    """Make a course folder. Files that are already there are kept.

    Example: regcourse init my-course
    """
    written, kept = scaffold.init(folder)
    summary = f"Wrote {written} files to {folder.resolve()}"
    say(f"{summary}, and kept the {kept} already there." if kept else f"{summary}.")
    going_there = "" if folder.resolve() == Path.cwd() else f"cd {folder} && "
    say(f"It holds the solutions: keep it private. Next: {going_there}regcourse build")


def new(
    assignment: Assignment, notebook: Annotated[str, typer.Argument(help="Its name, such as ex8_moyenne.")]
) -> None:
    """Start a small working exercise, in a new or an existing assignment.

    Example: regcourse new seance6 ex1_moyenne
    """
    say(
        f"Wrote {shown(scaffold.new(here(), assignment, notebook))}. Edit it, then: "
        f"regcourse build {assignment}"
    )


def label(assignment: Assignment) -> None:
    """Give each cell that has none its nbgrader type, id and points, from what it holds.

    Example: regcourse label seance6
    """
    from ..editions.labelling import command

    for notebook in command.label(here(), assignment):
        say(f"{shown(notebook.path)}:{'' if notebook.changes else ' nothing to label.'}")
        for change in notebook.changes:
            say(f"  {change}")
    say(f"Next: regcourse build {assignment}")


def build(
    assignment: Annotated[str | None, typer.Argument(help="By default, all of them.")] = None,
    practice: Practice = False,
    personal: Annotated[
        bool | None,
        typer.Option(
            "--personal/--common",
            help="Each student gets their own numbers, or all the same. By default, as last built.",
            show_default=False,
        ),
    ] = None,
    unconfined: Annotated[
        bool, typer.Option("--unconfined", help="Check the solutions as `grade --unconfined` would run them.")
    ] = False,
    web: Annotated[
        bool,
        typer.Option(
            "--web", help="Also write site/, where students work with no install. A sheet joins it by name."
        ),
    ] = False,
    remove: Annotated[
        bool,
        typer.Option(
            "--remove",
            help="With --web: take it off the site, or with --practice its practice edition alone.",
        ),
    ] = False,
    pyodide: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A copy of Pyodide for the site, to need no internet.")
    ] = None,
) -> None:
    """Check the source notebooks, then make release/ and a zip to hand out.

    Examples: regcourse build; regcourse build seance5 --personal; regcourse build --web
    """
    if pyodide and not web:
        raise CourseError("--pyodide goes with --web.")
    if remove and not (web and assignment):
        raise CourseError(
            "--remove goes with --web and an assignment's name, as in: regcourse build seance5 --web --remove"
        )
    if practice and personal and not web:
        raise CourseError("--practice and --personal are two editions: build one at a time.")
    course = here()
    warn_of_texts_left_out(course, assignment)
    names = [assignment] if assignment else course.assignments()
    if not names:
        raise CourseError("source/ holds no assignment. Start one with `regcourse new`.")
    from . import building

    if remove and assignment:
        from .web import take_off

        take_off(course, assignment, practice)
        return
    with text_sources.watching(course, assignment):
        if web:
            from .web import build_site

            build_site(course, assignment, practice, personal, pyodide, unconfined)
        elif practice:
            for name in names:
                building.build_practice(course, name, unconfined)
        else:
            building.build_release(course, names, personal, unconfined)


def print_(
    assignment: Assignment,
    solutions: Annotated[bool, typer.Option("--solutions", help="The worked answer key.")] = False,
    versions: Annotated[
        int, typer.Option(min=0, max=100, help="Numbered versions on other numbers, with their keys.")
    ] = 0,
) -> None:
    """Typeset the sheet as an A4 PDF, without the code questions. Lessons make a booklet.

    Examples: regcourse print seance5 --versions 4; regcourse print cours
    """
    from ..editions.booklet import print_booklet
    from ..editions.paper import print_sheets

    course = here()
    warn_of_texts_left_out(course, assignment)
    if not holds_lessons(course, assignment):
        paths = print_sheets(course, assignment, solutions, versions)
    elif versions:
        raise CourseError(f"{assignment} holds lessons, which have one version: leave out --versions.")
    else:
        paths = [print_booklet(course, assignment)]  # Its answers are always at the end.
    for path in paths:
        say(f"Wrote {shown(path)}")


def lab(
    context: typer.Context,
    practice: Practice = False,
    web: Annotated[bool, typer.Option("--web", help="Serve site/ instead, as a web server would.")] = False,
) -> None:
    """Open JupyterLab in the students' language, on working copies in work/. Other options go to JupyterLab.

    Examples: regcourse lab --practice; regcourse lab --no-browser --port 8899
    """
    from ..editions import study_order

    course = here()
    if web:
        from .web import serve

        if practice:
            raise CourseError("The site is served as it was built: see `regcourse build --web --practice`.")
        if not (course.root / "site" / "jupyter-lite.json").is_file():
            build(web=True)
        serve(course.root / "site", context.args)
        return
    handouts = course.root / "practice" if practice else course.folder("release")
    for name in course.assignments():
        if not (handouts / f"{name}.zip").is_file():
            build(name, practice)
    work = course.root / "work" / ("practice" if practice else "release")
    jupyter.copy_for_work(handouts, work)
    files.write(work / study_order.page_name(), study_order.page(course, practice))
    say(f"Your working copies are in {shown(work)}. Delete one to start it again.")
    raise typer.Exit(jupyter.lab(work, study_order.page_name(), context.args))
