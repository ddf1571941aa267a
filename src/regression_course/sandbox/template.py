"""The process from which students' processes are forked, one at a time. Windows cannot fork, so there it
becomes one student's process itself.

It has imported the libraries, and has never held a solution, a secret or anyone's work.
"""

import contextlib
import gc
import json
import os
import shutil
import signal
import socket
import sys
import tempfile
from pathlib import Path
from typing import NoReturn, TypedDict

from regression_tutor import session

from . import warmup
from .channel import Channel
from .shell import StudentShell, make_shell, run_cell, serve, stop_reading_answers

FAILED = 70  # An exit code. On Windows, 1 is what a kill from outside leaves.


class TemplateSettings(TypedDict):
    control: int
    scratch: str
    course: str
    home: str
    memory: int
    file_size: int
    modules: list[str]
    is_heavy: bool
    forks: bool
    confined: bool


def _run_and_forget(shell: StudentShell, sources: list[str]) -> None:
    """Libraries keep their modules and caches, and the shell keeps nothing."""
    gc.disable()
    with session.using(session.Session(shows=False)):
        for source in sources:
            run_cell(shell, source, 0)
    stop_reading_answers(shell)
    gc.freeze()  # The reset collects, and would look at every library's objects.
    shell.reset(new_session=False)  # type: ignore[no-untyped-call]
    gc.freeze()  # Collections in a child would copy every page that they look at.
    gc.enable()


def _move_in(folder: str) -> None:
    os.chdir(folder)
    tempfile.tempdir = folder
    os.environ.update(dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR"], folder))


def _serve(shell: StudentShell, connection: socket.socket, folder: str) -> None:
    os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
    serve(shell, connection, folder)


def _become_student(shell: StudentShell, control: socket.socket) -> NoReturn:
    with contextlib.suppress(EOFError, OSError):  # The grader may turn out not to need this process.
        _move_in(folder := Channel(control).receive())
        _serve(shell, control, folder)
    os._exit(FAILED)


def _fork_students(shell: StudentShell, control: socket.socket, settings: TemplateSettings) -> NoReturn:
    from . import resources

    policy = None
    if settings["confined"]:
        from .policy import Policy

        policy = Policy(Path(settings["course"]), Path(settings["home"]))
        policy.confine_template(settings["scratch"])
    is_warm, mapped = False, resources.mapped_bytes()
    while True:
        try:
            request, descriptors, _, _ = socket.recv_fds(control, 4096, 1)
        except ConnectionError:  # The grader died with our last message unread.
            break
        if not descriptors:
            break
        folder, warms_up = json.loads(request)
        if warms_up and not is_warm:
            _run_and_forget(shell, warmup.cells(settings["modules"], settings["is_heavy"]))
            is_warm, mapped = True, resources.mapped_bytes()
        if (child := os.fork()) == 0:
            try:
                control.close()
                os.setpgid(0, 0)  # Unconfined code can start processes, which must end with it.
                _move_in(folder)
                resources.restrict(mapped + settings["memory"], settings["file_size"])
                if policy:
                    policy.confine_student(folder)
                # It stays open to the end: closed first, a failure would pass for a kill from outside.
                connection = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, descriptors[0])
                _serve(shell, connection, folder)
            except Exception as error:
                print(repr(error), file=sys.stderr, flush=True)
            finally:
                os._exit(FAILED)
        os.close(descriptors[0])
        # The grader says when it is done. If it dies instead, the end of its socket says the same.
        with contextlib.suppress(OSError):
            control.sendall(b".")
            control.recv(1)
        os.kill(child, signal.SIGKILL)
        with contextlib.suppress(OSError):
            os.killpg(child, signal.SIGKILL)
        _, status = os.waitpid(child, 0)  # One that was dying already keeps its own cause of death.
        with contextlib.suppress(OSError):
            control.sendall(os.waitstatus_to_exitcode(status).to_bytes(2, signed=True))
    shutil.rmtree(settings["scratch"], ignore_errors=True)
    os._exit(0)


def main() -> None:
    settings: TemplateSettings = json.loads(sys.argv[1])
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "win32":
        control = socket.fromshare(sys.stdin.buffer.read())
    else:
        control = socket.socket(fileno=settings["control"])
    _run_and_forget(shell := make_shell(), [f"import {module}" for module in settings["modules"]])
    if settings["forks"]:
        _fork_students(shell, control, settings)
    _become_student(shell, control)


if __name__ == "__main__":
    main()
