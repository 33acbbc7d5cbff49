"""Regression with the refined solver: coefficients, how far to trust them, and the usual statistics."""

import math

import numpy as np
from numpy.typing import ArrayLike

from lsqbench.inputs import Floats, as_regression, column_names, require_real
from lsqbench.regression.result import Fit


def fit(X: ArrayLike, y: ArrayLike, ridge: float = 0.0) -> Fit:
    """Minimise ‖y − Xθ‖² + ridge·‖θ‖². X is used as given: no intercept is added or spared the penalty."""
    design, target = as_regression(X, y)
    require_real("ridge", ridge, 0)
    return Fit(_snapshot(design), target.copy(), math.sqrt(ridge), column_names(X))


def _snapshot(X: Floats) -> Floats:
    """Statistics are computed later, and must not see the caller's later edits. A read-only file stays put."""
    return X if isinstance(X.base, np.memmap) and X.base.mode == "r" else X.copy(order="K")
