"""Round θ to the precision of the result, and measure how well the rounded numbers fit.

Where θ cancels heavily, rounding it is what sets the residual. Then the nearest numbers need not be
the best: others can have errors that cancel too.
"""

import functools
from typing import Any

import numpy as np

from lsqbench.inputs import Flags, Floats
from lsqbench.kernels.correction import rounding_doubts
from lsqbench.solvers.factor import damped, triangle_of
from lsqbench.solvers.refined.passes import in_words
from lsqbench.solvers.refined.scaled import Scaled, length_of, lengths, times_power_of_two
from lsqbench.solvers.refined.solution import Norm, Solution

LAST_DIGIT = {8: 6e-16, 4: 8e-8}  # the relative error that a determined coefficient may have, by bytes per number
_DRAWS, _MOST_RANK, _MOST_COLUMNS = 512, 32, 256  # with more, no choice is much luckier than another
_MOST_MOVED, _RESTRAINT = 48, 1e-3  # coefficients that make up for the others' rounding, and the price of moving one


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


def _compensated(columns: Floats, shifts: Floats, words: Floats, coef: Floats, free: Flags | None = None) -> Floats:
    """Round from large to small, and let the smaller coefficients make up for each error (Babai's nearest plane)."""
    order = np.abs(times_power_of_two(coef, -shifts)).argsort()
    moved = (order if free is None else order[free[order]])[:_MOST_MOVED]
    lost = times_power_of_two(words[0] - coef + words[1], -shifts) @ columns
    A = np.pad(np.column_stack([columns[moved].T, lost]), ((0, max(len(moved) - len(lost), 0)), (0, 0)))
    R, coef = damped(triangle_of(A[:, :-1], A[:, -1:]), np.full(len(moved), _RESTRAINT)), coef.copy()
    for place, j in reversed(list(enumerate(moved))):
        before = float(coef[j])
        coef[j] = before + times_power_of_two(R[-1, place] / R[place, place], shifts[j])
        R[-1] -= times_power_of_two(coef[j] - np.float64(before), -shifts[j]) * R[place]
    return coef


def _within_last_digit(
    columns: Floats, shifts: Floats, words: Floats, coef: Floats, rank: int, y_length: float
) -> Floats:
    def cost(tried: Floats) -> float:
        return length_of(times_power_of_two(tried - words[0] - words[1], -shifts) @ columns)

    few = rank <= _MOST_RANK and len(coef) <= _MOST_COLUMNS
    chosen = _best_neighbour(columns, shifts, words, coef) if few else coef
    if cost(chosen) > y_length / 100:  # as with a heavy row that asks for a sum of zero
        # Moving the coefficient of a far shorter column could not help, and would cost its digits.
        other = _compensated(columns, shifts, words, coef, shifts <= shifts.min() + 10)
        # Small coefficients may give up digits of their own, but θ must keep its last one in either units.
        both = np.abs([other - words[0] - words[1], words[0]])
        errors, sizes = np.transpose([both.max(axis=1), times_power_of_two(both, -shifts).max(axis=1)])
        if (errors <= LAST_DIGIT[coef.itemsize] * sizes).all() and cost(other) < cost(chosen) / 2:
            return other
    return chosen


@np.errstate(over="ignore", invalid="ignore")
def round_solution(problem: Scaled, solution: Solution, dtype: np.dtype[Any]) -> tuple[Floats, Floats]:
    """Each side's coefficients, and its error: the solution's, and what rounding adds to that of the nearest numbers.

    Errors are against the shortest θ in the user's units, of which one in scaled units says nothing.
    """
    words, shifts, free = np.ascontiguousarray(solution.words), problem.shifts, solution.norm == Norm.SCALED
    coef, errors = words[:, 0].astype(dtype), solution.errors + (np.inf if free else 0)
    matters, roundoff = np.empty(len(words), bool), float(np.finfo(dtype).epsneg)
    rounding_doubts(words, shifts, problem.projected, solution.least.copy(), roundoff, matters)
    y_lengths = problem.y_lengths() if matters.any() else errors
    for side in matters.nonzero()[0].tolist():
        case = problem.columns, shifts[side], words[side], coef[side]
        chosen = _compensated(*case) if free else _within_last_digit(*case, solution.rank, y_lengths[side])
        if np.isfinite(chosen).all() and (chosen != coef[side]).any():
            error, size = lengths(np.array([chosen - words[side, 0] - words[side, 1], words[side, 0]]))
            coef[side], errors[side] = chosen, errors[side] + max(error / size - roundoff, 0)
    return coef, errors


def measure(problem: Scaled, coef: Floats) -> tuple[Floats, Floats]:
    """‖y − Xθ‖ and ‖θ‖ in scaled units. Both are inf if θ is not finite."""
    thetas = times_power_of_two(coef, -problem.shifts)
    sizes = lengths(thetas)
    usable = sizes < 1e150
    residuals = problem.matrix.residual_norms(in_words(np.where(usable[:, None], thetas, 0), 2))
    return np.where(usable, residuals, np.inf), np.where(usable, sizes, np.inf)
