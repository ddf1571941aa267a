"""A small Pyodide distribution, from the core and the wheels that `make test` installs."""

import hashlib
import json
import shutil
import sys
from pathlib import Path

INSTALLED = Path(sys.prefix, "pyodide")


def distribution(folder: Path) -> Path:
    """Its index still lists matplotlib and pandas, which then fail to load, as on a broken connection."""
    shutil.copytree(INSTALLED / "node_modules" / "pyodide", folder)
    index = json.loads((folder / "pyodide-lock.json").read_bytes())
    for wheel in INSTALLED.glob("*.whl"):
        name, version = wheel.name.split("-")[:2]
        digest = hashlib.sha256(Path(shutil.copy(wheel, folder)).read_bytes()).hexdigest()
        entry = {"file_name": wheel.name, "version": version, "sha256": digest}
        index["packages"][name.lower().replace("_", "-")] |= entry
    (folder / "pyodide-lock.json").write_text(json.dumps(index))
    return folder
