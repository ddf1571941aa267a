"""The grader's handle on one copy's process. If a cell kills it, a new one replays the other cells."""

import contextlib
import os
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import psutil

from regression_language import phrases, students
from regression_tutor.reader import commas
from regression_tutor.text import written
from regression_tutor.values import Unreadable, decode, encode, reason_in

from ..disk.files import MEGABYTE, NotebookJson
from ..model.notices import Notice, notice
from ..model.packages import imported, package
from ..model.settings import Limits
from . import libraries, loans, obstacles
from .channel import Channel
from .launchers import Launched, Launcher
from .outputs import OutputFilter

POLL_SECONDS = 0.2
GRACE_SECONDS = 1.5  # For the process to stop a cell itself, which keeps what the cell has computed.
WALL_PER_CPU_SECOND = 4  # The wall clock only catches code that waits, or a machine that is starved.
MOST_SCRATCH_FILES = 2000  # Beyond that, looking at the scratch folder would itself be slow.
LONGEST_MESSAGE_KEPT = 400
LIBRARIES_MB = 500  # More than a process holds before its first cell, with every library loaded.
# The exit codes of a kill from outside. Windows has no signals: its task manager leaves 1, and psutil 15.
_KILLS = (1, 15) if sys.platform == "win32" else (-signal.SIGKILL, -signal.SIGTERM, -signal.SIGHUP)

Request = dict[str, Any]

# Only some templates have it loaded, and `matplotlib.pyplot` must mean the same in all.
_LOAD_PYPLOT: Request = {"run": "__import__('matplotlib.pyplot');", "room": 0, "theirs": False}


class Abandoned(Exception):
    """The copy cannot be run to its end, so its mark is unknown."""


class Disturbed(Abandoned):
    """The cause may lie with the grader's machine, so the copy deserves another try."""


class _Died(Exception):
    """The message says why, to the student."""


class _Reply(msgspec.Struct):
    outputs: list[tuple[str, str]] = []
    error: str = ""
    late: bool = False
    out_of_memory: bool = False
    obstacle: tuple[str, str] = ("", "")
    unknown_name: bool = False
    changed: list[str] = []
    new_answers: dict[str, Any] = {}  # as `encode` writes them
    points: float | None = None
    value: Any = None  # as `encode` writes it


@dataclass
class CellRun:
    outputs: list[NotebookJson] = field(default_factory=list)
    error: str = ""  # for the student
    incident: str = ""  # the code of a notice for the assistant
    # What the cell needed that the student may have had, and the grader has not.
    obstacle: Notice | None = None
    unknown_name: bool = False
    points: float | None = None  # the partial credit that a test states
    changed: list[str] = field(default_factory=list)  # the answers that had a value, and now have another

    def __post_init__(self) -> None:
        if self.incident:  # The student's own computer has none of our limits.
            self.obstacle = notice("cut_off")


class StudentProcess(contextlib.ExitStack):
    def __init__(
        self,
        launcher: Launcher,
        limits: Limits,
        given_files: Mapping[str, bytes],
        needed_by: Callable[[str], Mapping[str, bytes]] = lambda code: {},
    ) -> None:
        """`needed_by` gives the files that are there only for the test which has this code."""
        super().__init__()
        self._needed_by, self._test_files = needed_by, dict[str, bytes]()
        self._lent: dict[str, bytes] = {}  # at this moment
        self._store: Path | None = None
        self._given_at: dict[str, int] = {}
        self._launcher, self._limits, self._files = launcher, limits, given_files
        self._channel: Channel | None = None
        self._packages: set[str] = set()
        self._too_slow = phrases.gettext(
            "the calculation takes more than {seconds} seconds: look for an endless loop",
            seconds=written(limits.cell_seconds),
        )
        self._forget()

    def _forget(self) -> None:
        self._survived: list[Request] = []
        self._sent_ahead: dict[str, Any] = {}  # True until more of the student's code runs.
        self._outputs = OutputFilter(self._limits)
        self._computed = self._waited = 0.0
        self.incidents: list[Notice] = []

    def reset(self) -> None:
        """Forget every variable. Only the teacher's own code may share a process from run to run."""
        if self._channel:
            self._ask({"reset": True})
        self._forget()

    def expect(self, code: str) -> None:
        """Say what will be run, so that the process can start with its libraries loaded."""
        self._packages = set(map(package, imported(code)))

    def _start(self) -> Channel:
        is_heavy = libraries.are_heavy(self._packages)
        self._launched: Launched = self.enter_context(self._launcher.process(self._files, is_heavy))
        self._channel = channel = Channel(self._launched.connection)
        self._store, self._given_at = None, self._file_times()
        try:
            if "matplotlib" in self._packages:
                self._ask(_LOAD_PYPLOT)
            for request in self._survived:
                self._ask(request)
        except _Died as error:
            raise Abandoned("its cells did not run the same way twice") from error
        return channel

    def _file_times(self) -> dict[str, int]:
        times = {}
        for name in self._files:
            with contextlib.suppress(OSError):  # It was deleted, or a student's name for it will not do here.
                times[name] = Path(self._launched.folder, name).stat().st_mtime_ns
        return times

    def rewritten_files(self) -> set[str]:
        """Of those that it was given."""
        times = self._file_times() if self._channel else {}
        return {name for name, when in times.items() if when != self._given_at.get(name)}

    def _scratch_is_full(self) -> bool:
        ours = {**self._files, **self._lent}
        size, count = -sum(map(len, ours.values())), -len(ours)
        for folder, folders, names in os.walk(self._launched.folder):
            count += len(names) + len(folders)
            if count > MOST_SCRATCH_FILES:
                return True
            with contextlib.suppress(OSError):
                size += sum(Path(folder, name).lstat().st_size for name in names)
        return size > self._limits.file_mb * MEGABYTE

    def _usage(self) -> tuple[float, float]:
        """Seconds of CPU time, and megabytes of memory."""
        try:
            process = psutil.Process(self._launched.pid)
            times, memory = process.cpu_times(), process.memory_info()
        except psutil.Error as error:
            raise EOFError from error
        return times.user + times.system, memory.rss / MEGABYTE

    def _wait(self, channel: Channel) -> _Reply:
        """Wall time is counted in polls, so that it stands still while the grader is suspended."""
        limits, next_look = self._limits, time.monotonic() + POLL_SECONDS
        computed, waited, last_cpu = 0.0, 0.0, None
        channel.connection.settimeout(POLL_SECONDS)
        while True:
            with contextlib.suppress(TimeoutError):
                if (reply := channel.poll()) is not None:
                    return msgspec.convert(reply, _Reply)
            if time.monotonic() < next_look:
                continue
            cpu, memory = self._usage()
            spent, last_cpu = cpu - (cpu if last_cpu is None else last_cpu), cpu
            computed, self._computed = computed + spent, self._computed + spent
            waited, self._waited = waited + POLL_SECONDS, self._waited + POLL_SECONDS
            if computed > limits.cell_seconds + GRACE_SECONDS:
                raise _Died(self._too_slow)
            if memory > LIBRARIES_MB + limits.memory_mb:  # Only Linux refuses the allocation itself.
                raise _Died(phrases.gettext("the calculation needs too much memory"))
            if self._scratch_is_full():
                raise _Died(phrases.gettext("the calculation writes too many files"))
            if (
                waited > WALL_PER_CPU_SECOND * (limits.cell_seconds + GRACE_SECONDS)
                or self._waited > WALL_PER_CPU_SECOND * limits.notebook_seconds
            ):
                raise Disturbed("a cell was still waiting when the wall clock ran out")
            next_look = time.monotonic() + POLL_SECONDS

    @contextlib.contextmanager
    def _lending(self, names: list[str]) -> Iterator[None]:
        self._lent = {name: self._test_files[name] for name in names}
        if not names:
            yield
            return
        with contextlib.ExitStack() as loan:
            folder = Path(self._launched.folder)
            try:
                if self._store is None:
                    store = tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True)
                    self._store = Path(self.enter_context(store))
                loan.enter_context(loans.lending(self._lent, folder, self._store))
            except OSError as error:
                raise Abandoned("the hidden tests' files could not be put among its own") from error
            yield

    def _ask(self, request: Request) -> _Reply:
        if "fetch" not in request:
            self._sent_ahead = {}
        if self._computed > self._limits.notebook_seconds:
            raise Abandoned(f"it ran for more than {self._limits.notebook_seconds:g} s")
        channel, seconds = self._channel or self._start(), self._limits.cell_seconds
        try:
            channel.connection.settimeout(WALL_PER_CPU_SECOND * seconds)
            with self._lending(request.get("lent", [])):
                languages = [students.language, commas.handout_language()]
                channel.send({**request, "seconds": seconds, "languages": languages})
                return self._wait(channel)
        except (_Died, Disturbed, OSError, EOFError, ValueError, RecursionError) as error:
            self.close()
            self._channel = None
            if isinstance(error, _Died | Disturbed):
                raise
            if isinstance(error, OSError | EOFError) and self._launched.exit_code in _KILLS:
                raise Disturbed("its process was killed from outside") from None
            raise _Died(phrases.gettext("the calculation stops Python")) from None

    def _cell(self, request: Request) -> CellRun:
        request["room"] = self._limits.output_characters
        try:
            reply = self._ask(request)
        except _Died as death:
            outputs = self._outputs.of_cell([("error", phrases.stored(death))])
            return CellRun(outputs, str(death), "stopped")
        self._survived.append(request)
        self._sent_ahead = reply.new_answers
        outputs = self._outputs.of_cell([(kind, _text(content)) for kind, content in reply.outputs])
        if reply.late:
            return CellRun(outputs, self._too_slow, "too_slow")
        code, what = (_text(text[:LONGEST_MESSAGE_KEPT]) for text in reply.obstacle)
        error = reason_in(reply.error)
        incident = "out_of_memory" if reply.out_of_memory else ""
        obstacle = notice(code, what) if code in obstacles.CODES else None
        return CellRun(outputs, error, incident, obstacle, reply.unknown_name, reply.points, reply.changed)

    def run(self, source: str, is_students: bool) -> CellRun:
        return self._cell({"run": source, "theirs": is_students})

    def run_test(self, source: str, with_files_of: str = "") -> CellRun:
        self._test_files |= (needed := self._needed_by(with_files_of))
        return self._cell({"test": source, "lent": list(needed)})

    def assign(self, name: str, value: object) -> None:
        self._cell({"assign": name, "value": encode(value)})

    def evaluate(self, expression: str) -> object:
        """What an expression of the student's gives now."""
        return (
            ... if self.run(f"_value = (\n{expression}\n)", is_students=False).error else self.fetch("_value")
        )

    def _value(self, request: Request) -> Any:
        reply = self._ask(request)
        if reply.late:
            raise _Died(self._too_slow)
        return reply.value

    def fetch(self, name: str) -> object:
        """A copy of the student's variable; for a function, a stand-in that calls it and remembers."""
        handle, results, fatal = f"{name} {len(self._survived)}", dict[str, object](), list[Unreadable]()

        def call(*arguments: object, **keywords: object) -> object:
            encoded = encode([arguments, keywords])
            key = repr(encoded)
            if key not in results and not fatal:
                try:
                    results[key] = decode(self._value({"call": handle, "arguments": encoded}))
                except _Died as death:
                    fatal.append(Unreadable(str(death)))
                    self.incidents.append(notice("function_stopped", name))
            return results[key] if key in results else fatal[0]

        request: Request = {"fetch": name, "handle": handle}
        try:
            value = decode(self._sent_ahead[name] if name in self._sent_ahead else self._value(request), call)
        except _Died as death:
            return Unreadable(str(death))
        if value is call:
            self._survived.append(request)
        return value


def _text(content: str) -> str:
    """JSON can hold half of a surrogate pair, which no file or database takes."""
    return content.encode(errors="replace").decode()
