"""Which libraries a template loads ahead. It imports none itself, so that a template can start at once."""

import sys
from collections.abc import Iterable

import platformdirs

from ..model.packages import OURS, imported, package

_LIGHT = {*sys.stdlib_module_names, "numpy", "regression_language", "regression_tutor"}


def are_heavy(modules: Iterable[str]) -> bool:
    """Whether these modules may bring in a large library, such as pandas or matplotlib."""
    return any(package(module) not in _LIGHT for module in modules)


def worth_preloading(sources: Iterable[str], data_files: Iterable[str]) -> list[str]:
    """The libraries that the teacher's cells import, to load once for all students."""
    local = {name.split("/")[0].removesuffix(".py") for name in data_files}
    modules = {module for source in sources for module in imported(source)}
    return sorted(module for module in modules if package(module) not in {*local, *OURS})


def matplotlib_folder() -> str:
    """It holds the list of fonts, which takes seconds to make, and none of the user's own settings."""
    return str(platformdirs.user_cache_path("regcourse", appauthor=False) / "matplotlib")
