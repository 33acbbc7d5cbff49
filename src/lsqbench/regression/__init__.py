"""Regression with the refined solver: coefficients, how far to trust them, and the usual statistics."""

from numpy.typing import ArrayLike

from lsqbench.frames import single_columns
from lsqbench.inputs import as_regression, column_names, require_real
from lsqbench.regression.result import Fit
from lsqbench.regression.systems import solved_system


def fit(X: ArrayLike, y: ArrayLike, ridge: float = 0.0) -> Fit:
    """Minimise ‖y − Xθ‖² + ridge·‖θ‖². X is used as given: no intercept is added or spared the penalty."""
    design, target = as_regression(X, y, check_values=False)
    require_real("ridge", ridge, 0)
    return Fit(solved_system(design, target.copy(), float(ridge), single_columns(X)), column_names(X))
