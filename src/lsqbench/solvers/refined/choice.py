"""A minimiser first, the shortest second: the ways to solve, in order of preference, and the choice among them.

Each column of Y gets the first way whose *rounded* coefficients fit about as well as any.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from lsqbench.inputs import Exponents, Floats
from lsqbench.kernels.stopping import U
from lsqbench.solvers.refined.dependencies import fades_out
from lsqbench.solvers.refined.dependent import solve_dependent
from lsqbench.solvers.refined.full_rank import solve_full_rank
from lsqbench.solvers.refined.heavy_rows import balanced_columns
from lsqbench.solvers.refined.no_gap import solve_damped
from lsqbench.solvers.refined.passes import Matrix
from lsqbench.solvers.refined.rank import Pivots, pivot
from lsqbench.solvers.refined.rounding import Rounded, measure, round_solution
from lsqbench.solvers.refined.scaled import Scaled, factored, lengths
from lsqbench.solvers.refined.solution import Norm, Solution
from lsqbench.solvers.refined.steering import Steering, steering_for
from lsqbench.solvers.refined.wide import solve_by_rows

SLACK = 1.2  # times the best residual, plus `allowances`, counts as fitting


class Choice(NamedTuple):
    ways: list[Rounded]
    taken: Exponents  # for each side, its place in `ways`
    residuals: Floats

    def gathered(self, values: Iterable[Any]) -> Floats:
        """For each side, its entry in the value that goes with the way it took."""
        return np.array(list(values))[self.taken, np.arange(len(self.taken))]


def _at_rank(problem: Scaled, judged: Floats, pivots: Pivots, roundoffs: Floats) -> Iterator[Solution]:
    if pivots.rank < problem.shape[1]:
        yield from solve_dependent(problem, judged, pivots, roundoffs)
    elif steering := steering_for(problem.matrix, Steering.by(problem.R)):
        yield solve_full_rank(problem, steering)


def _ways(problem: Scaled, roundoffs: Floats) -> Iterator[Solution]:
    """Each is worked out only if those before it have left some y unfitted."""
    rows, cols = problem.shape
    if not problem.columns.any():
        norms, words = _y_lengths(problem), np.zeros((len(problem.projected), 2, cols))
        yield Solution(words, 0 * norms, norms, norms, 0, Norm.USER, None)
        return
    if rows < cols and (yield from solve_by_rows(problem, roundoffs.max())):
        return
    pivots = pivot(problem.columns, roundoffs)
    revealing = pivots.revealing
    if not (revealing and pivots.rank == min(rows, cols)) and (balanced := balanced_columns(problem)) is not None:
        found = pivot(balanced, roundoffs)
        if found.rank >= pivots.rank + revealing and found.revealing:
            yield from _at_rank(problem, balanced, found, roundoffs)
    open_ended = True
    if revealing and not fades_out(problem, pivots, roundoffs):
        for solution in _at_rank(problem, problem.columns, pivots, roundoffs):
            # No other way may take the place of a determined answer, unless it has more directions to fit.
            open_ended = bool((solution.floors < solution.least).any() or not np.isfinite(solution.errors).all())
            yield solution
    if open_ended:
        yield solve_damped(problem, pivots, roundoffs)


def _y_lengths(problem: Scaled) -> Floats:
    X, Y, scales, basis, _ = problem.matrix
    return Matrix(X[:, :1], Y, scales[len(basis) - 1 :], basis[:1]).residual_norms(np.zeros((Y.shape[1], 2, 1)))


def allowances(problem: Scaled, dtype: np.dtype[Any]) -> Floats:
    """Just under √eps·‖y‖."""
    return 0.9 * math.sqrt(np.finfo(dtype).eps) * _y_lengths(problem)


def _first_that_fits(problem: Scaled, roundoffs: Floats, dtype: np.dtype[Any], allowed: Floats) -> Choice:
    ways, residuals, bars, taken = [], [], [], np.full(len(allowed), -1)
    for solution in _ways(problem, roundoffs):
        ways.append(round_solution(problem, solution, dtype))
        residual, size = measure(problem, ways[-1].coef)
        taken[(taken < 0) & (residual <= SLACK * solution.floors + allowed)] = len(ways) - 1
        residuals.append(residual)
        bars.append(np.maximum(residual, U * size))  # a residual under what rounding θ costs is luck
        if (taken >= 0).all():
            break
    fits = np.array(residuals) <= SLACK * np.min(bars, axis=0) + allowed
    choice = Choice(ways, np.where(taken < 0, fits.argmax(axis=0), taken), allowed)
    return choice._replace(residuals=choice.gathered(residuals))


def choose(problem: Scaled, roundoffs: Floats, dtype: np.dtype[Any]) -> Choice:
    """`roundoffs` are those with which X's columns were stored, and `dtype` is the precision of the result."""
    allowed = allowances(problem, dtype)
    coarse = _first_that_fits(problem, roundoffs, dtype, allowed)
    ranks = np.array([way.solution.rank for way in coarse.ways])[coarse.taken]
    if roundoffs.max() == U or (ranks == min(problem.shape)).all():
        return coarse

    # What float32's rounding could explain is dropped only if it does not matter to the fit.
    fine = _first_that_fits(problem, np.full_like(roundoffs, U), dtype, allowed)
    fine_ranks = np.array([way.solution.rank for way in fine.ways])[fine.taken]
    dropped, freedom = (fine_ranks - ranks).clip(0), np.maximum(problem.shape[0] - fine_ranks, 1)
    # Each direction of mere noise takes 1/freedom of the squared residual. This is far more than chance would give.
    by_chance = np.minimum(np.sqrt(1 + (dropped + 8 * np.sqrt(dropped) + 16) / freedom), SLACK)
    sizes = measure(problem, coarse.gathered(way.coef for way in coarse.ways))[1]
    rounding = np.minimum(4 * roundoffs.max() * (_y_lengths(problem) + sizes), allowed)
    matters = coarse.gathered(way.solution.least for way in coarse.ways) > by_chance * fine.residuals + rounding
    better = (matters & (dropped > 0)) | (coarse.residuals > SLACK * fine.residuals + allowed)
    taken = np.where(better, len(coarse.ways) + fine.taken, coarse.taken)
    return Choice(coarse.ways + fine.ways, taken, np.where(better, fine.residuals, coarse.residuals))
