"""The default solver: our Householder QR, one rule for the rank, then refinement.

Where the data determine θ it is the exact solution, correctly rounded. Where they do not, θ still fits.
Other packages use only the names here. docs/refined.md explains the method.
"""

import numpy as np

from lsqbench.errors import overflow
from lsqbench.inputs import require_finite_problem
from lsqbench.kernels.scaling import times_power_of_two
from lsqbench.refined.geometry import NOTABLE_KAPPA, Geometry, Norm
from lsqbench.refined.rank import ESTIMATOR_TOL, STORAGE, WEIGHT_RANGE, ZERO, numpys_tol
from lsqbench.refined.ridge import solve_ridge
from lsqbench.refined.scaled import copied, factored
from lsqbench.refined.small import solve_stack
from lsqbench.refined.solution import LIGHTEST, Explanation, Factor, Solution, System
from lsqbench.refined.strategy import solve_scaled

__all__ = [
    "ESTIMATOR_TOL",
    "LIGHTEST",
    "NOTABLE_KAPPA",
    "STORAGE",
    "WEIGHT_RANGE",
    "ZERO",
    "Explanation",
    "Factor",
    "Geometry",
    "Norm",
    "Solution",
    "System",
    "numpys_tol",
    "solve",
    "solve_stack",
]


def solve(system: System, factor: bool = False, explain: bool = False) -> Solution:
    """Raises ValueError if a value is not finite, and BreakdownError if θ overflows.

    `factor` and `explain` ask for those parts of the solution. The second takes far longer on a small problem.
    """
    X, Y, single, weights, intercept, ridge, tol = system
    quick = None if explain else solve_stack(System(X[None], Y[None], single, weights, intercept, ridge, tol), factor)
    if quick is None:
        return _solve_in_python(system, factor)
    coef, rank, stacked, _ = quick
    if rank >= 0:
        return Solution(coef[0], rank, stacked and Factor._make(part if part is None else part[0] for part in stacked))
    left = ~np.isfinite(coef[0, 0])
    if factor or left.all():
        return _solve_in_python(system, factor)
    require_finite_problem(X, Y)  # names the place in the Y that was given
    found = _solve_in_python(system._replace(Y=Y[:, left]), factor)
    coef[0][:, left] = found.coef
    return Solution(coef[0], found.rank)


def _solve_in_python(system: System, factor: bool) -> Solution:
    X, Y, _, weights, _, ridge, _ = system
    rows, cols = X.shape
    kept = None
    if ridge:
        found, X = solve_ridge(system)
    else:
        problem = (factored if rows >= cols else copied)(X, Y, weights)
        found = solve_scaled(system, problem, Y.dtype)
        if factor:
            residuals = times_power_of_two(found.least, problem.exponents[cols:])
            triangle = times_power_of_two(problem.R, problem.exponents[:, None]) if rows >= cols else None
            kept = Factor(found.ranks.max(), np.isfinite(found.errors).all(), residuals, triangle)
    if not np.isfinite(found.coef).all():
        raise overflow(Y.dtype)
    explanation = Explanation(found.words[0], float(found.errors[0]), bool(found.least[0]), found.geometry, X)
    return Solution(np.ascontiguousarray(found.coef.T), int(found.ranks.max()), kept, explanation)
