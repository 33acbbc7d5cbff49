"""The default solver's common case in one compiled call, for problems so small that Python would dominate.

It takes the steps of `solvers/refined/full_rank.py` with the same kernels, and so gets the same bits.
Whatever needs a decision, about rank, rounding or over three words, it leaves to that code.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np

from lsqbench.inputs import Exponents, Floats
from lsqbench.kernels import correction, stopping
from lsqbench.kernels.correction import PROGRESS, Progress
from lsqbench.kernels.fold import Work
from lsqbench.kernels.jit import allocating, allocating_part, for_any_layout, packed, part, strided
from lsqbench.kernels.residuals import HEADROOM, OWN, SKIP, Room, new_room, residual_pass
from lsqbench.kernels.tiled import fold_rows, in_safe_range, work_for
from lsqbench.kernels.tiles import clear
from lsqbench.kernels.triangular import absolute_sum, estimate_inverse_norm, length

# What stands in for the coefficients of a side that is not solved: it needs three words, or a decision.
NEEDS_WORDS, NEEDS_DECISION = math.inf, math.nan


class Batch(NamedTuple):
    """Room for a problem with some columns of Y. A stack reuses it."""

    R: Floats
    scales: Floats
    exponents: Exponents
    basis: Exponents
    guesses: Floats
    targets: Exponents
    squares: Floats
    wanted: Floats  # ‖Re‖ to aim for, and in the end ‖r‖
    progress: Progress


@allocating_part
def new_batch(cols: int, factored: int, sides: int) -> Batch:
    """For refining this many sides, with `factored` of them beside R."""
    R, basis, guesses = np.empty((cols + factored, cols)), np.empty(cols, np.int64), np.empty((sides, 2, cols))
    for j in range(cols):
        basis[j] = j
    scales, exponents, targets = np.empty(len(R)), np.empty(len(R), np.int64), np.empty(sides, np.int64)
    return Batch(
        R, scales, exponents, basis, guesses, targets, np.empty(sides), np.empty(sides), np.empty(sides, PROGRESS)
    )


@part
def _start(batch: Batch, thetas: Floats) -> float:
    """From [R QᵀY] to scaled units and first guesses. Returns `inverse_norm`, which is inf if R is not safe."""
    R, scales, exponents, basis, guesses, targets, _, _, progress = batch
    if not in_safe_range(R):
        return math.inf
    for side in range(len(targets)):
        targets[side] = correction.exponent_of(length(R[len(basis) + side])) - HEADROOM
        progress[side]["verdict"], progress[side]["previous"] = stopping.GO_ON, 0.0
    correction.equilibrate(R, targets, exponents, scales)
    correction.first_guesses(R, R[len(basis) :], guesses)
    correction.first_guesses(R, R[len(basis) :], thetas)
    return estimate_inverse_norm(R, guesses[0, 1])


@part
def _refine(
    batch: Batch, room: Room, X: Floats, Y: Floats, thetas: Floats, sums: Floats, estimate: float, words: Any
) -> None:
    R, scales, _, basis, guesses, targets, squares, wanted, progress = batch
    going = len(targets)
    while going:
        for side in range(len(targets)):
            targets[side] = OWN if progress[side]["verdict"] == stopping.GO_ON else SKIP
        residual_pass(room, X, Y, scales, basis, targets, thetas, squares, sums, sums[:0], None, None, words)
        correction.solve_steps(R, sums, progress)
        correction.add_steps(thetas, sums, 1, progress)
        correction.last_bits(thetas, guesses, estimate, wanted)
        going = correction.assess(thetas, squares, wanted, estimate, stopping.shrinkage(len(basis), estimate), progress)


@part
def _finish(batch: Batch, thetas: Floats, rows: int, estimate: float, coef: Floats, first: int) -> None:
    """Into `coef`, from column `first`, in the user's units."""
    cols, exponents = len(batch.basis), batch.exponents
    for side in range(len(thetas)):
        theta, state = thetas[side, 0], batch.progress[side]
        bound, fitted, least = state["bound"] * estimate, length(batch.R[cols + side]), state["least"]
        batch.wanted[side] = least
        settled = state["verdict"] == stopping.DONE and bound <= stopping.AIM * stopping.reach(theta, exponents, rows)
        roundoff = 2.0**-53 if coef.itemsize == 8 else 2.0**-24
        if settled and not stopping.rounding_matters(absolute_sum(theta), least, fitted, roundoff):
            for j in range(cols):
                value = math.ldexp(theta[j], exponents[cols + side] - exponents[j])
                coef[j, first + side] = value if abs(theta[j]) > bound else 0.0
        else:
            coef[0, first + side] = NEEDS_WORDS if state["verdict"] == stopping.WIDEN else NEEDS_DECISION


@part
def factor_batch(batch: Batch, work: Work, X: Floats, Y: Floats) -> None:
    clear(batch.R, 0, 0, X.shape[1])
    for j in range(len(batch.R)):
        batch.scales[j], batch.exponents[j] = 1.0, 0
    fold_rows(work, 0, X, Y, batch.scales, False, None, None)


@part
def _all_finite(coef: Floats, first: int, last: int) -> bool:
    finite = True
    for j in range(len(coef)):
        for side in range(first, last):
            finite &= math.isfinite(coef[j, side])
    return finite


@allocating
def _solve_all(
    X: Floats, Y: Floats, clear_below: float, first: int, last: int, coef: Floats, keep: bool, words: Any
) -> Any:
    (rows, cols), sides, finished = X.shape[1:], last - first, True
    batch = new_batch(cols, sides, sides)
    work, room = work_for(batch.R, rows), new_room(rows, cols, sides, 2, batch.scales)
    thetas, sums = np.empty((sides, 3, cols)), np.empty((sides, 2, cols))
    if len(words) == 3:
        wider_room = new_room(rows, cols, sides, 3, batch.scales)
        wider, wider_sums = np.empty((sides, 4, cols)), np.empty((sides, 3, cols))
    for problem in range(len(X)):
        A, B = X[problem], Y[problem, :, first:last]
        factor_batch(batch, work, A, B)
        estimate = _start(batch, thetas)
        if estimate < clear_below:
            _refine(batch, room, A, B, thetas, sums, estimate, (0, 0))
            found = thetas
            if len(words) == 3:
                found = wider
                if correction.widen(thetas, wider, estimate, batch.progress):
                    _refine(batch, wider_room, A, B, wider, wider_sums, estimate, words)
            _finish(batch, found, rows, estimate, coef[problem], first)
        else:
            for side in range(first, last):
                coef[problem, 0, side] = NEEDS_DECISION
        finished &= _all_finite(coef[problem], first, last)
    return None if finished and not keep else (batch.R, batch.exponents, batch.wanted, finished)


@functools.cache
def small_solver(x_type: np.dtype[Any], y_type: np.dtype[Any], count: int) -> Callable[..., Any]:
    """f(X, Y, clear_below, first, last, coef, keep, words) solves tall problems for Y's columns first to last.

    It goes up to `count` words, and takes the rank as clear if `inverse_norm` is under `clear_below`. A side
    that it leaves has a mark in `coef`. If there is one, or with `keep`, it returns the last problem's
    [R QᵀY], its exponents, each ‖r‖ in scaled units, and whether there is no mark.
    """
    stacks, words = (strided(x_type, 3), strided(y_type, 3)), numba.types.UniTuple(numba.int64, count)
    return for_any_layout(
        _solve_all, *stacks, numba.float64, numba.int64, numba.int64, packed(y_type, 3), numba.boolean, words
    )
