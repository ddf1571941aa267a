"""The limits that Linux and macOS can hold a process to. The grader watches the rest from outside."""

import resource
import sys
from pathlib import Path


def lower(kind: int, limit: int) -> None:
    hard = resource.getrlimit(kind)[1]
    resource.setrlimit(kind, (limit if hard == resource.RLIM_INFINITY else min(limit, hard),) * 2)


def mapped_bytes() -> int:
    if sys.platform != "linux":
        return 0
    return int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()


def restrict(memory: int, file_size: int) -> None:
    lower(resource.RLIMIT_FSIZE, file_size)
    lower(resource.RLIMIT_CORE, 0)
    if sys.platform == "linux":
        lower(resource.RLIMIT_AS, memory)
