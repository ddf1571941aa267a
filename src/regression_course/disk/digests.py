"""The digest of a student's folder, by which we know whether marks are still for the work as it is."""

import functools
import hashlib
import os
import stat
import time
from pathlib import Path

from . import files
from .archives import is_clutter

# A file's times are coarse, so only those of a file left alone for this long tell that it is unchanged.
SETTLED_SECONDS = 3
MOST_FILES_REMEMBERED = 100_000

# The review page's server asks again and again.
remembered_digest = functools.lru_cache(maxsize=MOST_FILES_REMEMBERED)(files.digest)


def _hash(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


@functools.lru_cache(maxsize=MOST_FILES_REMEMBERED)
def _remembered_hash(path: str, *version: int) -> str:
    return _hash(path)


def _file_digest(entry: os.DirEntry[str], largest: float) -> str:
    status = entry.stat(follow_symlinks=False)
    if status.st_size > largest or not stat.S_ISREG(status.st_mode):
        return str(status.st_size)
    try:
        changed = max(status.st_ctime, status.st_mtime)  # On Windows, the first is when it was created.
        if time.time() - changed < SETTLED_SECONDS:
            return _hash(entry.path)
        version = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return _remembered_hash(entry.path, *version)
    except PermissionError:
        return str(status.st_size)


def folder_digest(folder: Path, largest: float) -> str:
    content, pending = {}, [(str(folder), "")]
    while pending:
        path, prefix = pending.pop()
        try:
            entries = [entry for entry in os.scandir(path) if not is_clutter((entry.name,))]
        except OSError:
            continue
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                pending.append((entry.path, f"{prefix}{entry.name}/"))
            elif not (entry.is_symlink() and os.path.isdir(entry.path)):  # noqa: PTH112
                content[prefix + entry.name] = _file_digest(entry, largest)
    return files.digest(content)
