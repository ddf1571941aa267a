"""Stored JSON carries the version of its format, so that no release misreads what a later one wrote."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec

from ..disk import files
from .errors import CourseError

VERSION = 3


class Versioned(msgspec.Struct, kw_only=True):
    version: int = VERSION


class _Header(msgspec.Struct):
    version: int = 1  # Which did not say so.


Stored = TypeVar("Stored", bound=Versioned)


def refuse_later(version: int, what: object) -> None:
    if version > VERSION:
        raise CourseError(
            f"{what} was written by a later version of regcourse (format {version}; this one reads up to "
            f"{VERSION}). Nothing was changed: upgrade regcourse."
        )


def read(path: Path, kind: type[Stored], from_version_1: Callable[[bytes], Stored] | None = None) -> Stored:
    content = path.read_bytes()
    try:
        version = msgspec.json.decode(content, type=_Header).version
        refuse_later(version, path)
        if version == 1 and from_version_1:
            return from_version_1(content)
        return msgspec.json.decode(content, type=kind)
    except msgspec.DecodeError as error:
        raise CourseError(f"{path} is damaged ({error}). Restore it from a backup.") from error


def write(path: Path, stored: Versioned) -> None:
    files.write(path, msgspec.json.encode(stored))
