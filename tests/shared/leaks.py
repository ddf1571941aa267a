"""What a graded handout must not hold, found from the source notebooks."""

import html
import json
import re

import nbformat
import numpy as np
from alone import opened_out
from nbgrader.utils import compute_checksum
from support import prepared

from regression_course.editions.pages import markup
from regression_course.model.cells import AnswerCell
from regression_tutor.text import french

_TEXTS = (".html", ".json", ".svg")


def assert_no_leak(course, assignment, handout):
    """`handout` is the content of the release or its zip, by file name."""
    handout = opened_out(handout)
    assert "regression_tutor/checking.py" in handout
    assert not [name for name in handout if re.search("helpers|practice|corrige", name)]
    for name, content in handout.items():
        assert not re.search(rb"regression_helpers|BEGIN (SOLUTION|HIDDEN)|def draw\(rng", content), name
    shipped_code = "".join(content.decode() for name, content in handout.items() if name.endswith(".py"))
    assert not re.search(r"polyfit|lstsq|linalg|corrcoef|np\.cov", shipped_code)
    for path in sorted((course / "source" / assignment).glob("*.ipynb")):
        source, solved = prepared(path)
        cells = json.loads(handout[path.name])["cells"]
        shown = [output["data"] for cell in cells for output in cell.get("outputs", [])]
        assert all(set(data) == {"text/markdown", "text/plain"} for data in shown)
        text = "\n".join(["".join(cell["source"]) for cell in cells] + [data["text/plain"] for data in shown])
        text += shipped_code
        for secret in _secrets(source.notebook, solved):
            assert secret not in text, f"{path.name} gives away {secret!r}"
        for cell in (cell for cell in cells if "nbgrader" in cell["metadata"]):
            assert cell["metadata"]["nbgrader"]["checksum"] == _checksum(cell), "a hash of hidden content"


def _checksum(cell):
    return compute_checksum(nbformat.from_dict({**cell, "source": "".join(cell["source"])}))


def _secrets(notebook, solved):
    for cell in notebook.cells:
        if cell.by_hand:
            yield solved.model_answer(cell)[:60]
            yield from (point.text for point in cell.rubric)
        elif isinstance(cell, AnswerCell):
            yield from (
                line.strip()
                for line in cell.solution.splitlines()
                if line not in cell.released and len(line) > 25
            )
    for marked in solved.marked.values():
        question = marked.question
        yield from (*question.slips, *question.hints, *filter(None, [question.worked]))
        if isinstance(question.expected, float | np.ndarray):
            # Short numbers, such as 2 or 0,8, are in any statement by chance.
            written = (french(value, 3) for value in np.ravel(question.expected))
            for number in (number.lstrip("−") for number in written if re.search(r",\d{3}", number)):
                yield from (number, number.replace(",", "."), number.replace(",", "{,}"))


def assert_lessons_leak_nothing(exercises, handout):
    """`handout` is the lessons' zip, by file name. It holds the lessons' own solutions, and no exercise's."""
    handout = opened_out(handout)
    assert "regression_practice/commands.py" in handout
    assert not [name for name in handout if re.search("helpers|explore", name)]
    texts = {name: content.decode(errors="replace") for name, content in handout.items()}
    shipped_code = "".join(text for name, text in texts.items() if name.endswith(".py"))
    assert not re.search(r"polyfit|lstsq|linalg|corrcoef|np\.cov", shipped_code)
    for name in (name for name in texts if name.endswith((".ipynb", ".json"))):
        texts[name] = "\n".join(_strings(json.loads(texts[name])))
    everything = "\n".join(texts.values())
    assert "regression_helpers" not in everything
    for path in exercises:
        source, solved = prepared(path)
        functions = [name for name, marked in solved.marked.items() if marked.question.form.is_code]
        secrets = [*_secrets(source.notebook, solved), *(f"def {name}(" for name in functions)]
        if data := source.notebook.data_cell:
            secrets += [line for line in data.source.splitlines() if line.startswith("y = ")]
        found = [secret for secret in secrets if secret in everything]
        assert not found, f"the lessons give away {found} of {path.name}"


def _strings(value):
    """Those of a JSON value, less its pictures."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)
    elif isinstance(value, dict):
        yield from _strings([item for key, item in value.items() if key != "image/png"])


def assert_pages_leak_nothing(site, exercises, folders):
    """`folders` are the graded ones. The scripts, the first page and the lessons' pages are searched too."""
    shared = [site / "index.html", *site.glob("*.js"), *site.glob("pages/*.js")]
    graded = [path for folder in folders for path in (site / folder).rglob("*") if path.suffix in _TEXTS]
    for path in (path for path in graded if path.suffix != ".svg"):
        assert set(re.findall(r'"tables": ?(..)', path.read_text("utf-8"))) <= {"{}"}, path
        assert not re.search("regression_helpers|BEGIN (SOLUTION|HIDDEN)", path.read_text("utf-8")), path
    texts = {path: _read(path) for path in [*shared, *graded, *site.glob("cours/*.html")]}
    for exercise in exercises:
        source, solved = prepared(exercise)
        for secret in _secrets(source.notebook, solved):
            is_number = re.fullmatch(r"[\d.,{}]+", secret)
            wanted = _squeezed(secret if is_number else re.sub("<.*?>", "", markup.block(secret)))
            # Another page, or a figure's coordinates, may hold a number by chance.
            own = [path for path in texts if exercise.stem in str(path) and path.suffix != ".svg"]
            where = [path.name for path in (own if is_number else texts) if wanted in texts[path]]
            assert not where or len(wanted) < 5, f"{where} give away {secret!r} of {exercise.name}"


def _squeezed(text):
    return "".join(html.unescape(text).split())


def _read(path):
    """Its words, wherever they stand: in the markup, in a script, or in JSON."""
    text = re.sub(r"\\u(\w{4})", lambda code: chr(int(code[1], 16)), path.read_text("utf-8"))
    return _squeezed(re.sub(r"</?(?!img|input)\w+\b[^<>]*>", "", text))
