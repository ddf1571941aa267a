"""The exercises' figures with sliders. They work out graded answers, so the lessons go out without them."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from regression_language import N_, students
from regression_tutor import figures
from regression_tutor.sliders import Slider, with_sliders
from regression_tutor.text import french


def line(x: ArrayLike, y: ArrayLike, x_label: str, y_label: str) -> None:
    inputs, observed = np.array(x, dtype=float), np.array(y, dtype=float)
    best_slope, best_intercept = np.polyfit(inputs, observed, 1)
    margin = 0.6 * np.ptp(observed)
    span = (observed.min() - margin, observed.max() + margin)

    def draw(slope: float, intercept: float) -> bytes:
        predictions = slope * inputs + intercept
        cost = np.mean((observed - predictions) ** 2)
        name = f"a = {french(slope, 2)} ; b = {french(intercept, 2)} ; MSE = {french(cost, 3)}"
        return figures.fits.png(inputs, observed, {name: predictions}, x_label, y_label, span=span)

    reach = max(float(np.ceil(2 * abs(best_slope))), 1)
    lowest, highest = min(0, np.floor(best_intercept)) - 2, np.ceil(max(observed.max(), best_intercept))
    with_sliders(
        students.gettext("Move the line to make the MSE as small as you can."),
        draw,
        Slider(students.gettext("slope a"), -reach / 2, reach, 0.02, 0),
        Slider(students.gettext("intercept b"), lowest, highest, 0.1, round(observed.mean())),
    )


def descent(x: ArrayLike, y: ArrayLike, start: float, rate: float) -> None:
    inputs, observed = np.array(x, dtype=float), np.array(y, dtype=float)
    best, limit = float(inputs @ observed / (inputs @ inputs)), 1 / float(np.mean(inputs**2))
    reach = 2 * max(abs(best - start), 0.5)

    def draw(eta: float) -> bytes:
        # Each step multiplies the distance to the best slope by the same factor.
        path = best + (start - best) * (1 - 2 * eta / limit) ** np.arange(9)
        converges, diverges = (
            N_("η = {rate}: the descent converges"),
            N_("η = {rate}: the descent does not converge"),
        )
        name = students.gettext(converges if eta < limit else diverges, rate=french(eta, 3))
        return figures.descents.png(
            lambda a: np.mean((observed - a * inputs) ** 2), {name: path}, span=(best - reach, best + reach)
        )

    with_sliders(
        students.gettext("Raise the rate η: from what value does the descent diverge?"),
        draw,
        Slider(students.gettext("rate η"), 0.002, 1.2 * limit, 0.002, rate),
    )


def penalty(unpenalised: Mapping[str, float]) -> None:
    """Ridge and Lasso on uncorrelated variables of unit norm, where both have a closed form."""
    weights = np.array(list(unpenalised.values()))

    def draw(alpha: float) -> bytes:
        shrunk = {
            "Ridge": weights / (1 + alpha),
            "Lasso": np.sign(weights) * np.maximum(abs(weights) - alpha / 2, 0),
        }
        named = {f"{method}, α = {french(alpha, 1)}": values for method, values in shrunk.items()}
        return figures.coefficients.png(
            list(unpenalised), named, span=(weights.min() - 0.6, weights.max() + 0.6)
        )

    with_sliders(
        students.gettext("Raise α, and see which coefficients fall to zero."),
        draw,
        Slider(students.gettext("penalty α"), 0, 7, 0.1, 2),
    )
