"""The default solver's common case in one compiled call, for problems so small that Python would dominate.

It takes the steps of `solvers/refined/full_rank.py` with the same kernels, and so gets the same bits.
Whatever needs a decision, about rank, more words or rounding, it leaves to that code.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from lsqbench.inputs import Floats
from lsqbench.kernels import correction, stopping
from lsqbench.kernels.jit import for_any_layout, kernel, packed, strided
from lsqbench.kernels.residuals import HEADROOM, OWN, SKIP, residual_pass
from lsqbench.kernels.tiled import absorb
from lsqbench.kernels.triangular import absolute_sum, inverse_norm, length


@kernel
def _refine(X: Floats, Y: Floats, clear_below: float, coef: Floats, first: int) -> bool:
    """Solve for these columns of Y, into `coef` from column `first`. False if X itself needs a decision."""
    (rows, cols), sides = X.shape, Y.shape[1]
    R, scales = np.zeros((cols + sides, cols)), np.empty(cols + sides)
    exponents, targets = np.zeros(cols + sides, np.int64), np.empty(sides, np.int64)
    basis = np.empty(cols, np.int64)
    for j in range(cols + sides):
        scales[j] = 1
    if not absorb(R, 0, X, Y, scales, False):
        return False
    for side in range(sides):
        targets[side] = correction.exponent_of(length(R[cols + side])) - HEADROOM
    correction.equilibrate(R, targets, exponents, scales)
    estimate = inverse_norm(R)
    if not estimate < clear_below:
        return False

    thetas, guesses = correction.first_guesses(R, R[cols:]), correction.first_guesses(R, R[cols:])
    progress, gradients = np.zeros(sides, correction.PROGRESS), np.empty((sides, 2, cols))
    squares, goals, going = np.empty(sides), np.empty((3, sides)), sides
    for j in range(cols):
        basis[j] = j
    while going:
        for side in range(sides):
            targets[side] = OWN if progress[side]["verdict"] == stopping.GO_ON else SKIP
        residual_pass(X, Y, scales, basis, targets, thetas, squares, gradients, gradients[:0], (0, 0))
        correction.solve_steps(R, gradients, progress)
        correction.add_steps(thetas, gradients, 1, progress)
        correction.goals(thetas, guesses, exponents, rows, goals)
        for side in range(sides):
            goals[2, side] = goals[0, side] / estimate
        going = correction.assess(thetas, squares, goals[2], estimate, stopping.shrinkage(cols, estimate), progress)

    roundoff = 2.0**-53 if coef.itemsize == 8 else 2.0**-24
    for side in range(sides):
        theta, least, bound = thetas[side, 0], progress[side]["least"], progress[side]["bound"] * estimate
        y_length = math.hypot(length(R[cols + side]), least)
        settled = progress[side]["verdict"] == stopping.DONE and bound <= stopping.AIM * goals[1, side]
        if settled and not stopping.rounding_matters(absolute_sum(theta), least, y_length, roundoff):
            for j in range(cols):
                value = math.ldexp(theta[j], exponents[cols + side] - exponents[j])
                coef[j, first + side] = value if abs(theta[j]) > bound else 0.0
    return True


@kernel
def _solve_all(X: Floats, Y: Floats, clear_below: float, batch: int, first: int, last: int, coef: Floats) -> bool:
    finished = True
    for problem in range(len(X)):
        for j in range(X.shape[2]):
            for side in range(first, last):
                coef[problem, j, side] = math.nan
        for side in range(first, last, batch):
            if not _refine(X[problem], Y[problem, :, side : min(side + batch, last)], clear_below, coef[problem], side):
                break
        for j in range(X.shape[2]):
            for side in range(first, last):
                finished &= math.isfinite(coef[problem, j, side])
    return finished


@functools.cache
def small_solver(x_type: np.dtype[Any], y_type: np.dtype[Any]) -> Callable[..., bool]:
    """f(X, Y, clear_below, batch, first, last, coef) for stacks of tall problems, and Y's columns first to last.

    Rank is clear if `inverse_norm` is under `clear_below`. Y is taken `batch` columns at a time. Returns
    whether all is solved; what is not is left in `coef` as NaN or Inf.
    """
    stacks, counts = (strided(x_type, 3), strided(y_type, 3)), [numba.int64] * 3
    return for_any_layout(_solve_all, *stacks, numba.float64, *counts, packed(y_type, 3))
