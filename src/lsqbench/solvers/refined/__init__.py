"""The default solver: our Householder QR, a rank decision that ignores units and weights, then refinement.

Choose it unless you are studying a method. Where the data determines θ it is right to the last digit,
and where it does not, θ still fits. docs/refined.md explains the method.
"""

from typing import Any, NamedTuple

import numpy as np

from lsqbench.errors import overflow
from lsqbench.inputs import Flags, Floats, require_finite_problem
from lsqbench.kernels.stopping import U
from lsqbench.solvers.answer import Answer
from lsqbench.solvers.refined.choice import choose
from lsqbench.solvers.refined.full_rank import solve_full_rank
from lsqbench.solvers.refined.rank import SINGLE, clear_below
from lsqbench.solvers.refined.rounding import round_solution
from lsqbench.solvers.refined.scaled import Scaled, copied, factored
from lsqbench.solvers.refined.small import is_small, solve_small
from lsqbench.solvers.refined.solution import Solution
from lsqbench.solvers.refined.steering import Steering


class Analysis(NamedTuple):
    """With an entry for each column of Y."""

    problem: Scaled
    coef: Floats  # sides × columns
    errors: Floats
    solutions: list[Solution]


def refined(X: Floats, y: Floats, single: Flags | None = None) -> Answer:
    """`single` marks the columns of a float64 X that were stored as float32."""
    (rows, cols), Y = X.shape, y[:, None] if y.ndim == 1 else y
    if is_small(rows, cols):
        stack, finished = solve_small(X[None], Y[None], U if single is None and X.itemsize == 8 else SINGLE)
        coef, rank = stack[0], cols
        if not finished:
            require_finite_problem(X, y)
            left = np.flatnonzero(~np.isfinite(coef).all(axis=0))
            found = analyse(X, Y if len(left) == Y.shape[1] else Y[:, left], single)
            coef[:, left], rank = found.coef.T, max(solution.rank for solution in found.solutions)
    else:
        found = analyse(X, Y, single)
        coef, rank = np.ascontiguousarray(found.coef.T), max(solution.rank for solution in found.solutions)
    return Answer(coef[:, 0] if y.ndim == 1 else coef, rank)


def refined_at_once(X: Floats, y: Floats) -> Floats | None:
    """A stack of small tall problems. Those that need a closer look are left not finite."""
    if not is_small(*X.shape[1:]):
        return None
    coef = solve_small(X, y[:, :, None] if y.ndim == 2 else y, U if X.itemsize == 8 else SINGLE)[0]
    return coef[:, :, 0] if y.ndim == 2 else coef


def analyse(X: Floats, Y: Floats, single: Flags | None = None, dtype: np.dtype[Any] | None = None) -> Analysis:
    """Solve for each column of Y, in float64 whatever the input's precision, and round to `dtype` or Y's."""
    (rows, cols), sides, dtype = X.shape, Y.shape[1], dtype or Y.dtype
    roundoffs = np.full(cols, U if X.itemsize == 8 else SINGLE) if single is None else np.where(single, SINGLE, U)
    if rows < cols:
        require_finite_problem(X, Y)
        problem = copied(X, Y)
    else:
        problem = factored(X, Y)
        steering = Steering.by(problem.R)
        if steering.inverse_norm < clear_below(cols, roundoffs.max()):
            solution, coef, errors = round_solution(problem, solve_full_rank(problem, steering), dtype)
            if np.isfinite(errors).all():
                return _checked(Analysis(problem, coef, errors, [solution] * sides))
    choice = choose(problem, roundoffs, dtype)
    return _checked(Analysis(problem, choice.coef, choice.errors, list(choice.solutions)))


def _checked(analysis: Analysis) -> Analysis:
    if not np.isfinite(analysis.coef).all():
        raise overflow(analysis.coef.dtype)
    return analysis
