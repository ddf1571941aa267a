"""Exercises written as Markdown, which Jupytext turns into the notebooks beside them."""

import re

from ..model.course import Course
from ..model.master import read_source


def _lines(text: str) -> set[str]:
    """Those that become a cell's. Jupytext's header, fences and comments do not."""
    text = re.sub(r"\A---\n.*?\n---\n", "", text, flags=re.DOTALL)
    return {line.strip() for line in text.splitlines() if not re.match(r"\s*$|```|<!--|\+\+\+", line)}


def not_converted(course: Course, assignment: str | None) -> list[str]:
    """What to say of each one whose notebook is missing, or is older and says something else."""
    problems = []
    for path in sorted(course.folder("source").glob("[!.]*/[!.]*.md")):
        if assignment not in (None, path.parent.name):
            continue
        text, notebook = path.read_text("utf-8-sig", errors="replace"), path.with_suffix(".ipynb")
        if not ("```python" in text and "regression_tutor" in text):
            continue
        if notebook.exists():
            cells = "\n" + "\n".join(cell["source"] for cell in read_source(notebook)["cells"])
            if notebook.stat().st_mtime > path.stat().st_mtime or _lines(cells) == _lines(text):
                continue
        state = f"has changed since {notebook.name} was made" if notebook.exists() else "has no notebook yet"
        shown = path.relative_to(course.root).as_posix()
        problems.append(f"{path.name} {state}. Run `jupytext --to ipynb {shown}`, then label it.")
    return problems
