"""The exercise that the teacher's guide writes as Markdown, and what Jupytext makes of it."""

import json
import re
from unittest import mock

import nbformat
from support import ROOT, regcourse

from regression_course.editions import pool

GUIDES_EXERCISE = re.search(
    r"(?s)````markdown\n(.*?)````", (ROOT / "docs" / "teacher.md").read_text("utf-8")
)[1]


def edited(*changes, text=GUIDES_EXERCISE):
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def convert(course, text=GUIDES_EXERCISE, name="ex1_loyers"):
    """As `jupytext --to ipynb`: code is fenced, two blank lines part texts, and ids are random."""
    cells = []
    for above, options, code in re.findall(r"(?s)(.*?)(?:```python([^\n]*)\n(.*?)\n```|\Z)", text):
        cells += [
            nbformat.v4.new_markdown_cell(each.strip()) for each in above.split("\n\n\n") if each.strip()
        ]
        metadata = {key: json.loads(value) for key, value in re.findall(r"(\w+)=(\[.*?\]|\{.*?\})", options)}
        cells += [nbformat.v4.new_code_cell(code, metadata=metadata)] if code else []
    path = course / "source" / "seance6" / f"{name}.ipynb"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".md").write_text(text, "utf-8")
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"jupytext": {}}), path)
    return path


def labelled(course, text=GUIDES_EXERCISE, name="ex1_loyers"):
    path = convert(course, text, name)
    regcourse(course, "label", "seance6")
    return path


def with_few_sets():
    """Drawing 120 sets would take most of a test's time."""
    draw = pool.draw
    return mock.patch.object(pool, "draw", lambda *arguments: draw(*arguments[:4], *arguments[4:] or [3]))
