"""What the statistics need to know of X's shape, from R and never from XᵀX."""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from lsqbench.inputs import FLOAT64, Floats
from lsqbench.solvers.factor import factor
from lsqbench.solvers.refined.passes import residual
from lsqbench.solvers.refined.solution import Solution

_PLAIN_PRODUCT_BELOW = 2000  # estimate of ‖R⁻¹‖ under which XR⁻¹ in plain float64 keeps 13 digits


class Frame(NamedTuple):
    """X⁺ = PQᵀ, where Q = XP has orthonormal columns."""

    Q: Floats
    P: Floats


def orthonormal_frame(X: Floats, solution: Solution) -> Frame:
    """R is only right to uκ, so Z = XR⁻¹ is formed in extra precision and factored once more."""
    rows, cols = X.shape
    if solution.triangle is None or solution.exponents is None:
        return Frame(np.zeros((rows, 0)), np.zeros((cols, 0)))
    R, basis, inverse_norm = solution.triangle
    rank, units = len(basis), solution.exponents[:cols]
    W, scales = np.zeros((cols, rank)), np.ldexp(1.0, -np.append(units, 0))
    W[basis] = _inverse(R[:rank].T)
    if inverse_norm < _PLAIN_PRODUCT_BELOW:
        Z = X * scales[:-1] @ W
    else:
        Z = np.array([residual(X, None, np.array([-w, 0 * w]), scales)[0] for w in W.T]).T
    correction = _inverse(_triangle(Z))
    P = W @ correction
    if solution.spread is not None:
        return Frame(Z @ correction, np.column_stack([solution.spread(z) for z in P[basis].T]))
    return Frame(Z @ correction, P * scales[:-1, None])


def _inverse(R: Floats) -> Floats:
    return solve_triangular(R, np.eye(len(R)), check_finite=False)


def _triangle(X: Floats, unit_columns: bool = False) -> Floats:
    """R of a tall X, up to a common factor if X's scale is extreme."""
    R, exponents = factor(X, X[:, :1], FLOAT64)
    if unit_columns:
        return with_unit_columns(R[:-1].T)
    return R[:-1].T if exponents is None else np.ldexp(R[:-1].T, exponents[:-1] - exponents.max())


def lengths(A: Floats, axis: int) -> Floats:
    """Euclidean norms that neither overflow nor underflow."""
    return np.hypot.reduce(A, axis=axis, initial=0.0, dtype=np.float64)


def with_unit_columns(A: Floats) -> Floats:
    """Columns of zeros stay as they are."""
    sizes = lengths(A, 0)
    return A / np.where(sizes > 0, sizes, 1)


def condition(X: Floats, unit_columns: bool) -> float:
    """κ₂ of a full-rank X as ‖R‖‖R⁻¹‖, which unlike an SVD stays accurate when units differ widely."""
    if len(X) < X.shape[1]:
        X = with_unit_columns(X) if unit_columns else X
        R = _triangle(X[:, np.argsort(-lengths(X, 0))].T)  # heavy rows first, as Householder QR likes
    else:
        R = _triangle(X, unit_columns)
    inverse = _inverse(R) if np.diag(R).all() else np.array(np.inf)
    if not np.isfinite(inverse).all():
        return math.inf
    return float(np.linalg.norm(R, 2)) * float(np.linalg.norm(inverse, 2))
