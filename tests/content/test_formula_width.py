"""MathJax never breaks a formula, and a phone cuts a wide one where it may well look complete."""

import re

import pytest
from browsing import TOKEN, browser_page, serving
from support import FORMULA_PAGE, LESSONS, SOURCES, prepared

pytestmark = pytest.mark.slow

WIDEST = 310  # What a notebook leaves to a cell's text, on a screen of 375 px.
# MathJax scales its letters to the text's, whose font varies by machine. This is 14 px at 119 %.
FONT_SIZE = 16.7
_FORMULA = re.compile(r"\$\$.+?\$\$|(?<!\\)\$[^$]+\$", re.DOTALL)
_CODE = re.compile(r"(`+).+?\1", re.DOTALL)
_TOO_WIDE = r"$$\text{SCT} = \sum_i (y_i - \bar y)^2 \qquad \text{SCR} = \sum_i (y_i - \hat y_i)^2$$"
_WIDTHS = """async ([formulas, size]) => {
    const { latexTypesetter } = jupyterapp.shell.currentWidget.content.rendermime;
    const host = document.body.appendChild(document.createElement("div"));
    for (const formula of formulas) host.appendChild(document.createElement("p")).textContent = formula;
    await latexTypesetter.typeset(host);
    for (const each of host.querySelectorAll("mjx-container")) each.style.fontSize = `${size}px`;
    host.offsetWidth;
    await document.fonts.ready;
    return [...host.children].map((line) =>
        line.querySelector("mjx-merror") ? null : line.querySelector("mjx-math")?.offsetWidth);
}"""


def texts(path):
    """All the Markdown that a student can be shown, with its numbers filled in."""
    source, solved = prepared(path)
    notebook = source.notebook
    for cell in notebook.cells:
        if not cell.is_code:
            yield cell.id, cell.released
        if cell.by_hand:
            rubric = (point.text for point in cell.rubric)
            for text in (solved.model_answer(cell), *cell.hints, *rubric):
                yield cell.id, text
        for output in solved.shown(cell) if cell.is_code else []:
            yield cell.id, output.get("data", {}).get("text/markdown", "")
    for name, marked in solved.marked.items():
        question = marked.question
        for text in (question.form.label, question.worked, *question.hints, *question.slips):
            yield name, text


def formulas(path):
    return {
        formula: place for place, text in texts(path) for formula in _FORMULA.findall(_CODE.sub("", text))
    }


@pytest.fixture(scope="module")
def widths(tmp_path_factory):
    """Measures with JupyterLab's own MathJax. A formula that it cannot read has no width."""
    folder = tmp_path_factory.mktemp("formulas")
    (folder / "empty.ipynb").write_text('{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}')
    options = "--expose-app-in-browser", "--allow-root", "--LabApp.notebook_starts_kernel=False"
    with serving(folder, "jupyter-lab", *options) as address, browser_page(address) as page:
        page.goto(f"{address}doc/tree/empty.ipynb?token={TOKEN}")
        page.wait_for_function("window.jupyterapp?.shell.currentWidget?.content?.rendermime")
        yield lambda found: dict(zip(found, page.evaluate(_WIDTHS, [list(found), FONT_SIZE]), strict=True))


def test_a_wide_or_broken_formula_is_seen(widths):
    short, wide, broken = widths(["$$y = a x + b$$", _TOO_WIDE, r"$$\frac{a$$"]).values()
    assert 0 < short < WIDEST < wide and broken is None


@pytest.mark.parametrize("path", [*LESSONS, FORMULA_PAGE, *SOURCES], ids=lambda path: path.stem)
def test_each_formula_fits_a_phone(widths, path):
    found = formulas(path)
    assert found
    cut = [
        f"{path.stem}, {found[formula]}: {width} px: {formula}"
        for formula, width in widths(found).items()
        if not width or width > WIDEST
    ]
    assert not cut, "Split these, or break them with `aligned`:\n" + "\n".join(cut)
