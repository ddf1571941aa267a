"""What the exercises say and draw."""

import numpy as np
import pytest
from answering import Kernel, solved
from support import SOURCES, Copy, prepared, rehearser, source_of

from regression_tutor import canvas, figures


def statement(prefix, name):
    return Copy(source_of(prefix)).cell(name)["source"]


@pytest.mark.parametrize(
    ("prefix", "name", "words"),
    [
        ("ex1", "c-question", "cause"),
        ("ex5", "c-enonce", "par les trois points"),
        ("ex6", "rappels", "les deux mots désignent la même chose"),
        ("ex7", "c-enonce", "divisé le résultat par son écart-type"),
        ("ex7", "d-enonce", "compare les coefficients"),
        ("tp3", "b-enonce", "X_train[trois]"),
    ],
)
def test_a_statement_gives_what_its_question_needs(prefix, name, words):
    assert words in statement(prefix, name)


@pytest.mark.parametrize(
    ("prefix", "name", "words"),
    [
        ("ex6", "a-figure", "jours"),
        ("ex7", "rappels", "Le cours"),
        ("m1", "b-enonce", "erreurs"),
        ("m1", "c-enonce", "dérivées"),
        ("m2", "c-enonce", r"\bar y"),
        ("m3", "c-enonce", "= 1 -"),
        ("tp1", "f-enonce", "NumPy seul"),
    ],
)
def test_a_statement_neither_gives_an_answer_away_nor_misleads(prefix, name, words):
    assert words not in statement(prefix, name)


def drawn_by(monkeypatch, figure, kernel, cell):
    calls = []
    monkeypatch.setattr(figures, figure, lambda *arguments, **_: calls.append(arguments))
    kernel.session.shows = True
    assert not kernel.run(cell)
    return calls


@pytest.mark.parametrize("slope", [0.6, 0.714, 0.9])
def test_the_criterion_is_lowest_at_the_right_slope_whatever_the_students(monkeypatch, slope):
    m1 = solved("m1")
    kernel = Kernel(
        m1.set_up, m1.cells["donnees"], m1.cells["f-reponse"], f"a = {slope}\nb = 26.1 - a * 30.4"
    )
    ((slopes, groups, *_),) = drawn_by(monkeypatch, "curves", kernel, m1.cells["f-figure"])
    (heights,) = groups["Votre critère"].values()
    assert slopes[np.argmin(heights)] == pytest.approx(0.714, abs=0.011)


def test_each_simulated_series_breaks_one_hypothesis():
    m2, x = solved("m2"), np.linspace(-1, 1, 36)

    def linked(first, second):
        return abs(np.corrcoef(first, second)[0, 1]) > 0.45

    for number in range(6):
        errors = np.array(m2.names[f"nuage_{number}"])
        in_order, z = errors[np.argsort(m2.names["releve"])], (errors - errors.mean()) / errors.std()
        broken = {
            "moyenne nulle": abs(errors.mean()) > errors.std() / 2,
            "variance constante": linked(abs(z), x),
            "indépendance de x": linked(z, x),
            "linéarité": linked(z, x**2),
            "indépendance des erreurs": linked(in_order[1:], in_order[:-1]),
            "normalité": abs(np.mean(z**3)) > 1,
        }
        right = [m2.names[f"graphique_{number}"]] if number else []
        assert [name for name in broken if broken[name]] == right
    assert linked(m2.names["nuage_5"], x**2)


@pytest.mark.parametrize("path", [path for path in SOURCES if path.parent.name != "tp"], ids=lambda p: p.stem)
def test_provided_cells_survive_data_typed_again_as_lists(path):
    notebook = solved(path.stem.split("_")[0])
    kernel, shown = Kernel(notebook.set_up), []
    kernel.session.shows, kernel.session.publish = True, lambda bundle, *_: shown.append(bundle["text/plain"])
    arrays = {
        name: notebook.names[name] for name in ("x", "y", "y_pred") if np.ndim(notebook.names.get(name))
    }
    kernel.names.update({name: value for name, value in notebook.names.items() if not name.startswith("_")})
    kernel.names.update({name: value.tolist() for name, value in arrays.items()})
    for cell in Copy(path).cells:
        is_work = cell["metadata"].get("nbgrader", {}).get("solution") or "ref." in cell["source"]
        if (
            cell["cell_type"] == "code"
            and not is_work
            and cell["id"] not in ("preparation", "donnees", "tirage")
        ):
            assert not kernel.run(cell["source"]), cell["id"]
    assert not [text for text in shown if "ne permettent pas" in text]


@pytest.mark.slow
@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)
def test_a_legend_stands_clear_of_the_panels_and_inside_the_figure(path, monkeypatch):
    faults = []

    def measure(drawing, *arguments, **keywords):
        row = drawing.draw(*arguments, **keywords)
        for box in (axes.get_legend().get_window_extent() for axes in row if axes.get_legend()):
            covers = any(
                box.overlaps(part.get_window_extent()) for axes in row for part in (axes, axes.xaxis.label)
            )
            faults.extend([drawing.__name__] if covers or box.x0 < 0 else [])
        return b"png"

    monkeypatch.setattr(canvas.Drawing, "png", measure)
    monkeypatch.setattr(canvas, "_pictures", {})
    assert not rehearser(path.parent.name).rehearse(prepared(path)[0].notebook, draws=True).errors
    assert faults == []
