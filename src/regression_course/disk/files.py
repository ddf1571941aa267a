"""Reading and writing files so that a killed command leaves nothing half written."""

import contextlib
import hashlib
import io
import json
import os
import re
import shutil
import stat
import time
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from . import windows

MEGABYTE = 1024 * 1024
_PAUSES = (0.05, 0.15, 0.3, 0.5, 1)  # In seconds: long for a scan, short for a person.


NotebookJson = dict[str, Any]  # A notebook or a piece of one, in Jupyter's own format.

# What Windows, a Mac and old zip tools write for French.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "mac-roman", "cp850")


def to_text(data: bytes, encodings: Sequence[str] = _ENCODINGS) -> str:
    import chardet

    guess = chardet.detect(
        data, include_encodings=encodings, max_bytes=len(data) + 1, no_match_encoding="utf-8"
    )
    return data.decode(guess["encoding"] or "utf-8", "replace")


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def fenced(text: str) -> str:
    """As Markdown that shows it unchanged."""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}\n{text.rstrip()}\n{fence}"


def _move(source: Path, target: Path) -> None:
    """Windows moves nothing that is open, and its antivirus and indexer open each new file for a moment."""
    for pause in _PAUSES if windows.IS_HERE else ():
        with contextlib.suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


@contextlib.contextmanager
def _errors_about(path: Path) -> Iterator[None]:
    """The user knows none of our partial files."""
    try:
        yield
    except OSError as error:
        if windows.is_held(error):
            raise PermissionError(windows.held_message(path)) from error
        raise OSError(error.errno, error.strerror, str(windows.plain(path))) from error


def write(path: Path, content: str | bytes) -> None:
    path = windows.extended(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}.partial")
    with _errors_about(path):
        try:
            partial.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
            _move(partial, path)
        finally:
            partial.unlink(missing_ok=True)


def remove_folder(folder: Path) -> None:
    """As much of it as can be removed."""
    folder = windows.extended(folder)
    shutil.rmtree(folder, ignore_errors=True)
    if windows.IS_HERE and folder.exists():  # Windows deletes no read-only file.
        with contextlib.suppress(OSError):
            for path in folder.rglob("*"):
                path.chmod(stat.S_IRWXU)
        shutil.rmtree(folder, ignore_errors=True)


def replace_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Make `folder` hold exactly these files. If it is held open, it stays as it was."""
    folder = windows.extended(folder)
    new, old = (folder.with_name(f".{folder.name}.{step}") for step in ("new", "old"))
    for leftover in (new, old):
        remove_folder(leftover)
    new.mkdir(parents=True)
    try:
        for name, content in files.items():
            write(new / name, content)
        with _errors_about(folder):
            if folder.exists():
                _move(folder, old)
            _move(new, folder)
    except OSError:
        if old.exists() and not folder.exists():
            _move(old, folder)
        remove_folder(new)
        raise
    remove_folder(old)


def write_zip(path: Path, files: Mapping[str, bytes]) -> None:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    write(path, packed.getvalue())


def notebook_json(cells: list[NotebookJson], metadata: NotebookJson) -> bytes:
    """A notebook file. nbformat would take seconds to import, and longer than grading to validate."""
    cells = [{**cell, "source": cell["source"].splitlines(keepends=True)} for cell in cells]
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    compact = msgspec.json.encode(notebook, order="sorted", enc_hook=str.__str__)  # A phrase is a text.
    return msgspec.json.format(compact, indent=1) + b"\n"
