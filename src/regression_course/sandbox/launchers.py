"""Starts and stops students' processes: confined where the system can, merely separate elsewhere."""

import contextlib
import functools
import json
import os
import signal
import socket
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..disk import files
from ..disk.files import MEGABYTE
from ..model.errors import CourseError
from ..model.settings import Limits
from .channel import PID_BYTES, Channel
from .interpreter import Interpreter
from .libraries import are_heavy

START_SECONDS = 180  # Importing the libraries, from a cold network disk.
START_ATTEMPTS = 3  # A process may be killed from outside while it starts.
CAN_FORK = hasattr(os, "fork")


def why_not_confined() -> str | None:
    if sys.platform != "linux":
        return "it is not Linux"
    from . import landlock

    if not landlock.version():
        return "its kernel is older than Linux 5.13, or has Landlock turned off"
    try:
        import pyseccomp  # noqa: F401
    except (ImportError, OSError, RuntimeError):
        return "the libseccomp library is not installed"
    return None


@dataclass
class Launched:
    connection: socket.socket
    pid: int
    folder: str
    exit_code: int | None = None  # known once it has ended; negative for a signal


def _await_start(connection: socket.socket, folder: str) -> Launched:
    connection.settimeout(START_SECONDS)
    if len(pid := connection.recv(PID_BYTES)) != PID_BYTES:
        raise EOFError
    return Launched(connection, int.from_bytes(pid), folder)


@contextlib.contextmanager
def _scratch_folder(parent: str, given_files: Mapping[str, bytes]) -> Iterator[str]:
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
        for name, content in given_files.items():
            with contextlib.suppress(OSError):  # A student's file may have the name of a folder of ours.
                files.write(Path(folder, name), content)
        yield folder


class _Template:
    """Forks a process for each student."""

    def __init__(self, settings: Mapping[str, object], python_path: str) -> None:
        self.scratch = tempfile.mkdtemp(prefix="regcourse-")
        self._new_interpreter = functools.partial(Interpreter, settings, self.scratch, python_path)
        self._ready = self._new_interpreter()

    def start(self, folder: str, warms_up: bool) -> Launched:
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(
                self._ready.connection, [json.dumps([folder, warms_up]).encode()], [theirs.fileno()]
            )
            self._ready.connection.settimeout(START_SECONDS)
            self._ready.connection.recv(1)  # macOS can lose a socket that is closed on its way.
            self._ready.connection.settimeout(None)
        return _await_start(ours, folder)

    def end(self, launched: Launched) -> int:
        """Kill the process that was started last, and return its exit code."""
        with contextlib.suppress(OSError):
            self._ready.connection.sendall(b".")
            if code := self._ready.connection.recv(2):
                return int.from_bytes(code, signed=True)
        with contextlib.suppress(OSError):  # The template itself was killed.
            os.killpg(launched.pid, signal.SIGKILL)
        return -signal.SIGKILL

    def close(self) -> None:
        self._ready.kill()
        files.remove_folder(Path(self.scratch))


class _SingleUseTemplate(_Template):
    """Where nothing forks, each student uses a template up, and the next one starts meanwhile."""

    def start(self, folder: str, warms_up: bool) -> Launched:
        Channel(self._ready.connection).send(folder)
        launched = _await_start(self._ready.connection, folder)
        self._in_use, self._ready = self._ready, self._new_interpreter()
        return launched

    def end(self, launched: Launched) -> int:
        return self._in_use.kill()


class Launcher:
    """A large process is slow to fork, so pandas, matplotlib and their like get a template of their own."""

    def __init__(
        self, course_root: Path, limits: Limits, imports: Sequence[Sequence[str]], confined: bool
    ) -> None:
        """`imports` are each notebook's modules. They load before any student's code, outside its time."""
        self.warms_up = False  # It only pays if many processes follow.
        self._settings = {
            "course": str(course_root),
            "home": str(Path.home()),
            "memory": int(limits.memory_mb * MEGABYTE),
            "file_size": int(limits.file_mb * MEGABYTE),
            "confined": confined,
            "forks": CAN_FORK,
        }
        self._modules = sorted({module for modules in imports for module in modules})
        self._python_path = os.pathsep.join(filter(None, sys.path))
        self._templates: dict[bool, _Template] = {}
        for modules in imports:
            self._template(are_heavy(modules))  # It starts while the caller does.

    def _template(self, is_heavy: bool) -> _Template:
        if is_heavy not in self._templates:
            kind = _Template if CAN_FORK else _SingleUseTemplate
            modules = [module for module in self._modules if is_heavy or not are_heavy([module])]
            settings = {**self._settings, "modules": modules, "is_heavy": is_heavy}
            self._templates[is_heavy] = kind(settings, self._python_path)
        return self._templates[is_heavy]

    @contextlib.contextmanager
    def process(self, given_files: Mapping[str, bytes], is_heavy: bool) -> Iterator[Launched]:
        """A fresh student's process, in a folder with these files. It is dead when the context ends."""
        for _ in range(START_ATTEMPTS):
            template = self._template(is_heavy)
            with _scratch_folder(template.scratch, given_files) as folder:
                try:
                    launched = template.start(folder, self.warms_up)
                except (OSError, EOFError):
                    self._templates.pop(is_heavy).close()
                    continue
                try:
                    yield launched
                finally:
                    launched.exit_code = template.end(launched)
                    launched.connection.close()
                return
        raise CourseError("A process for students' code could not be started, so grading stopped.")

    def close(self) -> None:
        while self._templates:
            self._templates.popitem()[1].close()
