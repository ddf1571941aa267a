"""The student's side: an IPython shell that runs cells and answers the grader's requests.

The student's code can alter all of this, so the grader trusts nothing that it sends.
"""

import ast
import base64
import builtins
import contextlib
import io
import logging
import os
import re
import socket
import sys
import traceback
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NoReturn

import numpy as np
from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from regression_language import phrases, students
from regression_marking import cells
from regression_tutor import session
from regression_tutor.reader import commas
from regression_tutor.typed import AnswerLines
from regression_tutor.values import NO_KEYBOARD, Refused, call_quietly, decode, encode, explain

from ..model.notices import Notice, notice
from . import alarm, obstacles
from .alarm import OutOfTime
from .channel import PID_BYTES, Channel
from .loans import LentModules
from .seeds import seed_everything

Reply = dict[str, object]

LONGEST_ERROR = 2000
LARGEST_PICTURES = 8_000_000  # In one cell, so that its reply stays within the channel's limit.
LONGEST_SENT_AHEAD = 2000
_PLAIN_TYPES = (int, float, str, list, np.int64, np.float64, np.ndarray)
_STUDENTS_CELL = "<student"  # The start of its file name in tracebacks.
_MAY_HOLD_MAGICS = re.compile(r"[%!?]|^\s*[,;/]", re.MULTILINE)


class Outputs(io.TextIOBase):
    """What one cell prints and displays, up to the limit."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.items: list[list[str]] = []
        self.room = 0
        self.failed_test = False

    def write(self, text: str) -> int:
        if self.room > 0 and text:
            if not self.items or self.items[-1][0] != "stream":
                self.items.append(["stream", ""])
            self.items[-1][1] += text[: self.room]
            self.room -= len(text)
        return len(text)

    def display(self, data: dict[str, Any]) -> None:
        png, text = data.get("image/png"), str(data.get("text/plain", ""))
        if png and sum(len(content) for _, content in self.items) + len(png) < LARGEST_PICTURES:
            self.items.append(["png", png if isinstance(png, str) else base64.b64encode(png).decode()])
        elif self.room > 0:
            self.items.append(["text", text[: self.room]])
            self.room -= len(text) + 1


OUTPUTS = Outputs()


class _TestsErrors(io.TextIOBase):
    """Under nbgrader a test can fail by writing to stderr. What the student's code writes costs nothing."""

    encoding = "utf-8"

    def write(self, text: str) -> int:
        callers = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
        OUTPUTS.failed_test |= not any(name.startswith(_STUDENTS_CELL) for name in callers)
        return OUTPUTS.write(text)


class _Compiler(CachingCompiler):
    is_students = False

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        name: str = super().get_code_name(raw_code, transformed_code, number)
        return name.replace("<ipython", _STUDENTS_CELL) if self.is_students else name


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, *_: Any, **__: Any) -> None:
        OUTPUTS.display(data)

    def clear_output(self, wait: bool = False) -> None:
        OUTPUTS.items.clear()


class _Hook(DisplayHook):
    def quiet(self) -> bool:
        """IPython looks for the final semicolon in its history, which is not kept here."""
        return bool(self.exec_result and self.exec_result.info.raw_cell.rstrip().endswith(";"))

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        OUTPUTS.display(format_dict)


class _Transformers(TransformerManager):
    def do_token_transforms(self, lines: list[str]) -> list[str]:
        """Looking for magics takes longer than most cells take to run, and plain Python holds none."""
        try:
            if _MAY_HOLD_MAGICS.search(code := "".join(lines)):
                ast.parse(code)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return list(super().do_token_transforms(lines))  # type: ignore[no-untyped-call]
        return lines


class StudentShell(InteractiveShell):
    failures: list[BaseException] = []
    obstacle: Notice | None = None

    def should_run_async(self, raw_cell: str, **details: Any) -> bool:
        """Finding out compiles the cell once more."""
        return ("await" in raw_cell or "async" in raw_cell) and super().should_run_async(raw_cell, **details)

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def ask_exit(self) -> NoReturn:
        raise SystemExit

    def system(self, command: str) -> None:
        print(phrases.gettext("System commands are not run during marking.").stored)
        self.obstacle = self.obstacle or obstacles.of_command(command)

    def getoutput(self, *_: Any, **__: Any) -> list[str]:
        self.obstacle = notice("command_output")
        return []

    def no_keyboard(self, *_: Any) -> NoReturn:
        self.obstacle = notice("keyboard")
        raise Refused(phrases.gettext(NO_KEYBOARD))

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """IPython's own tracebacks take longer to format than a notebook takes to grade."""
        if failure := sys.exception():
            self.failures.append(failure)
            text = "".join(traceback.format_exception_only(failure))
            text = phrases.stored(failure) if isinstance(failure, Refused) else text
            OUTPUTS.items.append(["error", text[:LONGEST_ERROR]])

    showsyntaxerror = showindentationerror = showtraceback


def make_shell() -> StudentShell:
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # It would speak of the grader's folders.
    config = Config({"HistoryManager": {"enabled": False}})
    shell: StudentShell = StudentShell.instance(
        config=config, display_pub_class=_Publisher, displayhook_class=_Hook, compiler_class=_Compiler
    )
    shell.input_transformer_manager = _Transformers()  # type: ignore[no-untyped-call]
    shell.display_formatter.active_types = ["text/plain", "image/png"]  # type: ignore[union-attr]
    for installer in ("pip", "conda", "mamba", "micromamba", "uv"):
        shell.register_magic_function(lambda _: shell.system("pip"), magic_name=installer)
    # Whatever backend the student had, figures are pictures here.
    shell.register_magic_function(lambda _: None, magic_name="matplotlib")
    builtins.input = shell.no_keyboard
    session.current().shows = False  # Tables, checks and figures of the course are made by the grader.
    return shell


@contextlib.contextmanager
def _capturing(shell: StudentShell, room: int, errors: io.TextIOBase) -> Iterator[Reply]:
    OUTPUTS.items, OUTPUTS.room, OUTPUTS.failed_test, shell.failures, shell.obstacle = (
        [],
        room,
        False,
        [],
        None,
    )
    reply: Reply = {}
    with contextlib.redirect_stdout(OUTPUTS), contextlib.redirect_stderr(errors):
        yield reply
    failures = shell.failures
    obstacle = next(filter(None, map(obstacles.of_failure, failures)), shell.obstacle)
    reply |= {
        "outputs": OUTPUTS.items,
        "error": phrases.stored(explain(failures[-1])) if failures else "",
        "late": any(isinstance(failure, OutOfTime) for failure in failures),
        "obstacle": [obstacle.code, "".join(obstacle.values)] if obstacle else ["", ""],
        "out_of_memory": any(isinstance(failure, MemoryError) for failure in failures),
        "unknown_name": any(isinstance(failure, NameError) for failure in failures),
    }


def _answers(shell: StudentShell) -> dict[str, tuple[object, object]]:
    """Each with its content, if that can change in place."""
    values = {name: shell.user_ns[name] for name in session.current().forms if name in shell.user_ns}
    return {name: (each, type(each) in (list, np.ndarray) and encode(each)) for name, each in values.items()}


def _sent_ahead(names: Iterable[str], shell: StudentShell) -> dict[str, object]:
    """A check is about to ask for these answers. Those that are plain and short save it a request each."""
    plain = (name for name in names if type(shell.user_ns[name]) in _PLAIN_TYPES)
    encoded = {name: session.current().encoded(name) for name in plain}
    return {name: value for name, value in encoded.items() if len(repr(value)) <= LONGEST_SENT_AHEAD}


def run_cell(shell: StudentShell, source: str, room: int, is_students: bool = False) -> Reply:
    _Compiler.is_students, before = is_students, _answers(shell) if is_students else {}
    with _capturing(shell, room, OUTPUTS) as reply:
        shell.obstacle = obstacles.of_code(source)
        shell.run_cell(source)  # type: ignore[no-untyped-call]
    after = _answers(shell) if is_students else {}
    reply["new_answers"] = _sent_ahead((name for name in after if name not in before), shell)
    reply["changed"] = [
        name
        for name, (value, content) in before.items()
        if name not in after or after[name][0] is not value or after[name][1] != content
    ]
    return reply


def _run_test(shell: StudentShell, source: str, room: int) -> Reply:
    """Not through IPython, which the student's code may have told to rewrite cells."""
    with _capturing(shell, room, _TestsErrors()) as reply:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda *_, **__: None
                reply["points"] = cells.stated_points(cells.execute(source, shell.user_ns))
            if OUTPUTS.failed_test:
                raise AssertionError("the test wrote to stderr, which fails it under nbgrader")
        except BaseException:  # pytest's failures are no `Exception`.
            shell.showtraceback()
        shell.events.trigger("post_execute")  # Shows and closes figures, as after any cell.
    return reply


def stop_reading_answers(shell: StudentShell) -> None:
    """Undoes what `expect` did to the shell."""
    for hooks in (shell.input_transformers_cleanup, shell.ast_transformers):
        hooks[:] = [hook for hook in hooks if not isinstance(hook, AnswerLines)]


def reset(shell: StudentShell) -> None:
    stop_reading_answers(shell)
    shell.user_ns.clear()
    shell.init_user_ns()  # type: ignore[no-untyped-call]
    session.current().forms = {}
    seed_everything()


def _answer(shell: StudentShell, request: Any, functions: dict[str, object], modules: LentModules) -> Reply:
    match request:
        case {"run": source, "room": room, "theirs": is_students}:
            return run_cell(shell, source, room, is_students)
        case {"test": source, "room": room, "lent": lent}:
            with modules.in_place(lent) if lent else contextlib.nullcontext():
                return _run_test(shell, source, room)
        case {"fetch": name, "handle": handle}:
            functions[handle] = value = shell.user_ns.get(name, ...)
            is_answer = name in session.current().forms
            return {"value": session.current().encoded(name) if is_answer else encode(value)}
        case {"call": handle, "arguments": arguments}:
            return {"value": call_quietly(functions.get(handle), *decode(arguments))}
        case {"assign": name, "value": value}:
            shell.user_ns[name] = decode(value)
        case {"reset": _}:
            reset(shell)
    return {}


def serve(shell: StudentShell, connection: socket.socket, folder: str) -> None:
    # As in a kernel, modules beside the notebook come after the standard library and before other packages.
    packages = (rank for rank, path in enumerate(sys.path) if path.endswith("-packages"))
    sys.path.insert(next(packages, len(sys.path)), folder)
    seed_everything()
    channel, functions, modules = Channel(connection), dict[str, object](), LentModules(folder)
    connection.sendall(os.getpid().to_bytes(PID_BYTES))
    while True:
        request = channel.receive()
        students.usual_language, commas.handout.usual_language = request["languages"]
        try:
            with alarm.after(request["seconds"]):
                reply = _answer(shell, request, functions, modules)
        except OutOfTime:
            reply = {"late": True}
        channel.send(reply)
