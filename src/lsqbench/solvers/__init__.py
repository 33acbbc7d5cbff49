"""The least-squares methods, behind one function."""

from numpy.typing import ArrayLike

from lsqbench.inputs import Floats, as_problem
from lsqbench.solvers.registry import find_solver


def solve(X: ArrayLike, y: ArrayLike, solver: str = "refined") -> Floats:
    """The θ that minimises ‖y − Xθ‖₂, by the named solver.

    X is used as given: no intercept is added. A two-dimensional y gives a column of coefficients
    for each of its columns. The result is float32 if both X and y are, and float64 otherwise.

    Raises ValueError or TypeError for bad input, and BreakdownError if the method cannot finish.
    """
    return find_solver(solver).run(*as_problem(X, y))[0]
