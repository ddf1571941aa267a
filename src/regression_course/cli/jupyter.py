"""Starts JupyterLab: on working copies for a student, or on the course for an assistant."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from ..disk import files
from ..editions.jupyter_locale import jupyter_locale
from ..model.course import Course

_SETTINGS = {
    "docmanager-extension/plugin": {"defaultViewers": {"markdown": "Markdown Preview"}},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}
# nbgrader comes with the course, but working copies have no gradebook and no exchange.
_STAFF_PLUGINS = ("menu", "formgrader", "course-list", "assignment-list", "create-assignment")


def copy_for_work(handouts: Path, work: Path) -> None:
    """Notebooks that are already there hold someone's answers, and are kept."""
    for path in handouts.glob("[!.]*/**/*"):
        target = work / path.relative_to(handouts)
        if (
            path.is_file()
            and "__pycache__" not in path.parts
            and not (path.suffix == ".ipynb" and target.exists())
        ):
            files.write(target, path.read_bytes())


def _serve(root: Path, options: Sequence[str], environment: dict[str, str]) -> int:
    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [sys.executable, "-P", "-m", "jupyterlab", f"--ServerApp.root_dir={root}", *as_root, *options]
    os.chdir(root)
    if sys.platform != "win32":
        sys.stdout.flush()
        os.execve(sys.executable, command, os.environ | environment)
    return subprocess.call(command, env=os.environ | environment)


def lab(work: Path, first_page: str, options: Sequence[str]) -> int:
    settings = work / ".settings"
    for name, values in _SETTINGS.items():
        if not (path := settings / "@jupyterlab" / f"{name}.jupyterlab-settings").exists():
            files.write(path, json.dumps(values))
    language = settings / "@jupyterlab" / "translation-extension" / "plugin.jupyterlab-settings"
    files.write(language, json.dumps({"locale": jupyter_locale()}))  # The course's setting may have changed.
    hidden = {f"@jupyter/nbgrader:{plugin}": True for plugin in _STAFF_PLUGINS}
    files.write(settings / "labconfig" / "page_config.json", json.dumps({"disabledExtensions": hidden}))
    config_path = os.pathsep.join(filter(None, [str(settings), os.environ.get("JUPYTER_CONFIG_PATH")]))
    environment = {"JUPYTERLAB_SETTINGS_DIR": str(settings), "JUPYTER_CONFIG_PATH": config_path}
    opening = f"--LabApp.default_url=/lab/tree/{quote(first_page)}"
    has_own = any("default_url" in option for option in options)  # Jupyter refuses an option given twice.
    return _serve(work, options if has_own else [opening, *options], environment)


def review(course: Course, assignment: str, unconfined: bool, options: Sequence[str]) -> int:
    ours = [
        "--ServerApp.jpserver_extensions=regression_course.review.server=True",
        f"--LabApp.default_url=/review/{quote(assignment)}",
    ]
    if unconfined:
        ours.append("--Review.unconfined=True")
    return _serve(course.root, [*ours, *options], {})
