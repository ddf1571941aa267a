"""Error measures, and the checks that every reference function makes on its data."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def paired(first: ArrayLike, second: ArrayLike, first_dimensions: int = 1) -> tuple[Floats, Floats]:
    """Both as float arrays with one finite entry, or row, per observation."""
    left, right = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if left.size == 0 or right.size == 0:
        raise ValueError("no data: at least one observation is needed")
    if left.ndim == 1 and first_dimensions == 2:
        left = left[:, np.newaxis]
    if left.ndim != first_dimensions or right.ndim != 1:
        raise ValueError(f"wrong shapes {left.shape} and {right.shape}: one entry per observation is needed")
    if len(left) != len(right):
        raise ValueError(f"unequal lengths: {len(left)} and {len(right)}")
    if not (np.isfinite(left).all() and np.isfinite(right).all()):
        raise ValueError("the data hold NaN or infinite values")
    return left, right


def mse(y: ArrayLike, y_pred: ArrayLike) -> float:
    return float(np.mean(np.subtract(*paired(y, y_pred)) ** 2))


def rmse(y: ArrayLike, y_pred: ArrayLike) -> float:
    return float(np.sqrt(mse(y, y_pred)))


def mae(y: ArrayLike, y_pred: ArrayLike) -> float:
    return float(np.mean(np.abs(np.subtract(*paired(y, y_pred)))))


def r2(y: ArrayLike, y_pred: ArrayLike) -> float:
    """1 − SCR/SCT, which is negative for predictions worse than the mean."""
    observed, predicted = paired(y, y_pred)
    if np.ptp(observed) == 0:
        raise ValueError("y is constant: R² is undefined")
    return 1 - mse(observed, predicted) / float(np.var(observed))
