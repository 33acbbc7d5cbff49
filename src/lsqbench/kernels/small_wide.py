"""As `small`, for a wide X with independent rows: the steps of `solvers/refined/minimum_norm.py` in two words."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from lsqbench.inputs import Floats
from lsqbench.kernels import correction, stopping
from lsqbench.kernels.jit import allocating, for_any_layout, packed, part, strided
from lsqbench.kernels.residuals import HEADROOM, ZEROS, Room, new_room, residual_pass
from lsqbench.kernels.small import NEEDS_DECISION, Batch, factor_batch, new_batch
from lsqbench.kernels.tiled import in_safe_range, work_for
from lsqbench.kernels.tiles import clear
from lsqbench.kernels.triangular import estimate_inverse_norm, length


@part
def _column_lengths(X: Floats, lengths: Floats) -> float:
    """Returns the longest."""
    longest = 0.0
    for j in range(len(lengths)):
        squares = 0.0
        for i in range(len(X)):
            squares += np.float64(X[i, j]) ** 2
        lengths[j] = math.sqrt(squares)
        longest = max(longest, lengths[j])
    return longest


@part
def _refine_shortest(
    batch: Batch,
    room: Room,
    A: Floats,
    b: Floats,
    w: Floats,
    terms: Floats,
    theta: Floats,
    lengths: Floats,
    goal: float,
    estimate: float,
) -> None:
    """For A = Xᵀ: theta ← −Aw, where AᵀAw = b. The error may be `goal` times θ's largest entry times its length."""
    R, scales, _, basis, _, targets, squares, wanted, progress = batch
    progress[0]["verdict"], progress[0]["previous"], targets[0], passes = stopping.GO_ON, 0.0, ZEROS, 0
    clear(w[0], 0, 0, len(b))
    clear(terms[0], 0, 0, len(b))
    while progress[0]["verdict"] == stopping.GO_ON:
        if passes:  # at w = 0 there is nothing to subtract from b
            residual_pass(room, A, A[:, :0], scales, basis, targets, w, squares, terms, theta, None, None, (0, 0))
        for i in range(len(b)):
            terms[0, 0, i], terms[0, 1, i], terms[0, 2, i] = b[i], terms[0, 0, i], terms[0, 1, i]
        correction.solve_steps(R, terms, progress)
        correction.add_steps(w, terms, 1, progress)
        if passes:
            wanted[0] = 0
            for j in range(len(lengths)):
                wanted[0] = max(wanted[0], goal * abs(theta[0, 0, j]) * lengths[j])
            correction.assess(w, squares, wanted, estimate, stopping.shrinkage(len(b), estimate), progress)
        passes += 1
    residual_pass(room, A, A[:, :0], scales, basis, targets, w, squares, terms[:0], theta, None, None, (0, 0))


@allocating
def _solve_all_wide(
    X: Floats, Y: Floats, clear_below: float, first: int, last: int, coef: Floats, _: bool, __: Any
) -> bool:
    rows, cols, left = X.shape[1], X.shape[2], False
    batch = new_batch(rows, 0, 1)
    work, room = work_for(batch.R, cols), new_room(cols, rows, 1, 2, batch.scales)
    w, terms, theta = np.empty((1, 3, rows)), np.empty((1, 3, rows)), np.empty((1, 1, cols))
    b, lengths, roundoff = np.empty(rows), np.empty(cols), 2.0**-53 if coef.itemsize == 8 else 2.0**-24
    for problem in range(len(X)):
        A, estimate = X[problem].T, math.inf
        factor_batch(batch, work, A, A[:, :0])
        if in_safe_range(batch.R):
            correction.equilibrate(batch.R, batch.targets[:0], batch.exponents, batch.scales)
            estimate = estimate_inverse_norm(batch.R, b)
        longest = _column_lengths(X[problem], lengths)
        for side in range(first, last):
            for i in range(rows):
                b[i] = Y[problem, i, side]
            y_length, size = length(b), math.inf
            if estimate < clear_below and 1e-100 < y_length < 1e100:
                for i in range(rows):
                    b[i] *= batch.scales[i]
                shift = correction.exponent_of(length(b)) - HEADROOM
                for i in range(rows):
                    b[i] = math.ldexp(b[i], -shift)
                _refine_shortest(batch, room, A, b, w, terms, theta, lengths, stopping.AIM / 4 / longest, estimate)
                size = 0.0 if batch.progress[0]["verdict"] == stopping.DONE else math.inf
                for j in range(cols):
                    value = (
                        math.ldexp(-theta[0, 0, j], shift) if abs(theta[0, 0, j]) > batch.progress[0]["bound"] else 0.0
                    )
                    coef[problem, j, side] = value
                    size += 2 * abs(value) * lengths[j] + 0 * coef[problem, j, side]  # NaN if it overflows
            if not size < math.inf or stopping.rounding_matters(size, 0.0, y_length, roundoff):
                coef[problem, 0, side], left = NEEDS_DECISION, True
    return left


@functools.cache
def small_wide_solver(x_type: np.dtype[Any], y_type: np.dtype[Any]) -> Callable[..., Any]:
    """Called as `small_solver`'s is. Returns whether it has left any side."""
    stacks, words = (strided(x_type, 3), strided(y_type, 3)), numba.types.UniTuple(numba.int64, 2)
    return for_any_layout(
        _solve_all_wide, *stacks, numba.float64, numba.int64, numba.int64, packed(y_type, 3), numba.boolean, words
    )
