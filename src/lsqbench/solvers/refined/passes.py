"""Extra-precise passes over a matrix, shared among threads."""

import numpy as np

from lsqbench.inputs import Floats
from lsqbench.kernels.compensated import LANES, residual_pass
from lsqbench.solvers.threads import row_shares, side_by_side

THREAD_WORK = 1_000_000  # entries times words squared that repay the waking of a thread
_UNUSED = np.empty((0, 0))


def gradient(X: Floats, y: Floats, scales: Floats, theta: Floats) -> tuple[Floats, float]:
    """Terms of Xᵀr, a row per column, and ‖r‖, for r = y − Xθ with [X y] multiplied by `scales`."""
    count = len(theta)
    run, words = residual_pass(X.dtype, y.dtype, count), (0,) * count

    def over(X: Floats, y: Floats) -> tuple[Floats, float]:
        sums = np.zeros((X.shape[1], count * LANES))
        return sums, run(X, y, scales, theta, sums, _UNUSED, words)

    worthwhile = X.size * count * count // THREAD_WORK
    if worthwhile < 2:
        sums, squares = over(X, y)
        return sums, squares**0.5
    parts = side_by_side(lambda rows: over(X[rows], y[rows]), row_shares(len(X), min(worthwhile, len(X))))
    return np.hstack([sums for sums, _ in parts]), sum(squares for _, squares in parts) ** 0.5


def residual(X: Floats, y: Floats | None, theta: Floats, scales: Floats | None = None) -> Floats:
    """The words of y − Xθ, as many as θ has. No y means zeros."""
    count, out = len(theta), np.empty((len(theta), len(X)))
    side = np.zeros((len(X), 1), X.dtype) if y is None else y[:, None]
    factors = np.ones(X.shape[1] + 1) if scales is None else scales
    residual_pass(X.dtype, side.dtype, count)(X, side, factors, np.ascontiguousarray(theta), _UNUSED, out, (0,) * count)
    return out
