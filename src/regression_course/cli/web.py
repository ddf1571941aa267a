"""The site: what goes on it, what comes off it, and serving it as any web server would."""

import argparse
import contextlib
import functools
import http.server
import webbrowser
from collections.abc import Sequence
from pathlib import Path

from ..editions.site import folders, lite, writing
from ..model.course import Course
from ..model.errors import CourseError
from ..model.master import holds_lessons
from .building import build_practice, build_release
from .common import say, shown

PORT = 8000  # A browser keeps the work by address, so it is the same each time.


def _say_what_it_holds(course: Course, held: list[folders.SiteFolder]) -> None:
    site, names = course.root / writing.FOLDER, ", ".join(folder.name for folder in held) or "no assignment"
    origin = "its own copy of Pyodide" if (site / lite.PYODIDE).is_dir() else "Pyodide's public distribution"
    say(f"Wrote {shown(site)}, with {names}. It takes Python from {origin}.")
    on_site, in_source = {folder.assignment for folder in held}, course.assignments()
    if left_out := [name for name in in_source if name not in on_site]:
        say(f"Left out: {', '.join(left_out)}. To add one: regcourse build {left_out[0]} --web")
    for name in sorted(on_site.difference(in_source)):
        say(
            f"Warning: {name} is no longer in source/, and stays as it was. "
            f"To take it off: regcourse build {name} --web --remove"
        )
    if given_away := [folder.assignment for folder in held if folder.is_practice]:
        say(
            f"Warning: whoever reaches the site can read the solutions of {', '.join(given_away)}. "
            f"To take them off: regcourse build {given_away[0]} --web --practice --remove"
        )


def _chosen(course: Course, assignment: str | None, held: list[folders.SiteFolder]) -> list[str]:
    """Once there is a site, nothing joins it unless it is named, and a draft is not even read."""
    in_source = course.assignments()
    if not assignment:
        on_site = {folder.assignment for folder in held}
        return [name for name in in_source if name in on_site or not writing.exists(course)]
    course.source_notebooks(assignment)  # Refuses an unknown name.
    if writing.exists(course):
        lessons = [folder.name for folder in held if folder.holds_lessons and folder.name in in_source]
    else:
        lessons = [name for name in in_source if holds_lessons(course, name)]
    return list(dict.fromkeys([*lessons, assignment]))


def build_site(
    course: Course,
    assignment: str | None,
    with_practice: bool,
    personal: bool | None,
    pyodide: Path | None,
    unconfined: bool,
) -> None:
    held, is_new = folders.held(course.root / writing.FOLDER), not writing.exists(course)
    names = _chosen(course, assignment, held)
    writing.check(course, names, pyodide)
    archives = dict(zip(names, build_release(course, names, personal, unconfined), strict=True))
    has_practice = {folder.assignment for folder in held if folder.is_practice}
    for name in names:
        if (with_practice or name in has_practice) and not holds_lessons(course, name):
            archives[f"{name}{folders.PRACTICE}"] = build_practice(course, name, unconfined)
    _say_what_it_holds(course, writing.write(course, archives, pyodide, unconfined))
    for notebook, missing in lite.missing_libraries(course.root / writing.FOLDER).items():
        say(f"Warning: {notebook} needs {', '.join(missing)}, which the site's Pyodide does not list.")
    if is_new and not assignment:
        say("To keep an assignment back: regcourse build ASSIGNMENT --web --remove")
    say("Try it with `regcourse lab --web`, then copy that folder to a web server.")


def take_off(course: Course, assignment: str, practice_only: bool) -> None:
    """An assignment takes its practice edition with it."""
    held = [folder.name for folder in folders.held(course.root / writing.FOLDER)]
    practice = f"{assignment}{folders.PRACTICE}"
    names = [name for name in held if name == practice or (name == assignment and not practice_only)]
    if not names:
        missing = practice if practice_only else assignment
        raise CourseError(f"The site has no {missing}. It holds: {', '.join(held) or 'nothing'}.")
    _say_what_it_holds(course, writing.remove(course, names))
    say(f"Took off {', '.join(names)}. Publish the site again, so that the web server loses them too.")


class _Files(http.server.SimpleHTTPRequestHandler):
    # Windows takes these from its registry, which is often wrong.
    extensions_map = {".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm"}

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # A site that was built again shows at once.
        super().end_headers()

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # The browser has moved on.
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass


def serve(site: Path, arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="regcourse lab --web")
    parser.add_argument("--ip", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=PORT)
    parser.add_argument("--no-browser", action="store_true")
    options = parser.parse_args(arguments)
    handler = functools.partial(_Files, directory=str(site))
    try:
        server = http.server.ThreadingHTTPServer((options.ip, options.port), handler)
    except (OSError, OverflowError) as error:
        raise OSError(
            f"Cannot listen on {options.ip}:{options.port} ({error}). Try another --port."
        ) from error
    address = f"http://{options.ip}:{server.server_port}/"
    print(f"The site is running at: {address}\nStop it with Ctrl + C.", flush=True)
    if not options.no_browser:
        webbrowser.open(address)
    with server, contextlib.suppress(KeyboardInterrupt):
        server.serve_forever()
