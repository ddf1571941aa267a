"""What a student's code needed that they may well have had, and that it does not get here."""

import os
import re
import socket

from ..model.notices import Notice, notice

# Commands that no answer can depend on here, so that leaving them out is no obstacle.
_IDLE_COMMAND = re.compile(r".*\b(pip3?|conda|mamba|uv)\b|\s*(ls|dir|pwd|cat|head|tail|echo)\b")
# The code may catch their errors itself.
_DENIED_MODULE = re.compile(
    r"^\s*(?:import|from) +(multiprocessing|subprocess|socket|urllib|requests)\b", re.M
)
DEEPEST_CAUSE = 10  # Libraries wrap errors in their own, and a chain of causes can be a loop.
CODES = (
    "missing_module",
    "denied",
    "denied_process",
    "file_elsewhere",
    "threads",
    "command",
    "command_output",
    "keyboard",
)


def of_command(command: str) -> Notice | None:
    return None if _IDLE_COMMAND.match(command) else notice("command")


def of_code(source: str) -> Notice | None:
    denied = _DENIED_MODULE.search(source)
    return notice("denied", denied[1]) if denied else None


def _is_elsewhere(path: str) -> bool:
    return bool(re.match(r"[/\\~]|\.\.|[A-Za-z]:", path)) and not path.startswith(os.environ.get("HOME", "?"))


def _of_error(error: BaseException) -> Notice | None:
    if isinstance(error, ModuleNotFoundError):
        return notice("missing_module", error.name)
    if isinstance(error, PermissionError | socket.gaierror):
        return notice("denied", error.filename) if error.filename else notice("denied_process")
    if isinstance(error, FileNotFoundError) and _is_elsewhere(str(error.filename)):
        return notice("file_elsewhere", error.filename)
    if isinstance(error, RuntimeError) and "start new thread" in str(error):
        return notice("threads")
    return None


def of_failure(failure: BaseException | None) -> Notice | None:
    for _ in range(DEEPEST_CAUSE):
        if failure is None:
            break
        if obstacle := _of_error(failure):
            return obstacle
        failure = failure.__cause__ or failure.__context__
    return None
