"""The default solver: our Householder QR, a rank decision that ignores units, then refinement.

It is right to the last digit while κ with unit columns is at most 1e13. Past `CUTOFF` it treats
columns as dependent and returns the minimum-norm solution. docs/refined.md explains the method.
"""

import functools
import math
from contextlib import suppress

import numpy as np

from lsqbench.errors import overflow
from lsqbench.inputs import FLOAT64, Exponents, Floats, require_finite_problem
from lsqbench.kernels.correction import equilibrate
from lsqbench.kernels.triangular import inverse_norm
from lsqbench.solvers.answer import Answer
from lsqbench.solvers.factor import factor
from lsqbench.solvers.refined.deficient import solve_at_rank
from lsqbench.solvers.refined.full_rank import solve_side
from lsqbench.solvers.refined.iteration import NotConverged, Triangle
from lsqbench.solvers.refined.minimum_norm import MinimumNorm
from lsqbench.solvers.refined.solution import Solution

# Relative singular value, with unit columns, under which rounding X could explain a dependency.
CUTOFF = {8: 1e-14, 4: 1e-6}  # by X's bytes per number


def refined(X: Floats, y: Floats) -> Answer:
    solution = analyse(X, y[:, None] if y.ndim == 1 else y)
    sides = solution.sides
    coef = sides[0].words[0] if y.ndim == 1 else np.column_stack([side.words[0] for side in sides])
    return rounded(coef, y), solution.rank


def rounded(coef: Floats, like: Floats) -> Floats:
    if like.itemsize == 8:
        return coef
    if np.abs(coef).max() > np.finfo(like.dtype).max:
        raise overflow(like.dtype)
    return coef.astype(like.dtype)


@functools.lru_cache(maxsize=64)
def _all_columns(cols: int) -> Exponents:
    return np.arange(cols, dtype=np.int64)


def analyse(X: Floats, Y: Floats) -> Solution:
    """Solve for each column of Y, in float64 whatever the input's precision."""
    (rows, cols), cutoff = X.shape, CUTOFF[X.itemsize]
    if rows < cols and (solution := _with_independent_rows(X, Y, cutoff)):
        return solution

    R, scaled_by = factor(X, Y, FLOAT64)
    exponents = np.zeros(len(R), np.int64) if scaled_by is None else scaled_by.astype(np.int64)
    scales = np.empty(cols + 1)
    equilibrate(R, exponents, scales)
    triangle = Triangle(R, _all_columns(cols), inverse_norm(R) if rows >= cols else math.inf)
    # ‖R‖ ≤ √cols, so a cheap estimate clears most problems without an SVD.
    shown = cols if triangle.inverse_norm * math.sqrt(cols) * cutoff < 1 else _rank(R[:cols], cutoff)

    rank = shown
    while True:
        try:
            if rank < cols:
                return solve_at_rank(X, Y, R, exponents, scales, rank)._replace(lowered=rank < shown)
            sides = [
                solve_side(X, Y[:, k : k + 1], triangle, exponents, scales, R[cols + k], exponents.item(cols + k))
                for k in range(Y.shape[1])
            ]
            return Solution(sides, cols, (), False, triangle, exponents)
        except NotConverged:
            rank -= 1


def _rank(columns: Floats, cutoff: float) -> int:
    lengths = np.linalg.norm(columns, axis=1, keepdims=True)
    values = np.linalg.svd(columns / np.where(lengths > 0, lengths, 1), compute_uv=False)
    return int((values > cutoff * values[0]).sum())


def _with_independent_rows(X: Floats, Y: Floats, cutoff: float) -> Solution | None:
    """The quick way for a wide X. None if its rows are, or in these units merely look, dependent."""
    require_finite_problem(X, Y)
    problem = MinimumNorm(X[None])
    if inverse_norm(problem.R / (np.linalg.norm(problem.R) or 1)) * cutoff < 1:
        with suppress(NotConverged):
            return Solution([problem.solve(side[None]) for side in Y.T], len(X))
    return None
