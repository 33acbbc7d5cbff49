"""Round θ to the precision of the result, and measure how well the rounded numbers fit.

Where θ cancels heavily, rounding it is what sets the residual. Then the nearest numbers need not be
the best: others can have errors that cancel too.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from lsqbench.inputs import Floats
from lsqbench.kernels.correction import rounding_doubts
from lsqbench.solvers.factor import damped, triangle_of
from lsqbench.solvers.refined.passes import in_words
from lsqbench.solvers.refined.scaled import Scaled, lengths, times_power_of_two
from lsqbench.solvers.refined.solution import Norm, Solution

LAST_DIGIT = {8: 6e-16, 4: 8e-8}  # the relative error that a determined coefficient may have, by bytes per number
_DRAWS, _MOST_RANK, _MOST_COLUMNS = 512, 32, 256  # with more, no choice is much luckier than another
_MOST_MOVED, _RESTRAINT = 48, 1e-3  # coefficients that make up for the others' rounding, and the price of moving one


class Rounded(NamedTuple):
    solution: Solution
    coef: Floats  # sides × columns
    errors: Floats  # the solution's, and what rounding has added to that of the nearest numbers


@functools.cache
def _draws() -> Floats:
    return np.random.default_rng(0).uniform(-1, 1, (_DRAWS, _MOST_COLUMNS))


def _best_neighbour(columns: Floats, shifts: Floats, words: Floats, coef: Floats) -> Floats:
    """Of a fixed sample of the numbers within the last digit of θ, those that move its fit least."""
    places = np.abs(times_power_of_two(coef, -shifts)).argsort().argsort()  # the same in any order of the columns
    tolerance = LAST_DIGIT[coef.itemsize] * np.abs(words[0])
    tried = np.vstack([coef, (words[0] + _draws()[:, places] * tolerance).astype(coef.dtype)])
    tried = np.where(np.abs(tried - words[0] - words[1]) <= tolerance, tried, coef)
    return tried[lengths(times_power_of_two(tried - words[0] - words[1], -shifts) @ columns).argmin()]


def _compensated(columns: Floats, shifts: Floats, words: Floats, coef: Floats) -> Floats:
    """Round from large to small, and let the smaller coefficients make up for each error (Babai's nearest plane)."""
    moved = np.abs(times_power_of_two(coef, -shifts)).argsort()[:_MOST_MOVED]
    lost = times_power_of_two(words[0] - coef + words[1], -shifts) @ columns
    A = np.pad(np.column_stack([columns[moved].T, lost]), ((0, max(len(moved) - len(lost), 0)), (0, 0)))
    R, coef = damped(triangle_of(A[:, :-1], A[:, -1:]), np.full(len(moved), _RESTRAINT)), coef.copy()
    for place, j in reversed(list(enumerate(moved))):
        before = float(coef[j])
        coef[j] = before + times_power_of_two(R[-1, place] / R[place, place], shifts[j])
        R[-1] -= times_power_of_two(coef[j] - np.float64(before), -shifts[j]) * R[place]
    return coef


@np.errstate(over="ignore", invalid="ignore")
def round_solution(problem: Scaled, solution: Solution, dtype: np.dtype[Any]) -> Rounded:
    words, shifts, free = solution.words, problem.shifts, solution.norm == Norm.SCALED
    coef, errors, roundoff = words[:, 0].astype(dtype), solution.errors.copy(), float(np.finfo(dtype).epsneg)
    if free or (solution.rank <= _MOST_RANK and coef.shape[1] <= _MOST_COLUMNS):
        matters = np.empty(len(words), bool)
        rounding_doubts(
            np.ascontiguousarray(words), shifts, problem.projected, solution.least.copy(), roundoff, matters
        )
        for side in matters.nonzero()[0].tolist():
            chosen = (_compensated if free else _best_neighbour)(problem.columns, shifts[side], words[side], coef[side])
            if np.isfinite(chosen).all() and (chosen != coef[side]).any():
                coef[side], errors[side] = chosen, errors[side] + LAST_DIGIT[dtype.itemsize] - roundoff
    return Rounded(solution, coef, errors)


def measure(problem: Scaled, coef: Floats) -> tuple[Floats, Floats]:
    """‖y − Xθ‖ and ‖θ‖ in scaled units. Both are inf if θ is not finite."""
    thetas = times_power_of_two(coef, -problem.shifts)
    sizes = lengths(thetas)
    usable = sizes < 1e150
    residuals = problem.matrix.residual_norms(in_words(np.where(usable[:, None], thetas, 0), 2))
    return np.where(usable, residuals, np.inf), np.where(usable, sizes, np.inf)
