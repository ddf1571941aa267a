"""What a regression output shows, and its diagnostics. The intercept is always fitted."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .metrics import Floats, paired, r2
from .models import fit_linear


@dataclass(frozen=True)
class Summary:
    """`weights` and `errors`, their standard errors, start with the intercept's."""

    weights: Floats
    errors: Floats
    residuals: Floats
    leverages: Floats
    scr: float
    sct: float
    freedom: int

    @property
    def t(self) -> Floats:
        return self.weights / self.errors

    @property
    def variance(self) -> float:
        return self.scr / self.freedom

    @property
    def r2(self) -> float:
        return 1 - self.scr / self.sct

    @property
    def adjusted_r2(self) -> float:
        return 1 - self.variance / (self.sct / (len(self.residuals) - 1))

    @property
    def cook(self) -> Floats:
        scaled = self.residuals**2 / (len(self.weights) * self.variance)
        return np.asarray(scaled * self.leverages / (1 - self.leverages) ** 2, dtype=float)


def summarise(X: ArrayLike, y: ArrayLike) -> Summary:
    features, target = paired(X, y, first_dimensions=2)
    if (freedom := len(target) - features.shape[1] - 1) < 1:
        raise ValueError("no degree of freedom is left: more observations than coefficients are needed")
    fit = fit_linear(features, target)
    residuals = target - fit.predict(features)
    q, r = np.linalg.qr(np.column_stack([np.ones(len(target)), features]))
    scr = float(residuals @ residuals)
    return Summary(
        weights=np.append(fit.intercept, fit.coefficients),
        errors=np.sqrt(scr / freedom) * np.linalg.norm(np.linalg.inv(r), axis=1),
        residuals=residuals,
        leverages=np.sum(q**2, axis=1),
        scr=scr,
        sct=float(len(target) * np.var(target)),
        freedom=freedom,
    )


def partial_f(small: Summary, large: Summary) -> float:
    """Tests the variables that `large` adds to those of `small`."""
    if (added := small.freedom - large.freedom) < 1:
        raise ValueError("the second model must have more variables than the first")
    return (small.scr - large.scr) / added / large.variance


def vif(X: ArrayLike, column: int) -> float:
    """The variance inflation factor of one column, given all the others."""
    features = np.asarray(X, dtype=float)
    own, others = features[:, column], np.delete(features, column, axis=1)
    return 1 / (1 - r2(own, fit_linear(others, own).predict(others)))
