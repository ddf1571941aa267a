"""What the site holds. The site itself is the only record of that, wherever it was built."""

import json
from dataclasses import dataclass
from pathlib import Path

from ...model.course import by_number

PRACTICE = "-entrainement"  # Ends its folder's name. Beside the others, its links to the lessons hold.
FILES = "files"  # Where JupyterLite looks for the notebooks.
GRADED = "graded.js"


@dataclass
class SiteFolder:
    """One assignment in one edition."""

    name: str
    titles: dict[str, str]  # of its notebooks, by their path under `FILES`
    is_graded: bool

    @property
    def assignment(self) -> str:
        return self.name.removesuffix(PRACTICE)

    @property
    def is_practice(self) -> bool:
        return self.name.endswith(PRACTICE)

    @property
    def holds_lessons(self) -> bool:
        return not (self.is_graded or self.is_practice)


def _title(notebook: Path) -> str:
    cells = json.loads(notebook.read_bytes())["cells"]
    texts = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    headings = (line[2:] for text in texts for line in text.splitlines() if line.startswith("# "))
    return next(headings, notebook.stem)


def graded_script(names: list[str]) -> str:
    return f"export default {json.dumps(sorted(names))};\n"


def held(site: Path) -> list[SiteFolder]:
    """Lessons, then graded handouts, then practice."""
    script = (site / GRADED).read_text("utf-8") if (site / GRADED).is_file() else graded_script([])
    graded = json.loads(script.removeprefix("export default").strip().removesuffix(";"))
    folders = []
    for folder in sorted((path for path in site.glob(f"{FILES}/[!.]*") if path.is_dir()), key=by_number):
        notebooks = sorted(folder.glob("*.ipynb"), key=by_number)
        titles = {f"{folder.name}/{path.name}": _title(path) for path in notebooks}
        folders.append(SiteFolder(folder.name, titles, folder.name in graded))
    return sorted(folders, key=lambda folder: (folder.is_practice, folder.is_graded))
