"""Goes into each toolbox, and runs in the student's kernel from the folder where it was unpacked."""

import atexit
import contextlib
import importlib
import shutil
import sys
from pathlib import Path

BESIDE = "beside"  # Holds the files that the notebook expects in its own folder.
DIGEST = "digest"
PREFIX = "regression_"


def _is_in_use(folder: Path) -> bool:
    """Running the cell again must not make the kernel forget what the notebook declared."""
    try:
        loaded = Path(sys.modules["regression_tutor"].__path__[0]).parent
        return (loaded / DIGEST).read_text() == (folder / DIGEST).read_text()
    except (LookupError, OSError):
        return False


def _forget_other_versions() -> None:
    """An older handout's folder may stand beside the notebook, and have been imported already."""
    from IPython.core.getipython import get_ipython

    for name in [name for name in sys.modules if name.startswith(PREFIX)]:
        del sys.modules[name]
    for kind in ("input_transformers_cleanup", "input_transformers_post", "ast_transformers"):
        hooks = getattr(get_ipython(), kind, [])
        hooks[:] = [hook for hook in hooks if not getattr(hook, "__module__", "").startswith(PREFIX)]


def _write_missing_files(carried: Path) -> None:
    for path in carried.rglob("*"):
        target = Path.cwd() / path.relative_to(carried)
        if path.is_file() and not target.exists():
            with contextlib.suppress(OSError):  # The cell that reads it will name it.
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(path.read_bytes())


def start(folder: Path) -> None:
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    _write_missing_files(folder / BESIDE)
    if not _is_in_use(folder):
        _forget_other_versions()
        sys.path.insert(0, str(folder))
    importlib.invalidate_caches()


if __name__ == "toolbox":
    start(Path(__file__).parent)
