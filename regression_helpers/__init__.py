"""Reference solutions, and the marking call of the hidden tests. For teachers only."""

from regression_marking import mark

from .inference import Summary, partial_f, summarise, vif
from .metrics import mae, mse, r2, rmse
from .models import (
    Line,
    LinearFit,
    fit_lasso,
    fit_levels,
    fit_line,
    fit_linear,
    fit_ridge,
    gradient,
    gradient_descent,
    ridge_slope,
)
from .selection import best_alpha

__all__ = [
    "Line",
    "LinearFit",
    "Summary",
    "best_alpha",
    "fit_lasso",
    "fit_levels",
    "fit_line",
    "fit_linear",
    "fit_ridge",
    "gradient",
    "gradient_descent",
    "mae",
    "mark",
    "mse",
    "partial_f",
    "r2",
    "ridge_slope",
    "rmse",
    "summarise",
    "vif",
]
