"""Small tall problems, and stacks of them: compiled calls, on the threads that are worth waking."""

from typing import Any

import numpy as np

from lsqbench.inputs import Floats
from lsqbench.kernels.small import NEEDS_WORDS, small_solver
from lsqbench.solvers.factor import LEAF_ROWS, batch_of_sides, threads_worth_waking
from lsqbench.solvers.refined.rank import clear_below
from lsqbench.solvers.threads import in_shares, row_shares, side_by_side

_THREAD_WORK = 70_000  # entries of X, over all problems and sides, that repay the waking of a thread
_FIXED_WORK = 500  # what a problem costs before its first entry


def is_small(rows: int, cols: int) -> bool:
    """Whether X is tall, and one thread would factor it in one piece."""
    return cols <= rows <= LEAF_ROWS and threads_worth_waking(rows, cols) < 2


def _solve(X: Floats, Y: Floats, limit: float, coef: Floats, count: int) -> Any:
    (problems, rows, cols), sides = X.shape, Y.shape[2]
    run, words, batch = small_solver(X.dtype, Y.dtype, count), (0,) * count, batch_of_sides(cols)
    if problems == sides == 1:
        return run(X, Y, limit, 0, 1, coef, words)
    threads = problems * sides * (rows * cols + _FIXED_WORK) // _THREAD_WORK

    def over(share: slice, threads: int = 1) -> Any:
        A, B, out, firsts = X[share], Y[share], coef[share], range(0, sides, batch)
        left = in_shares(lambda first: run(A, B, limit, first, min(first + batch, sides), out, words), firsts, threads)
        return next(filter(None, left), None)

    if threads < 2 or problems == 1:
        return over(slice(None), threads)
    return next(filter(None, side_by_side(over, row_shares(problems, min(threads, problems)))), None)


def solve_small(X: Floats, Y: Floats, roundoff: float) -> tuple[Floats, Any]:
    """Coefficients for a stack, and None if all are finite. Those that are not need `analyse`.

    Otherwise the second result is [R QᵀY] and its exponents, of use for one problem with one batch of sides.
    """
    coef, limit = np.empty((len(X), X.shape[2], Y.shape[2]), Y.dtype), clear_below(X.shape[2], roundoff)
    left = _solve(X, Y, limit, coef, 2)
    if left and NEEDS_WORDS in coef[:, 0]:  # compiled only now, as most users never need it
        left = _solve(X, Y, limit, coef, 3)
    return coef, left
