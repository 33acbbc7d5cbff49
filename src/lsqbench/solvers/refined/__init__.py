"""The default solver: our Householder QR, a rank decision that ignores units and weights, then refinement.

Choose it unless you are studying a method. Where the data determines θ it is right to the last digit,
and where it does not, θ still fits. docs/refined.md explains the method.
"""

from typing import Any, NamedTuple

import numpy as np

from lsqbench.errors import overflow
from lsqbench.inputs import Exponents, Flags, Floats, require_finite_problem
from lsqbench.kernels.stopping import U
from lsqbench.solvers.answer import Answer
from lsqbench.solvers.factor import batch_of_sides
from lsqbench.solvers.refined.choice import choose
from lsqbench.solvers.refined.full_rank import solve_full_rank
from lsqbench.solvers.refined.rank import SINGLE, clear_below
from lsqbench.solvers.refined.rounding import round_solution
from lsqbench.solvers.refined.scaled import Scaled, copied, factored, scaled
from lsqbench.solvers.refined.small import small_solver_for
from lsqbench.solvers.refined.solution import Solution
from lsqbench.solvers.refined.steering import Steering


class Analysis(NamedTuple):
    """With an entry for each column of Y."""

    problem: Scaled
    coef: Floats  # sides × columns
    errors: Floats
    solutions: list[Solution]

    @property
    def rank(self) -> int:
        return max(solution.rank for solution in self.solutions)


def refined(X: Floats, y: Floats, single: Flags | None = None) -> Answer:
    """`single` marks the columns of a float64 X that were stored as float32."""
    small, cols = small_solver_for(X.shape, X.dtype, y.dtype, single is not None), X.shape[1]
    if small is None:
        found = analyse(X, y[:, None] if y.ndim == 1 else y, single)
        return Answer(found.coef[0] if y.ndim == 1 else np.ascontiguousarray(found.coef.T), found.rank)
    stack = y[None, :, None] if y.ndim == 1 else y[None]
    coef, unfinished = small.solve(X[None], stack)
    if unfinished:
        Y, left = stack[0], ~np.isfinite(coef[0]).all(axis=0)
        if len(X) >= cols and len(unfinished[0]) == cols + len(left) and unfinished[1].any():  # R is whole, and safe
            found = _analysed(scaled(X, Y, *unfinished[:2]), single, Y.dtype)
            coef[0] = found.coef.T
        else:
            require_finite_problem(X, y)
            found = analyse(X, Y if left.all() else Y[:, left], single)
            coef[0][:, left] = found.coef.T
    return Answer(coef[0, :, 0] if y.ndim == 1 else coef[0], found.rank if unfinished else min(len(X), cols))


class Outcome(NamedTuple):
    """An answer, with what the solver learnt on the way. `R`, `exponents` and `least` are as in scaled units."""

    coef: Floats  # columns × sides
    rank: int
    is_shortest: bool  # determined, and of the least norm in the user's units
    R: Floats
    exponents: Exponents
    least: Floats


def examined(X: Floats, Y: Floats, single: Flags | None) -> Outcome:
    """The coefficients that `refined` gives."""
    small, (rows, cols) = small_solver_for(X.shape, X.dtype, Y.dtype, single is not None), X.shape
    if small and rows >= cols and Y.shape[1] <= batch_of_sides(cols):
        coef, (R, exponents, least, finished) = small.solve(X[None], Y[None], keep=True)
        if finished:
            return Outcome(coef[0], cols, True, R, exponents, least)
    found = analyse(X, Y, single)
    least = np.array([solution.least[side] for side, solution in enumerate(found.solutions)])
    is_shortest = bool(np.isfinite(found.errors).all())
    return Outcome(found.coef.T, found.rank, is_shortest, found.problem.R, found.problem.exponents, least)


def refined_at_once(X: Floats, y: Floats) -> Floats | None:
    """A stack of small problems. Those that need a closer look are left not finite."""
    small = small_solver_for(X.shape[1:], X.dtype, y.dtype, False)
    if small is None:
        return None
    coef = small.solve(X, y[:, :, None] if y.ndim == 2 else y)[0]
    return coef[:, :, 0] if y.ndim == 2 else coef


def analyse(
    X: Floats,
    Y: Floats,
    single: Flags | None = None,
    dtype: np.dtype[Any] | None = None,
    weights: Floats | None = None,
    intercept: bool = False,
    cautious: bool = False,
) -> Analysis:
    """Solve for each column of Y, in float64 whatever the input's precision, and round to `dtype` or Y's.

    `weights` lie between 1e-300 and one. `Scaled` explains the last two.
    """
    problem = (factored if len(X) >= X.shape[1] else copied)(X, Y, weights)
    return _analysed(problem._replace(intercept=intercept, cautious=cautious), single, dtype or Y.dtype)


def _analysed(problem: Scaled, single: Flags | None, dtype: np.dtype[Any]) -> Analysis:
    (rows, cols), roundoff = problem.shape, U if single is None and problem.matrix.X.itemsize == 8 else SINGLE
    found = None
    if rows >= cols and (steering := Steering.by(problem.R)).inverse_norm < clear_below(cols, roundoff):
        solution = solve_full_rank(problem, steering)
        coef, errors = round_solution(problem, solution, dtype)
        found = Analysis(problem, coef, errors, [solution] * len(coef)) if np.isfinite(errors).all() else None
    if found is None:
        roundoffs = np.full(cols, roundoff) if single is None else np.where(single, SINGLE, U)
        found = Analysis(problem, *choose(problem, roundoffs, dtype))
    if not np.isfinite(found.coef).all():
        raise overflow(dtype)
    return found
