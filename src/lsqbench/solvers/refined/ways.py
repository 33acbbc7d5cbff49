"""The ways to solve a problem whose rank is in doubt, in order of preference."""

from collections.abc import Iterator

import numpy as np

from lsqbench.inputs import Flags, Floats, largest_magnitudes
from lsqbench.solvers.refined.dependencies import fades_out
from lsqbench.solvers.refined.dependent import solve_dependent
from lsqbench.solvers.refined.full_rank import solve_full_rank
from lsqbench.solvers.refined.heavy_rows import balanced_columns
from lsqbench.solvers.refined.no_gap import solve_damped
from lsqbench.solvers.refined.rank import Pivots, pivot
from lsqbench.solvers.refined.scaled import Scaled
from lsqbench.solvers.refined.solution import Norm, Solution
from lsqbench.solvers.refined.steering import Steering, steering_for
from lsqbench.solvers.refined.wide import has_even_rows, solve_by_rows

_PLAIN_GAP = 1e7  # κ of a basis that leaves no doubt of its rank
Way = tuple[Solution, Flags | bool]  # with the columns of Y for which it is the last


def _at_rank(problem: Scaled, judged: Floats, pivots: Pivots, roundoffs: Floats) -> Iterator[Solution]:
    if pivots.rank < problem.shape[1]:
        yield from solve_dependent(problem, judged, pivots, roundoffs)
    elif steering := steering_for(problem.matrix, Steering.by(problem.R)):
        yield solve_full_rank(problem, steering)


def _ends(solution: Solution) -> Flags:
    """Nothing may take the place of a determined answer, in either norm, unless it has more directions to fit."""
    last = solution.norm == Norm.SCALED or solution.rank == solution.words.shape[2]
    return last & (solution.floors == solution.least) & np.isfinite(solution.errors + solution.words[:, 0, 0])


@np.errstate(all="ignore")
def _stands(problem: Scaled, solution: Solution) -> Flags:
    """Weights that are given as such do not make rounding θ a fault, however they magnify it in a few rows.

    So a determined answer stands if it is the only one, or if it still fits once rounded, with the weights left out.
    """
    X, Y, *_, weights = problem.matrix
    if weights is None:
        return np.zeros(len(solution.errors), bool)
    harm = np.finfo(Y.dtype).eps * (np.abs(solution.words[:, 0]) @ largest_magnitudes(X))
    fits = harm <= np.finfo(Y.dtype).eps ** 0.4 * largest_magnitudes(Y)
    return _ends(solution) | (fits & np.isfinite(solution.errors))


def _beside_heavy_rows(solution: Solution, even: Pivots) -> Solution:
    """What is rounding to a heavy row is data to a light one, so evenly weighted rows must show the same gap."""
    agreed = even.rank <= solution.rank if solution.exact else even.rank == solution.rank and even.kappa < _PLAIN_GAP
    return solution if agreed else solution._replace(errors=solution.errors + np.inf)


def ways_to_solve(problem: Scaled, roundoffs: Floats) -> Iterator[Way]:
    """Each is worked out only when asked for."""
    rows, cols = problem.shape
    if not problem.columns.any():
        least, words = problem.y_lengths(), np.zeros((len(problem.projected), 2, cols))
        yield Solution(words, 0 * least, least, least, 0, Norm.USER, None), True
    if rows < cols:
        for solution in solve_by_rows(problem, roundoffs.max()):
            yield solution, solution.norm == Norm.SCALED and has_even_rows(problem) and _ends(solution)
    pivots = pivot(problem.columns, roundoffs)
    full = pivots.revealing and pivots.rank == min(rows, cols)
    balanced = None if full else balanced_columns(problem)
    even = None if balanced is None else pivot(balanced, roundoffs)
    if (
        balanced is not None
        and even
        and even.revealing
        and (even.rank, -100 * even.kappa) > (pivots.rank, -pivots.kappa)
    ):
        for solution in _at_rank(problem, balanced, even, roundoffs):
            checked = _beside_heavy_rows(solution, even)
            yield checked, _stands(problem, checked)
    if pivots.revealing and not fades_out(problem, pivots):
        for solution in _at_rank(problem, problem.columns, pivots, roundoffs):
            checked = solution if even is None else _beside_heavy_rows(solution, even)
            yield checked, _ends(solution) | _stands(problem, checked)
    yield solve_damped(problem, pivots, roundoffs), True
