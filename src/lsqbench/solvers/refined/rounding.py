"""Round θ to the precision of the result, and measure how well the rounded numbers fit.

Where θ cancels heavily, rounding it is what sets the residual. Then the nearest numbers need not be
the best: others within the last digit can have errors that cancel too.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from lsqbench.inputs import Floats
from lsqbench.kernels.stopping import U, rounding_matters
from lsqbench.solvers.refined.passes import in_words
from lsqbench.solvers.refined.scaled import Scaled, lengths, times_power_of_two
from lsqbench.solvers.refined.solution import Solution

LAST_DIGIT = {8: 6e-16, 4: 8e-8}  # the relative error that a coefficient may have, by bytes per number
_DRAWS, _MOST_RANK, _MOST_COLUMNS = 512, 32, 256  # with more, no choice is much luckier than another


class Rounded(NamedTuple):
    solution: Solution
    coef: Floats  # sides × columns
    errors: Floats  # the solution's, and what choosing among neighbours has added


@functools.cache
def _draws() -> Floats:
    return np.random.default_rng(0).random((_DRAWS, _MOST_COLUMNS))


def _best_neighbour(problem: Scaled, words: Floats, coef: Floats, side: int) -> Floats:
    """Of a fixed sample of the numbers within the last digit of θ, those that move its fit least."""
    tolerance = LAST_DIGIT[coef.itemsize] * np.abs(words[0])
    tried = np.vstack([coef, (words[0] + (2 * _draws()[:, : len(coef)] - 1) * tolerance).astype(coef.dtype)])
    tried = np.where(np.abs(tried - words[0] - words[1]) <= tolerance, tried, coef)
    moves = times_power_of_two(tried - words[0] - words[1], -problem.shifts[side]) @ problem.columns
    return tried[lengths(moves).argmin()]


@np.errstate(over="ignore", invalid="ignore")
def round_solution(problem: Scaled, solution: Solution, dtype: np.dtype[Any]) -> Rounded:
    coef, errors = solution.words[:, 0].astype(dtype), solution.errors
    if solution.rank <= _MOST_RANK and coef.shape[1] <= _MOST_COLUMNS:
        sizes = np.abs(times_power_of_two(solution.words[:, 0], -problem.shifts)).sum(axis=1)
        y_lengths = np.hypot(lengths(problem.projected), solution.least)
        matters = rounding_matters(sizes, solution.least, y_lengths, U if dtype.itemsize == 8 else 2.0**-24)
        for side in np.flatnonzero(matters & np.isfinite(coef).all(axis=1)).tolist():
            best, errors = _best_neighbour(problem, solution.words[side], coef[side], side), errors.copy()
            if (best != coef[side]).any():
                coef[side], errors[side] = best, errors[side] + LAST_DIGIT[dtype.itemsize] - np.finfo(dtype).epsneg
    return Rounded(solution, coef, errors)


def measure(problem: Scaled, coef: Floats) -> tuple[Floats, Floats]:
    """‖y − Xθ‖ and ‖θ‖ in scaled units. Both are inf if θ is not finite."""
    thetas = times_power_of_two(coef, -problem.shifts)
    sizes = lengths(thetas)
    usable = sizes < 1e150
    residuals = problem.matrix.residual_norms(in_words(np.where(usable[:, None], thetas, 0), 2))
    return np.where(usable, residuals, np.inf), np.where(usable, sizes, np.inf)
