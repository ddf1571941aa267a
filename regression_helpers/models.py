"""Least squares, Ridge, Lasso and gradient descent."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .metrics import Floats, paired, r2


@dataclass(frozen=True)
class Line:
    slope: float
    intercept: float
    r2: float

    def predict(self, x: ArrayLike) -> Floats:
        return np.asarray(np.multiply(self.slope, x) + self.intercept, dtype=float)


@dataclass(frozen=True)
class LinearFit:
    intercept: float
    coefficients: Floats

    def predict(self, X: ArrayLike) -> Floats:
        return np.asarray(np.asarray(X) @ self.coefficients + self.intercept, dtype=float)


def fit_ridge(X: ArrayLike, y: ArrayLike, alpha: float) -> LinearFit:
    """Minimise the sum of squares plus alpha·‖w‖², as scikit-learn does. The intercept is not penalised."""
    features, target = paired(X, y, first_dimensions=2)
    if not alpha >= 0:
        raise ValueError("alpha must be zero or positive")
    if alpha == 0 and (np.ptp(features, axis=0) == 0).any():
        raise ValueError("x is constant: its slope is undefined")
    means, count = features.mean(axis=0), features.shape[1]
    # QR keeps the digits that inverting XᵀX, or a cut-off on singular values, loses on ill-conditioned data.
    design = np.vstack([features - means, np.sqrt(alpha) * np.eye(count)])
    q, r = np.linalg.qr(design)
    if (np.abs(np.diag(r)) <= 1e-13 * np.linalg.norm(design, axis=0)).any():
        raise ValueError("the columns of X are collinear, or outnumber the observations")
    coefficients = np.linalg.solve(r, q[: len(target)].T @ (target - target.mean())).astype(float)
    return LinearFit(float(target.mean() - means @ coefficients), coefficients)


def fit_lasso(X: ArrayLike, y: ArrayLike, alpha: float) -> LinearFit:
    """scikit-learn's own, since its stopping rule decides the last digits of a student's answer."""
    from sklearn.linear_model import Lasso

    model = Lasso(alpha).fit(*paired(X, y, first_dimensions=2))
    return LinearFit(float(model.intercept_), model.coef_)


def fit_linear(X: ArrayLike, y: ArrayLike) -> LinearFit:
    return fit_ridge(X, y, alpha=0)


def fit_line(x: ArrayLike, y: ArrayLike) -> Line:
    """The least-squares line. Its `r2` is NaN if y is constant."""
    inputs, target = paired(x, y)
    fit = fit_linear(inputs, target)
    slope = float(fit.coefficients[0])
    return Line(
        slope, fit.intercept, r2(target, slope * inputs + fit.intercept) if np.ptp(target) else np.nan
    )


def fit_levels(levels: ArrayLike, y: ArrayLike, reference: str) -> dict[str, float]:
    """Least squares on indicators: each level's coefficient, with the intercept under the reference."""
    labels = np.asarray(levels)
    if reference not in labels:
        raise ValueError(f"no observation has the reference level {reference!r}")
    others = [str(level) for level in np.unique(labels) if level != reference]
    fit = fit_linear(labels[:, np.newaxis] == others, y)
    return {reference: fit.intercept, **dict(zip(others, fit.coefficients.tolist(), strict=True))}


def ridge_slope(x: ArrayLike, y: ArrayLike, alpha: float) -> float:
    return float(fit_ridge(*paired(x, y), alpha).coefficients[0])


def gradient(X: ArrayLike, y: ArrayLike, weights: ArrayLike) -> Floats:
    """The gradient of the MSE of ŷ = X·w. For an intercept, give X a column of ones."""
    features, target = paired(X, y, first_dimensions=2)
    residuals = target - features @ np.atleast_1d(np.asarray(weights, dtype=float))
    return np.asarray(-2 / len(target) * features.T @ residuals, dtype=float)


def gradient_descent(X: ArrayLike, y: ArrayLike, start: ArrayLike, rate: float, steps: int) -> Floats:
    """The weights after that many steps."""
    features, target = paired(X, y, first_dimensions=2)
    weights = np.atleast_1d(np.asarray(start, dtype=float))
    for _ in range(steps):
        weights = weights - rate * gradient(features, target, weights)
    return weights
