"""Three ways to solve XᵀXθ = Xᵀy.

All take half the flops of QR, and all lose about uκ² once XᵀX is rounded: nothing is left near
κ = 1e8 (4000 in float32). They suit only designs that are known to be well conditioned.
"""

import numpy as np
import scipy.linalg

from lsqbench.inputs import Floats
from lsqbench.solvers.answer import Answer


def inverse(X: Floats, y: Floats) -> Answer:
    """As textbooks print it. Unlike the other two, it spoils the fitted values as well."""
    return np.linalg.inv(X.T @ X) @ X.T @ y, None


def lu(X: Floats, y: Floats) -> Answer:
    """Gaussian elimination with partial pivoting. Complains only of an exactly zero pivot."""
    return np.linalg.solve(X.T @ X, X.T @ y), None


def cholesky(X: Floats, y: Floats) -> Answer:
    """XᵀX = RᵀR. Breaks down when rounding has left XᵀX indefinite."""
    triangle = scipy.linalg.cho_factor(X.T @ X, check_finite=False)
    return scipy.linalg.cho_solve(triangle, X.T @ y, check_finite=False), None
