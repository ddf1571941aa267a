"""Python modules that stand in a teacher's folder."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def importable(folder: Path) -> Iterator[None]:
    """The folder's modules are forgotten afterwards, since another folder may have their namesakes."""
    before = set(sys.modules)
    sys.path.append(str(folder))
    sys.path_importer_cache.pop(str(folder), None)  # It may have got a module since it was last listed.
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        for name in sys.modules.keys() - before:
            package = name.partition(".")[0]
            origin = Path(getattr(sys.modules.get(name), "__file__", None) or "")
            if origin == folder / f"{package}.py" or origin.is_relative_to(folder / package):
                del sys.modules[name]
