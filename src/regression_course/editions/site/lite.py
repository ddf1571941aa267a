"""JupyterLite's part of the site: its application, its settings, Pyodide and the list of the notebooks."""

import filecmp
import importlib.metadata
import importlib.util
import json
import mimetypes
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from jupyter_core.paths import jupyter_path

from ...disk import files
from ...model.errors import CourseError
from .. import libraries
from ..jupyter_locale import jupyter_locale
from .folders import FILES

CONFIG = "jupyter-lite.json"
OWN_FOLDERS = ("api", "build", "doc", "edit", "extensions", FILES, "lab", "notebooks", "static", "tree")
PYODIDE = Path("static", "pyodide")  # Where a site has its own copy.
_PYODIDE_FILES = ("pyodide.mjs", "pyodide-lock.json")
_EXTENSIONS = ("@jupyterlite/pyodide-kernel-extension", "@jupyter-widgets/jupyterlab-manager")
# Pyodide loads what a cell imports, and cannot see what the toolbox does.
_PRELOADED = ("numpy", "matplotlib")
# The kernel and the sliders need these, which Pyodide lacks. The site has them, so that no index is asked.
_WHEELS = ("comm", "ipywidgets")
_ROOT_FROM_KERNEL = "../../../.."  # Its worker runs in the `static` folder of its extension.
# A finger slips onto the scissors, and the bar does the running.
_HIDDEN_BUTTONS = ("cut", "copy", "paste", "run", "interrupt", "restart-and-run")
_SETTINGS = {
    "@jupyterlab/docmanager-extension:plugin": {"autosave": False},  # bar.js saves at each change.
    "@jupyterlab/notebook-extension:panel": {
        "toolbar": [{"name": name, "disabled": True} for name in _HIDDEN_BUTTONS]
    },
    "@jupyterlab/notebook-extension:tracker": {
        "autoStartDefaultKernel": True,
        "codeCellConfig": {"lineWrap": True},
        "windowingMode": "none",
    },
}
# The buttons of the first hide the text of a narrow cell, and one of them deletes it.
_DISABLED = ["@jupyterlab/cell-toolbar-extension"]
_MADE_FROM = "regcourseMadeFrom"  # In the settings: the application is written again when this changes.
_LISTING = "all.json"


def check(pyodide: Path | None) -> None:
    if not all(map(importlib.util.find_spec, ("jupyterlite_core", "jupyterlite_pyodide_kernel"))):
        raise CourseError('The site needs JupyterLite. In the clone, run: pip install ".[web]"')
    if pyodide and not all((pyodide / name).is_file() for name in _PYODIDE_FILES):
        raise CourseError(
            f"{pyodide} is not an unpacked Pyodide distribution: it must hold {' and '.join(_PYODIDE_FILES)}."
        )


def _write_wheel(name: str, site: Path) -> str:
    """Packs an installed library of pure Python again, and returns its address."""
    library = importlib.metadata.distribution(name)
    wheel = f"static/wheels/{name}-{library.version}-py3-none-any.whl"
    if not (site / wheel).is_file():
        paths = (path for path in library.files or () if not {"..", "__pycache__", "tests"} & set(path.parts))
        files.write_zip(site / wheel, {path.as_posix(): path.read_binary() for path in paths})
    return f"{_ROOT_FROM_KERNEL}/{wheel}"


def _extension(name: str) -> str:
    found = (Path(folder, name) for folder in jupyter_path("labextensions"))
    if folder := next((folder for folder in found if folder.is_dir()), None):
        return str(folder)
    raise CourseError(f'JupyterLab\'s extension {name} is missing. In the clone, run: pip install ".[web]"')


def _made_from() -> str:
    """This file, and the versions of all that goes into the application."""
    names = ("jupyterlite-core", "jupyterlite-pyodide-kernel", "jupyterlab-widgets", *_WHEELS)
    versions = [importlib.metadata.version(name) for name in names]
    return files.digest(Path(__file__).read_text("utf-8"), versions, jupyter_locale())


def _build(project: Path) -> Path:
    """Returns the application, made inside this scratch folder."""
    application = project / "site"
    settings = {
        "output_dir": str(application),
        "apps": ["notebooks", "tree", "edit"],
        "no_sourcemaps": True,
        # The other extensions that are installed, such as nbgrader's, need a server.
        "ignore_sys_prefix": ["federated_extensions"],
        "federated_extensions": list(map(_extension, _EXTENSIONS)),
    }
    files.write(project / "jupyter_lite_config.json", json.dumps({"LiteBuildConfig": settings}))
    command = [sys.executable, "-m", "jupyterlite_core", "build"]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise CourseError(f"JupyterLite failed:\n{done.stderr.strip() or done.stdout.strip()}")
    # A site has one service worker. The pages' takes this name, and loads JupyterLite's.
    # Both declare names such as CACHE, so this one gets a scope of its own.
    worker = (application / "service-worker.js").read_text("utf-8")
    files.write(application / "lite-worker.js", f"(() => {{\n{worker}\n}})();\n")
    return application


def _replace_application(site: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="regcourse-") as scratch:
        application = _build(Path(scratch))
        site.mkdir(exist_ok=True)
        shutil.move(application / CONFIG, site / CONFIG)  # First: an interrupted build is then done again.
        for new in application.iterdir():
            if new.name not in (FILES, PYODIDE.parts[0], "index.html"):
                files.remove_folder(site / new.name)
                shutil.move(new, site / new.name)


def _copy_pyodide(distribution: Path, copy: Path) -> None:
    """It weighs hundreds of megabytes, so the same one is not copied twice."""
    compared = filecmp.dircmp(distribution, copy) if copy.is_dir() else None
    if not compared or compared.left_only or compared.right_only or compared.diff_files:
        files.remove_folder(copy)
        shutil.copytree(distribution, copy)


def pyodide_address(site: Path) -> str:
    from jupyterlite_pyodide_kernel.constants import PYODIDE_CDN_URL  # type: ignore[import-untyped]

    return (
        f"./{PYODIDE.as_posix()}/pyodide.mjs"
        if (site / PYODIDE).is_dir()
        else f"{PYODIDE_CDN_URL}/pyodide.mjs"
    )


def missing_libraries(site: Path) -> dict[str, list[str]]:
    """By notebook, what it imports and the site's own Pyodide does not have."""
    lock = site / PYODIDE / "pyodide-lock.json"
    if not lock.is_file():
        return {}
    known = {
        name for package in json.loads(lock.read_bytes())["packages"].values() for name in package["imports"]
    }
    missing = {}
    for path in sorted(site.glob(f"{FILES}/*/*.ipynb")):
        cells = json.loads(path.read_bytes())["cells"]
        code = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
        beside = {file.stem for file in path.parent.iterdir()}
        if names := libraries.imported_by(code) - known - beside - set(_WHEELS):
            missing[f"{path.parent.name}/{path.name}"] = sorted(names)
    return missing


def install(site: Path, pyodide: Path | None) -> None:
    """The site keeps the copy of Pyodide that it has."""
    path, made_from = site / CONFIG, _made_from()
    if not (path.is_file() and made_from in path.read_text("utf-8")):
        _replace_application(site)
    if pyodide:
        _copy_pyodide(pyodide, site / PYODIDE)
    stored = json.loads(path.read_bytes())
    config = stored["jupyter-config-data"]
    settings = _SETTINGS | {"@jupyterlab/translation-extension:plugin": {"locale": jupyter_locale()}}
    config |= {"exposeAppInBrowser": True, "settingsOverrides": settings, "disabledExtensions": _DISABLED}
    config |= {"appUrl": "./tree", "faviconUrl": "./notebooks/favicon.ico"}  # In place of JupyterLab's.
    config |= {"contentsAllJsonFile": _LISTING, _MADE_FROM: made_from}
    kernel = config.setdefault("litePluginSettings", {}).setdefault(f"{_EXTENSIONS[0]}:kernel", {})
    kernel["loadPyodideOptions"] = {
        "packages": [*_PRELOADED, *(_write_wheel(name, site) for name in _WHEELS)]
    }
    kernel["pyodideUrl"] = pyodide_address(site)
    kernel["disablePyPIFallback"] = (site / PYODIDE).is_dir()
    files.write(path, json.dumps(stored, indent=1))


def _described(path: Path, root: Path) -> dict[str, object]:
    """In the words of Jupyter's contents API."""
    modified = datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat()
    return {
        "name": path.name,
        "path": "/".join(path.relative_to(root).parts),
        "type": "directory" if path.is_dir() else "notebook" if path.suffix == ".ipynb" else "file",
        "mimetype": mimetypes.guess_type(path)[0],
        "size": None if path.is_dir() else path.stat().st_size,
        "created": modified,
        "last_modified": modified,
        "writable": True,
        "content": None,
        "format": None,
    }


def list_contents(site: Path) -> None:
    """JupyterLite's own build would take seconds over this."""
    root, listings = site / FILES, {}
    root.mkdir(exist_ok=True)
    for folder in [root, *(path for path in root.rglob("*") if path.is_dir())]:
        content = [_described(path, root) for path in sorted(folder.glob("[!.]*"))]
        listing = _described(folder, root) | {"content": content, "format": "json"}
        listings[(folder.relative_to(root) / _LISTING).as_posix()] = json.dumps(listing).encode()
    files.replace_folder(site / "api" / "contents", listings)
