"""Small tall problems, and stacks of them: one compiled call each for the threads that are worth waking."""

import numpy as np

from lsqbench.inputs import Floats
from lsqbench.kernels.small import small_solver
from lsqbench.solvers.factor import LEAF_ROWS, batch_of_sides, threads_worth_waking
from lsqbench.solvers.refined.rank import clear_below
from lsqbench.solvers.threads import row_shares, side_by_side

_FIXED_ROWS = 200  # what a problem or a side costs before its first row, in rows


def is_small(rows: int, cols: int) -> bool:
    """Whether X is tall, and one thread would factor it in one piece."""
    return cols <= rows <= LEAF_ROWS and threads_worth_waking(rows, cols) < 2


def solve_small(X: Floats, Y: Floats, roundoff: float) -> tuple[Floats, bool]:
    """Coefficients for a stack, and whether all are finite. Those that are not need `analyse`."""
    (problems, rows, cols), sides = X.shape, Y.shape[2]
    run, coef = small_solver(X.dtype, Y.dtype), np.empty((problems, cols, sides), Y.dtype)
    limit, batch = clear_below(cols, roundoff), batch_of_sides(cols)
    worthwhile = (
        0 if problems == sides == 1 else 2 * threads_worth_waking(problems * (rows + _FIXED_ROWS), cols, 2 * sides)
    )
    if worthwhile < 2:
        return coef, run(X, Y, limit, batch, 0, sides, coef)
    if problems == 1:
        shares = row_shares(sides, min(worthwhile, sides))
        return coef, all(side_by_side(lambda own: run(X, Y, limit, batch, own.start, own.stop, coef), shares))
    shares = row_shares(problems, min(worthwhile, problems))
    return coef, all(side_by_side(lambda own: run(X[own], Y[own], limit, batch, 0, sides, coef[own]), shares))
