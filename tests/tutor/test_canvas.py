"""A figure is drawn once for the same values, and its absence costs nothing."""

import sys

import numpy as np

from regression_language import students
from regression_tutor import canvas, figures
from regression_tutor.session import Session, using

X = np.array([1.0, 2, 3])


def picture(slope, label="x"):
    return figures.fits.png(X, X, {"droite": slope * X}, label, "y")


def test_only_the_same_values_share_a_picture():
    assert picture(0.3) is picture(0.1 + 0.2)
    assert len({picture(0.3), picture(0.31), picture(0.3, "âge")}) == 3
    paths = {"descente": np.array([0.0, 1, 2])}
    assert figures.descents.png(lambda a: a**2, paths) != figures.descents.png(lambda a: (a - 2) ** 2, paths)


def test_without_matplotlib_a_figure_is_one_calm_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.ticker", None)
    session, shown = Session(), []
    monkeypatch.setattr(session, "publish", shown.append)
    with using(session):
        figures.fits(X, X, {"jamais tracée": X}, "x", "y")
    assert shown == [{"text/plain": students.gettext(canvas.NO_LIBRARY)}]
