"""Small problems, and stacks of them: compiled calls, on the threads that are worth waking."""

import functools
from typing import Any

import numpy as np

from lsqbench.inputs import Floats
from lsqbench.kernels.small import NEEDS_WORDS, small_solver
from lsqbench.kernels.small_wide import small_wide_solver
from lsqbench.kernels.stopping import U
from lsqbench.solvers.factor import LEAF_ROWS, batch_of_sides, threads_worth_waking
from lsqbench.solvers.refined.rank import SINGLE, clear_below
from lsqbench.solvers.threads import in_shares, row_shares, side_by_side

_THREAD_WORK = 50_000  # entries of X, over all problems and sides, that repay the waking of a thread
_FIXED_WORK = 500  # what a problem costs before its first entry


class SmallSolver:
    """For one shape and precision. It takes on a third word once a problem has needed one, which changes no answer."""

    def __init__(self, rows: int, cols: int, types: tuple[np.dtype[Any], np.dtype[Any]], roundoff: float) -> None:
        self._cols, self._types, self._limit = cols, types, clear_below(min(rows, cols), roundoff)
        self._tall = rows >= cols
        run = small_solver(*types, 2) if self._tall else small_wide_solver(*types)
        self._variant: tuple[Any, tuple[int, ...]] = run, (0, 0)

    def solve(self, X: Floats, Y: Floats, keep: bool = False) -> tuple[Floats, Any]:
        """Coefficients for a stack, and whether any is not finite. Those need `analyse`.

        If so, or with `keep`, and X is tall, the second result is what `small_solver` tells of a last problem and
        batch. With `keep` there is only one batch.
        """
        (run, words), (problems, _, sides) = self._variant, Y.shape
        coef = np.empty((problems, self._cols, sides), Y.dtype)
        left = (
            run(X, Y, self._limit, 0, sides, coef, keep, words)
            if keep or problems == sides == 1
            else self._share(X, Y, coef, run, words)
        )
        if left and self._tall and not left[-1] and len(words) == 2 and NEEDS_WORDS in coef[:, 0]:
            self._variant = small_solver(*self._types, 3), (0, 0, 0)
            return self.solve(X, Y, keep)
        return coef, left

    def _share(self, X: Floats, Y: Floats, coef: Floats, run: Any, words: tuple[int, ...]) -> Any:
        (problems, rows, sides), limit, batch = Y.shape, self._limit, batch_of_sides(self._cols)
        threads = problems * sides * (rows * self._cols + _FIXED_WORK) // _THREAD_WORK

        def over(share: slice, threads: int = 1) -> Any:
            A, B, out, firsts = X[share], Y[share], coef[share], range(0, sides, batch)
            left = in_shares(lambda j: run(A, B, limit, j, min(j + batch, sides), out, False, words), firsts, threads)
            return next(filter(None, left), None)

        if threads < 2 or problems == 1:
            return over(slice(None), threads)
        return next(filter(None, side_by_side(over, row_shares(problems, min(threads, problems)))), None)


@functools.lru_cache(maxsize=256)
def small_solver_for(
    shape: tuple[int, int], x_type: np.dtype[Any], y_type: np.dtype[Any], single: bool
) -> SmallSolver | None:
    """None unless one thread would factor X, or its transpose, in one piece."""
    if max(shape) > LEAF_ROWS or threads_worth_waking(max(shape), min(shape)) >= 2:
        return None
    return SmallSolver(*shape, (x_type, y_type), SINGLE if single or x_type.itemsize == 4 else U)
